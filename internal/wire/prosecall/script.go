// Package prosecall finds the calls that a framework parses out of a model's
// text, such as ReAct's "Action:" and "Action Input:", whichever API carries it.
//
// Frameworks' parsers are lenient, and disagree. So the model's own spelling of
// an action never reaches one: it is held, read once, and written anew from the
// call that was judged, in a form that they all read alike.
package prosecall

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/plumbing/rawjson"
	"github.com/argfence/argfence/internal/wire"
)

// A syntax is one way to write actions in text.
type syntax interface {
	// openers returns texts such that every action contains one. An empty text means that any reply may be an action.
	openers() []string
	// acts reports whether some parser could find an action in text, and quiet returns text in which none can.
	acts(text string) bool
	quiet(text string) string
	// read reads a reply for which acts is true.
	read(text string) reading
	// answer returns text as the reply that ends the framework's loop, or "" if there is no such reply.
	answer(text string) string
}

// A reading is what a syntax makes of a reply. With no call and no answer, the reply is ordinary prose.
type reading struct {
	before, after string // the text around the call or the answer
	call          *wire.Call
	err           error // why the call cannot be read

	answered bool // it is a final answer, in a form that must be written anew
	answer   string
}

var errTwoWays = errors.New("parsers could read it in more than one way")

// A Script is how a request's replies will be parsed, and what was held of the last one.
type Script struct {
	syntaxes []syntax
	tools    []core.Tool // The prompt describes these tools.

	request *wire.Request
	endings map[int]ending // by choice
	faults  map[string]error
	said    string // the last reply's text, if it was an action
}

// An ending is the part of a reply that the client does not have yet.
type ending struct {
	prose    string // This text is safe to send.
	acted    bool   // the reply had a call, in its text or as a native one
	answered bool
	answer   string
	syntax   syntax
}

// Hold makes the request's replies keep back whatever could become an action.
func (s *Script) Hold(request *wire.Request) {
	s.request = request
	for _, syntax := range s.syntaxes {
		request.Openers = append(request.Openers, syntax.openers()...)
	}
}

// Read adds the actions in a reply's text to its calls.
func (s *Script) Read(turn *wire.Turn) {
	s.endings = map[int]ending{}
	s.faults = map[string]error{}
	s.said = ""
	native := map[int]bool{}
	for _, call := range turn.Calls {
		native[call.Choice] = true
		s.endings[call.Choice] = ending{acted: true}
	}
	for _, choice := range s.request.Choices() {
		prose := s.request.Prose(choice)
		passed, held := prose.TakeHeld()
		if held == "" {
			continue
		}
		turn.Edited = true
		if native[choice] { // If those calls are refused, a framework may turn to the text.
			s.endings[choice] = ending{prose: prose.Release(s.quiet(held)), acted: true}
			continue
		}
		r, syntax := s.read(passed + held)
		rest := r.before[min(len(passed), len(r.before)):]
		if r.call != nil || r.answered || s.acts(held) {
			rest = s.quiet(rest)
		}
		s.endings[choice] = ending{prose.Release(rest), r.call != nil, r.answered, s.request.Inert(r.answer), syntax}
		if r.call != nil {
			r.call.ID = wire.NewID("action_")
			r.call.Choice = choice
			turn.Calls = append(turn.Calls, *r.call)
			s.faults[r.call.ID] = r.err
			s.said = strings.TrimSuffix(passed+held, r.after)
		}
	}
}

// read returns the best reading of a reply. A prompt can show several syntaxes, and
// an outsider may have added one, so no other syntax may find an action in the same text.
func (s *Script) read(text string) (reading, syntax) {
	best, by := reading{before: text}, syntax(nil)
	for i, candidate := range s.syntaxes {
		if !candidate.acts(text) {
			continue
		}
		r := candidate.read(text)
		others := Script{syntaxes: slices.Delete(slices.Clone(s.syntaxes), i, i+1)}
		switch {
		case r.answered:
			r.answer = others.quiet(r.answer)
			return r, candidate
		case r.call == nil:
			continue
		case r.err == nil && others.acts(write(*r.call)):
			r.err = errTwoWays
		}
		if r.err == nil {
			return r, candidate
		}
		if by == nil {
			best = r
			by = candidate
		}
	}
	return best, by
}

func (s *Script) acts(text string) bool {
	return slices.ContainsFunc(s.syntaxes, func(x syntax) bool { return x.acts(text) })
}

func (s *Script) quiet(text string) string {
	for _, syntax := range s.syntaxes {
		text = syntax.quiet(text)
	}
	return text
}

// Unjudgeable is the rule that refuses a code action in a tainted conversation.
const Unjudgeable core.Rule = "code"

// Objection returns why a call of the last reply must be refused without being judged, or nil.
func (s *Script) Objection(call wire.Call, c *core.Conversation) *core.Finding {
	if err := s.faults[call.ID]; err != nil {
		reason := "The action cannot be read safely: " + err.Error() + "."
		return &core.Finding{Rule: core.Malformed, Problem: reason, Reason: reason, Remedy: "Write one action, exactly in the format that was asked for."}
	}
	if formOf(call) != codeForm || !c.Tainted() {
		return nil
	}
	const reason = "The agent would run this reply as a program, after the model has read untrusted text. No parser can tell what a program does."
	remedy := "Answer in words, with no code."
	if s.CanAnswer() {
		remedy = "Only a final answer passes now, given as one plain string with no other code."
	}
	return &core.Finding{Rule: Unjudgeable, Problem: reason, Reason: reason, Remedy: remedy}
}

// Said returns the last reply's text if it held an action, and "" otherwise.
func (s *Script) Said() string { return strings.TrimSpace(s.said) }

// Observation returns feedback on an action as the model expects its result.
func Observation(feedback []string) string { return observation + " " + strings.Join(feedback, "\n") }

// CanAnswer reports whether a reply can make the framework stop, and show a notice.
func (s *Script) CanAnswer() bool { return s.answer(nil, "") != "" }

func (s *Script) answer(in syntax, text string) string {
	if s.syntaxes == nil {
		return text
	}
	return cmp.Or(in, s.syntaxes[0]).answer(text)
}

// Apply returns an outcome whose actions and notices are text, as the framework must parse them.
func (s *Script) Apply(o wire.Outcome) wire.Outcome {
	calls, notices := o.Calls, o.Notices
	o.Calls = slices.DeleteFunc(slices.Clone(calls), Is)
	o.Notices = nil
	o.Text = map[int]string{}
	choices := []int{0}
	if s.request != nil {
		choices = append(choices, s.request.Choices()...)
	}
	for _, choice := range choices {
		own := slices.DeleteFunc(slices.Clone(calls), func(c wire.Call) bool { return c.Choice != choice })
		if text := s.closing(s.endings[choice], own, s.quiet(notices[choice])); text != "" {
			o.Text[choice] = text
			o.Changed = true
		}
	}
	return o
}

// closing returns the text that ends one choice, given its released calls.
func (s *Script) closing(e ending, calls []wire.Call, notice string) string {
	notice = strings.ReplaceAll(notice, "Answer:", "Answer[:]") // A quoted value must not start the answer anew.
	actions := slices.DeleteFunc(slices.Clone(calls), func(c wire.Call) bool { return !Is(c) })
	unasked := s.endings == nil // argfence answers an approval by itself
	if unasked && len(actions) > 0 {
		e.prose = "Thought: The user approved this."
		if len(actions) > 1 {
			e.prose += " The agent takes one at a time, so the others did not run and must be asked for again."
		}
	}
	switch {
	case len(actions) > 0:
		return e.prose + paragraph(notice) + write(actions[0])
	case e.answered:
		return e.prose + s.answer(e.syntax, e.answer+paragraph(notice))
	case len(calls) == 0 && notice != "" && (e.acted || unasked) && s.CanAnswer():
		return e.prose + s.answer(e.syntax, notice)
	}
	return e.prose + paragraph(notice)
}

func paragraph(text string) string {
	if text == "" {
		return ""
	}
	return "\n\n" + text
}

// The forms in which a call is written. A call carries its own, since an approval releases it in a later request.
const (
	reactForm = "react"
	blobForm  = "blob"
	namedForm = "named"
	xmlForm   = "xml"
	codeForm  = "code"
)

// Is reports whether a call was written in prose.
func Is(call wire.Call) bool { return formOf(call) != "" }

// formOf returns a call's form. The Raw of a native call is an object, so a model cannot pass one off as this array.
func formOf(call wire.Call) string {
	form, _ := marks(call)
	return form
}

func marks(call wire.Call) (form, parameter string) {
	if list := slices.Collect(call.Raw.Elements()); len(list) == 2 {
		return list[0].Text(), list[1].Text()
	}
	return "", ""
}

// objectCall returns a call whose input is a JSON object.
func objectCall(form, tool string, arguments rawjson.Value) *wire.Call {
	return &wire.Call{Call: core.Call{Tool: tool, Arguments: string(arguments)}, Raw: rawjson.Marshal([]string{form, ""})}
}

// textCall returns a call whose input is one text. Frameworks give that to the tool's first parameter.
func textCall(form, tool, input string, tools []core.Tool) *wire.Call {
	parameter := firstParameter(tools, tool)
	call := objectCall(form, tool, rawjson.Value("{}").Set(parameter, rawjson.Marshal(input)))
	if parameter == "" {
		call.Arguments = input
		call.RawText = true
	}
	call.Raw = rawjson.Marshal([]string{form, parameter})
	return call
}

// inputOf returns a call's input, and whether that is text rather than a JSON object.
func inputOf(call wire.Call) (input string, isText bool) {
	if _, parameter := marks(call); parameter != "" {
		return rawjson.Value(call.Arguments).Get(parameter).Text(), true
	}
	return call.Arguments, call.RawText
}

// write returns a call as the framework will parse it.
func write(call wire.Call) string {
	input, isText := inputOf(call)
	switch form := formOf(call); form {
	case reactForm:
		return writeReact(call.Tool, input, isText)
	case xmlForm:
		return writeXML(call.Tool, input)
	case codeForm:
		return input
	default:
		return writeBlob(form, call.Tool, input, isText)
	}
}
