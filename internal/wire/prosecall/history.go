package prosecall

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/plumbing/rawjson"
)

// History returns messages with the actions in the model's text as calls, and what
// the framework answered as their results. Where it is not certain which call that
// text answers, it is an attachment. Either way it is not the user's, whatever its role.
func (s *Script) History(messages []core.Message) []core.Message {
	out := make([]core.Message, 0, len(messages)+len(messages)/2)
	var open []core.Call // the calls of the last message, if they have no result yet
	for i, m := range messages {
		switch {
		case m.Kind == core.KindUser && open != nil:
			out = append(out, observed(open, m.Decoded()))
			open = nil
		case m.Kind == core.KindAssistant && m.Text != "":
			calls, rest := s.earlier(m.Decoded(), i)
			out = append(out, m)
			open = calls
			for _, call := range calls {
				out = append(out, core.Called(call))
			}
			// CrewAI appends the result to the model's own message.
			if at := strings.Index("\n"+rest, "\n"+observation); at >= 0 {
				out = append(out, observed(calls, rest[at:]))
				open = nil
			}
		default:
			out = append(out, m)
		}
	}
	return out
}

// earlier returns the calls in the model's text at some place in a history, and the text after them.
func (s *Script) earlier(text string, place int) (calls []core.Call, rest string) {
	// A conversation is identified by its first call's id, so each id is derived from the text.
	sum := sha256.Sum256([]byte(text))
	id := fmt.Sprintf("action_%d_%x", place, sum[:8])
	r, by := s.read(text)
	if _, isProgram := by.(program); !isProgram {
		calls = listedCalls(text, id)
		if calls != nil {
			return calls, ""
		}
	}
	switch {
	case r.answered:
		return nil, ""
	case r.call == nil:
		return nil, text
	case r.err != nil:
		r.call.Arguments = "unreadable"
		r.call.RawText = false
	}
	r.call.ID = id
	return []core.Call{r.call.Call}, r.after
}

// listedCalls reads the list with which smolagents ends the model's message.
func listedCalls(text, id string) (calls []core.Call) {
	at := strings.LastIndex(text, callingTools+"\n")
	if at < 0 {
		return nil
	}
	list, _, _ := literal(text[at+len(callingTools):])
	for entry := range list.Elements() {
		function := entry.Get("function")
		arguments := function.Get("arguments")
		calls = append(calls, core.Call{
			ID: fmt.Sprint(id, "_", len(calls)), Tool: function.Get("name").Text(), Arguments: arguments.Text(), RawText: !rawjson.Value(arguments.Text()).IsObject(),
		})
	}
	return calls
}

func observed(calls []core.Call, text string) core.Message {
	if result, labelled := strings.CutPrefix(text, observation); labelled && len(calls) == 1 {
		return core.Result(calls[0].ID, strings.TrimSpace(result))
	}
	return core.Attachment(text)
}
