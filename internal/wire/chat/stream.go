package chat

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/argfence/argfence/internal/plumbing/rawjson"
	"github.com/argfence/argfence/internal/plumbing/sse"
	"github.com/argfence/argfence/internal/wire"
)

const (
	done       = "[DONE]"
	maxChoices = 128
)

// A stream passes text on and holds calls, finish reasons and usage. To the
// client, the replies of all tries are one stream with the first one's id.
type stream struct {
	first       reply // the first chunk that had a choice
	retried     bool
	choices     []*streamedChoice
	tail        []reply // These chunks are held, because they have finish reasons.
	counted     reply   // This is the last chunk with usage. Servers that count in every chunk give running totals.
	countedLast bool    // No finish reason came in or after that chunk.
	deltas      []byte  // This try passed these deltas on. A retry shows them to the model.
}

// A streamedChoice is the state of one of a reply's alternatives.
type streamedChoice struct {
	index        int
	begun, spoke bool // These say whether the client has received the role, and any content.
	apart        bool // The next content follows that of an earlier try, so it starts a new paragraph.
	calls        []*partial
	finish       rawjson.Value
	reasoning    reasoningFilter
}

func (s *stream) choiceAt(index int) (*streamedChoice, error) {
	if at := slices.IndexFunc(s.choices, func(sc *streamedChoice) bool { return sc.index == index }); at >= 0 {
		return s.choices[at], nil
	}
	if len(s.choices) == maxChoices {
		return nil, errors.New("it has too many choices")
	}
	s.choices = append(s.choices, &streamedChoice{index: index, reasoning: reasoningFilter{choice: index}})
	return s.choices[len(s.choices)-1], nil
}

// Restart implements [wire.Codec].
func (x *exchange) Restart() {
	x.stream = stream{first: x.stream.first, choices: x.stream.choices, retried: true}
	for _, sc := range x.stream.choices {
		sc.calls = nil
		sc.finish = ""
		sc.apart = sc.spoke
	}
}

func (x *exchange) ReadEvent(event sse.Event, emit wire.Emit) (*wire.Turn, error) {
	s := &x.stream
	if strings.TrimSpace(event.Data) == done {
		return x.endTurn()
	}
	chunk, err := parseReply(event.Data, "delta")
	switch {
	case err != nil && event.Name == "ping":
		return nil, nil
	case err != nil:
		return nil, err
	case !chunk.failure.IsEmpty():
		return nil, &wire.UpstreamError{Event: sse.Event{Name: event.Name, Data: `{"error":` + string(chunk.failure) + "}"}}
	case !chunk.usage.IsNull():
		s.counted = chunk
		s.countedLast = true
	}
	if len(chunk.choices) == 0 {
		if chunk.usage.IsNull() && !s.retried {
			emit(event)
		}
		return nil, nil
	}
	if s.first.doc == "" {
		s.first = chunk
	}
	return nil, s.split(chunk, &x.Req, emit)
}

// split sends on the text of a chunk and holds the rest.
func (s *stream) split(chunk reply, request *wire.Request, emit wire.Emit) error {
	var passing []rawjson.Value
	held, whole := chunk, !s.retried && chunk.usage.IsNull()
	held.choices = nil
	for _, c := range chunk.choices {
		sc, err := s.choiceAt(c.index)
		for i := 0; i < len(c.calls) && err == nil; i++ {
			sc.calls, err = assemble(sc.calls, c.calls[i])
		}
		if err != nil {
			return err
		}
		answers := request.Filters() && (c.message.Get("content").Body() != "" || slices.ContainsFunc(c.calls, piece.isNamed) || !c.finish.IsEmpty())
		clean := filtered(sc.reasoning.filter(request, c.message, answers), request.Prose(c.index).Piece)
		if answers {
			for _, rest := range sc.reasoning.end(request) {
				emit(s.chunk(chunk.doc.Set("usage", ""), sc.choice(s.textOf(sc, rest), "null")))
			}
		}
		if clean != c.message {
			c.message = clean
			c.raw = c.raw.Set("delta", clean).Set("logprobs", "")
			whole = false
		}
		if len(c.calls) == 0 && c.finish.IsEmpty() && !s.retried && chunk.usage.IsNull() && (sc.begun || c.message.Get("role").IsString()) {
			s.note(sc, c.message)
			passing = append(passing, c.raw)
			continue
		}
		whole = false
		speaks := saysSomething(c.message)
		if speaks {
			passing = append(passing, c.raw.Set("delta", s.textOf(sc, c.message)).Set("finish_reason", "null"))
		}
		if !c.finish.IsEmpty() {
			sc.finish = c.finish
			if speaks {
				c.raw = c.raw.Set("logprobs", "")
			}
			held.choices = append(held.choices, c)
		}
	}
	if held.choices != nil {
		s.tail = append(s.tail, held)
		s.countedLast = false
	}
	if whole {
		emit(sse.Event{Data: string(chunk.doc)})
	} else if passing != nil {
		emit(s.chunk(chunk.doc.Set("usage", ""), passing...))
	}
	return nil
}

// saysSomething reports whether a delta has more than a role and calls.
func saysSomething(delta rawjson.Value) bool {
	for key, member := range delta.Members() {
		if name := key.Text(); name != "role" && name != "tool_calls" && name != "function_call" && !member.IsEmpty() {
			return true
		}
	}
	return false
}

// textOf returns a delta without its calls. It has a role only if it is the first, and a gap if it follows an earlier try.
func (s *stream) textOf(sc *streamedChoice, delta rawjson.Value) rawjson.Value {
	delta = sc.withRole(delta.Set("tool_calls", "").Set("function_call", ""))
	s.note(sc, delta)
	if content := delta.Get("content"); sc.apart && content.Body() != "" {
		sc.apart = false
		return delta.Set("content", rawjson.Value(`"\n\n`+content.Body()+`"`))
	}
	return delta
}

func (sc *streamedChoice) choice(delta, finish rawjson.Value) rawjson.Value {
	return `{"index":` + rawjson.Marshal(sc.index) + `,"delta":` + delta + `,"finish_reason":` + finish + "}"
}

// withRole gives only the first delta a role, because SDKs would concatenate a second role to the first.
func (sc *streamedChoice) withRole(delta rawjson.Value) rawjson.Value {
	if sc.begun {
		return delta.Set("role", "")
	}
	sc.begun = true
	return delta.Set("role", `"assistant"`)
}

func (s *stream) note(sc *streamedChoice, delta rawjson.Value) {
	sc.begun = true
	sc.spoke = sc.spoke || !delta.Get("content").IsEmpty()
	s.deltas = append(s.deltas, delta...)
}

// EndOfStream accepts a missing [DONE] only if every choice has finished.
func (x *exchange) EndOfStream() (*wire.Turn, error) {
	if len(x.stream.choices) == 0 || slices.ContainsFunc(x.stream.choices, func(sc *streamedChoice) bool { return sc.finish == "" }) {
		return nil, wire.ErrCut
	}
	return x.endTurn()
}

func (x *exchange) endTurn() (*wire.Turn, error) {
	x.Parts = nil
	turn := wire.Turn{Usage: x.stream.counted.usage, Final: len(x.stream.choices) > 1}
	for _, sc := range x.stream.choices {
		turn.Final = turn.Final || isCutShort(sc.finish) || sc.spoke && x.Req.Structured
		for _, c := range sc.calls {
			if err := x.addCall(c.whole(sc.index)); err != nil {
				return nil, err
			}
		}
	}
	return x.EndTurn(turn), nil
}

// chunk returns an event made of envelope and choices.
func (s *stream) chunk(envelope rawjson.Value, choices ...rawjson.Value) sse.Event {
	if s.retried {
		envelope = envelope.Set("id", s.first.id)
	}
	return sse.Event{Data: string(envelope.Set("choices", rawjson.Array(choices...)))}
}

func (x *exchange) Finish(o wire.Outcome, emit wire.Emit) {
	s := &x.stream
	if s.first.doc == "" {
		s.first.doc = x.envelope("chat.completion.chunk")
		s.choices = []*streamedChoice{{}}
	}
	envelope := s.first.doc.Set("usage", "").Set("argfence", o.Report)
	for _, sc := range s.choices {
		send := func(delta, finish rawjson.Value) {
			emit(s.chunk(envelope, sc.choice(sc.withRole(delta), finish)))
			envelope = envelope.Set("argfence", "")
		}
		for _, delta := range append(sc.reasoning.end(&x.Req), x.closing(sc, o)...) {
			send(delta, "null")
		}
		if sc.finish == "" {
			send("{}", finishReason("", o.Calls, sc.index))
		} else if !sc.begun || o.Report != "" && envelope.Get("argfence") != "" {
			send("{}", "null")
		}
	}
	s.sendTail(o, x.usage, emit)
	emit(sse.Event{Data: done})
}

// closing returns the deltas that end a choice: the rest of its text, its notice,
// then each call, whole and once.
func (x *exchange) closing(sc *streamedChoice, o wire.Outcome) (deltas []rawjson.Value) {
	if rest := x.Req.Prose(sc.index).Last(`""`); rest != `""` {
		deltas = append(deltas, `{"content":`+rest+"}")
		sc.spoke = true
	}
	if state := x.restored.Get("message"); !state.IsEmpty() {
		deltas = append(deltas, state)
	}
	index := 0
	for _, step := range x.Closing(o, sc.index, sc.spoke) {
		switch {
		case step.Kind == wire.AddText:
			if sc.apart && o.Text[sc.index] != "" { // All of this try's text was held, so nothing has set it apart yet.
				step.Text = "\n\n" + step.Text
			}
			deltas = append(deltas, `{"content":`+rawjson.Marshal(step.Text)+"}")
		case step.Kind != wire.ReleaseCall:
		case isLegacy(step.Call):
			deltas = append(deltas, `{"function_call":`+render(step.Call)+"}")
		default:
			if index == 0 {
				step.Call = x.leading(step.Call)
			}
			deltas = append(deltas, `{"tool_calls":[{"index":`+rawjson.Value(strconv.Itoa(index))+","+render(step.Call)[1:]+"]}")
			index++
		}
	}
	return deltas
}
