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
	first   reply // the first chunk that had a choice
	retried bool
	lanes   []*lane
	tail    []reply // held chunks: finish reasons and usage
	usage   rawjson.Value
	deltas  []byte // what this try sent on, for telling the model what it said
}

// A lane is the state of one choice.
type lane struct {
	index        int
	begun, spoke bool // the client has its role; and some content
	apart        bool // its next content follows that of an earlier try
	calls        []*partial
	finish       rawjson.Value
	musing       musing
}

func (s *stream) lane(index int) (*lane, error) {
	if at := slices.IndexFunc(s.lanes, func(l *lane) bool { return l.index == index }); at >= 0 {
		return s.lanes[at], nil
	}
	if len(s.lanes) == maxChoices {
		return nil, errors.New("it has too many choices")
	}
	s.lanes = append(s.lanes, &lane{index: index, musing: musing{choice: index}})
	return s.lanes[len(s.lanes)-1], nil
}

// Restart implements [wire.Codec].
func (x *exchange) Restart() {
	x.stream = stream{first: x.stream.first, lanes: x.stream.lanes, retried: true}
	for _, l := range x.stream.lanes {
		l.calls = nil
		l.finish = ""
		l.apart = l.spoke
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
		s.usage = chunk.usage
	}
	if len(chunk.choices) == 0 {
		if !chunk.usage.IsNull() {
			s.tail = append(s.tail, chunk)
		} else if !s.retried {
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
	held, whole := chunk, !s.retried
	held.choices = nil
	for _, c := range chunk.choices {
		l, err := s.lane(c.index)
		for i := 0; i < len(c.calls) && err == nil; i++ {
			l.calls, err = assemble(l.calls, c.calls[i])
		}
		if err != nil {
			return err
		}
		answers := request.Filters() && (c.message.Get("content").Body() != "" || len(c.calls) > 0 || !c.finish.IsEmpty())
		clean := filtered(l.musing.filter(request, c.message, answers), request.Prose(c.index).Piece)
		if answers {
			for _, rest := range l.musing.end(request) {
				emit(s.chunk(chunk.doc.Set("usage", ""), l.choice(s.textOf(l, rest), "null")))
			}
		}
		if clean != c.message {
			c.message, c.raw, whole = clean, c.raw.Set("delta", clean).Set("logprobs", ""), false
		}
		if len(c.calls) == 0 && c.finish.IsEmpty() && !s.retried && (l.begun || c.message.Get("role").IsString()) {
			s.note(l, c.message)
			passing = append(passing, c.raw)
			continue
		}
		whole = false
		speaks := saysSomething(c.message)
		if speaks {
			passing = append(passing, c.raw.Set("delta", s.textOf(l, c.message)).Set("finish_reason", "null"))
		}
		if !c.finish.IsEmpty() {
			l.finish = c.finish
			if speaks {
				c.raw = c.raw.Set("logprobs", "")
			}
			held.choices = append(held.choices, c)
		}
	}
	if held.choices != nil {
		s.tail = append(s.tail, held)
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

// textOf returns a delta without its calls, fit to follow what the client has.
func (s *stream) textOf(l *lane, delta rawjson.Value) rawjson.Value {
	delta = l.withRole(delta.Set("tool_calls", "").Set("function_call", ""))
	s.note(l, delta)
	if content := delta.Get("content"); l.apart && content.Body() != "" {
		l.apart = false
		return delta.Set("content", rawjson.Value(`"\n\n`+content.Body()+`"`))
	}
	return delta
}

func (l *lane) choice(delta, finish rawjson.Value) rawjson.Value {
	return `{"index":` + rawjson.Marshal(l.index) + `,"delta":` + delta + `,"finish_reason":` + finish + "}"
}

// withRole gives a delta the role if it is the first. A second role would be joined to the first.
func (l *lane) withRole(delta rawjson.Value) rawjson.Value {
	if l.begun {
		return delta.Set("role", "")
	}
	l.begun = true
	return delta.Set("role", `"assistant"`)
}

func (s *stream) note(l *lane, delta rawjson.Value) {
	l.begun, l.spoke = true, l.spoke || !delta.Get("content").IsEmpty()
	s.deltas = append(s.deltas, delta...)
}

// message joins the deltas of this try, as an SDK would.
func (s *stream) message() rawjson.Value {
	var names []string
	parts := map[string][]string{}
	message := rawjson.Value(`{"role":"assistant","content":null}`)
	for r := rawjson.NewReader(string(s.deltas)); r.Peek() != 0; {
		for key, member := range r.Value().Members() {
			if name := key.Text(); name != "role" && !member.IsEmpty() && (member.IsString() || member.IsArray()) {
				if parts[name] == nil {
					names = append(names, name)
				}
				parts[name] = append(parts[name], string(member))
			}
		}
	}
	for _, name := range names {
		message = message.Set(name, joined(parts[name]))
	}
	return message
}

// joined concatenates JSON strings, or else arrays, going by the first.
func joined(parts []string) rawjson.Value {
	var insides []string
	for _, part := range parts {
		if part[0] == parts[0][0] {
			insides = append(insides, part[1:len(part)-1])
		}
	}
	if parts[0][0] == '"' {
		return rawjson.Value(`"` + strings.Join(insides, "") + `"`)
	}
	return rawjson.Value("[" + strings.Join(insides, ",") + "]")
}

// EndOfStream accepts a missing [DONE] only if every choice has finished.
func (x *exchange) EndOfStream() (*wire.Turn, error) {
	if len(x.stream.lanes) == 0 || slices.ContainsFunc(x.stream.lanes, func(l *lane) bool { return l.finish == "" }) {
		return nil, wire.ErrCut
	}
	return x.endTurn()
}

func (x *exchange) endTurn() (*wire.Turn, error) {
	x.Parts = nil
	turn := wire.Turn{Usage: x.stream.usage, Final: len(x.stream.lanes) > 1}
	for _, l := range x.stream.lanes {
		turn.Final = turn.Final || isCutShort(l.finish) || l.spoke && x.Req.Structured
		for _, c := range l.calls {
			if err := x.addCall(c.whole(l.index)); err != nil {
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
		s.first.doc, s.lanes = x.envelope("chat.completion.chunk"), []*lane{{}}
	}
	if x.usage && s.tail == nil { // No reply was read, or none to the last try.
		s.tail = []reply{{doc: s.first.doc.Set("usage", noUsage)}}
	}
	envelope := s.first.doc.Set("usage", "").Set("argfence", o.Report)
	for _, l := range s.lanes {
		send := func(delta, finish rawjson.Value) {
			emit(s.chunk(envelope, l.choice(l.withRole(delta), finish)))
			envelope = envelope.Set("argfence", "")
		}
		for _, delta := range append(l.musing.end(&x.Req), x.closing(l, o)...) {
			send(delta, "null")
		}
		if l.finish == "" {
			send("{}", finishReason("", o.Calls, l.index))
		} else if !l.begun || o.Report != "" && envelope.Get("argfence") != "" {
			send("{}", "null")
		}
	}
	s.sendTail(o, emit)
	emit(sse.Event{Data: done})
}

// closing returns the deltas that end a choice: the rest of its text, its notice,
// then each call, whole and once.
func (x *exchange) closing(l *lane, o wire.Outcome) (deltas []rawjson.Value) {
	if rest := x.Req.Prose(l.index).Last(`""`); rest != `""` {
		deltas = append(deltas, `{"content":`+rest+"}")
		l.spoke = true
	}
	index := 0
	for _, step := range x.Closing(o, l.index, l.spoke) {
		switch {
		case step.Kind == wire.AddText:
			if l.apart && o.Text[l.index] != "" { // All of this try's text was held, so nothing has set it apart yet.
				step.Text = "\n\n" + step.Text
			}
			deltas = append(deltas, `{"content":`+rawjson.Marshal(step.Text)+"}")
		case step.Kind != wire.ReleaseCall:
		case isLegacy(step.Call):
			deltas = append(deltas, `{"function_call":`+render(step.Call)+"}")
		default:
			deltas = append(deltas, `{"tool_calls":[{"index":`+rawjson.Value(strconv.Itoa(index))+","+render(step.Call)[1:]+"]}")
			index++
		}
	}
	return deltas
}

func (s *stream) sendTail(o wire.Outcome, emit wire.Emit) {
	for _, held := range s.tail {
		var choices []rawjson.Value
		for _, c := range held.choices {
			choices = append(choices, c.raw.Set("delta", "{}").Set("finish_reason", finishReason(c.finish, o.Calls, c.index)))
		}
		if o.Usage != "" && held.usage == s.usage {
			held.doc = held.doc.Set("usage", o.Usage)
		}
		emit(s.chunk(held.doc, choices...))
	}
}
