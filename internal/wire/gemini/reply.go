package gemini

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"

	"github.com/argfence/argfence/internal/plumbing/rawjson"
	"github.com/argfence/argfence/internal/plumbing/sse"
	"github.com/argfence/argfence/internal/wire"
)

// maxCandidates is far more than Google gives.
const maxCandidates = 64

// A try is one reply of the model. A whole reply is read as a stream of one chunk.
type try struct {
	chunked     bool            // Text may go on in the next chunk.
	last, usage rawjson.Value   // These are the latest chunk and the latest usage.
	said        []rawjson.Value // The model wrote these parts before its first call.
	blocked     bool            // The provider refused the prompt, so no candidate comes.
	edited      bool
	chunks      int
	nodes       int // This many values were built from pieces.
}

// A candidate is one of the reply's alternatives.
type candidate struct {
	index int
	ready []rawjson.Value // These parts may pass, and the client does not have them yet.
	spoke bool            // The client's answer has text.
	began bool            // The model wrote a part.
	progress
}

// A progress is how far a candidate has come in the current try.
type progress struct {
	chunk     int           // This is the number of the last chunk that had it.
	unsent    rawjson.Value // These are its fields from the chunks that were not passed on.
	finish    rawjson.Value
	thinking  bool
	called    bool
	signed    bool
	open      *part // This call is coming in pieces.
	arguments node
}

func (x *exchange) candidate(index int) *candidate {
	at := slices.IndexFunc(x.candidates, func(c *candidate) bool { return c.index == index })
	if at < 0 {
		at = len(x.candidates)
		x.candidates = append(x.candidates, &candidate{index: index})
	}
	return x.candidates[at]
}

func (x *exchange) ReadReply(body string) (*wire.Turn, error) {
	doc, err := rawjson.Parse(body)
	if err != nil {
		return nil, err
	}
	chunks := slices.Values([]rawjson.Value{doc})
	if doc.IsArray() {
		x.try.chunked = true
		chunks = doc.Elements()
	}
	for chunk := range chunks {
		err := x.readChunk(chunk, nil)
		if _, failed := errors.AsType[*wire.UpstreamError](err); failed {
			return nil, &wire.Error{Status: http.StatusBadGateway, Code: "argfence_bad_reply",
				Message: fmt.Sprintf("The upstream reported an error: %.500s", chunk.Get("error").Get("message").Text())}
		}
		if err != nil {
			return nil, err
		}
	}
	if doc.IsArray() {
		return x.EndOfStream()
	}
	if len(x.candidates) == 0 && !x.try.blocked && x.try.usage == "" {
		return nil, errors.New(`it has no "candidates"`)
	}
	return x.endTurn()
}

// ReadEvent never returns a Turn, because no event says that it is the last.
func (x *exchange) ReadEvent(e sse.Event, emit wire.Emit) (*wire.Turn, error) {
	doc, err := rawjson.Parse(e.Data)
	if err != nil {
		return nil, err
	}
	x.try.chunked = true
	return nil, x.readChunk(doc, emit)
}

func (x *exchange) EndOfStream() (*wire.Turn, error) {
	unfinished := slices.ContainsFunc(x.candidates, func(c *candidate) bool { return c.finish == "" })
	if !x.try.blocked && (unfinished || len(x.candidates) == 0) {
		return nil, wire.ErrCut
	}
	return x.endTurn()
}

// readChunk reads one response object. Unless emit is nil, it passes on the parts that are ready.
func (x *exchange) readChunk(doc rawjson.Value, emit wire.Emit) error {
	f, err := pick(doc, "candidates", "usageMetadata", "promptFeedback", "error", "automaticFunctionCallingHistory")
	switch {
	case err != nil:
		return err
	case f[3] != "":
		failure := rawjson.Value("{}").Set("code", f[3].Get("code")).Set("message", f[3].Get("message")).Set("status", f[3].Get("status"))
		return &wire.UpstreamError{Event: sse.Event{Name: errorEvent, Data: `{"error":` + string(failure) + "}"}}
	case !doc.IsObject(), f[0] != "" && !f[0].IsArray(), !f[4].IsEmpty():
		return errors.New(`it has something other than a list of "candidates"`)
	}
	t := &x.try
	t.chunks++
	t.last = doc
	t.usage = cmp.Or(f[1], t.usage)
	t.blocked = t.blocked || f[2].Get("blockReason") != "" || f[2].Get("block_reason") != ""
	var passing []rawjson.Value
	for raw := range f[0].Elements() {
		passed, err := x.readCandidate(raw, emit != nil)
		if err != nil {
			return err
		}
		if passed != "" {
			passing = append(passing, passed)
		}
	}
	if passing != nil {
		emit(sse.Event{Data: rawjson.Splice(string(doc), rawjson.Edit{Old: f[0], New: rawjson.Array(passing...)})})
	}
	return nil
}

// readCandidate returns what a streaming client may have of a candidate now.
func (x *exchange) readCandidate(raw rawjson.Value, streams bool) (rawjson.Value, error) {
	f, err := pick(raw, "content", "index", "finishReason", "logprobsResult")
	if err != nil {
		return "", err
	}
	index, err := strconv.Atoi(cmp.Or(f[1].Text(), "0"))
	if err != nil || index < 0 || index >= maxCandidates || !raw.IsObject() {
		return "", fmt.Errorf("a candidate's index is not a number under %d", maxCandidates)
	}
	c := x.candidate(index)
	if c.chunk == x.try.chunks {
		return "", errors.New("two candidates have the same index")
	}
	c.chunk = x.try.chunks
	parts, err := x.readParts(c, f[0])
	if err != nil {
		return "", err
	}
	ends := !f[2].IsEmpty()
	if ends {
		c.finish = f[2]
	}
	// The SDKs' chats forget a turn if one of its chunks has no part, so the last text waits to go with the finish.
	if !streams || len(c.ready) == 0 || ends && !c.called {
		c.keep(raw)
		return "", nil
	}
	ready := rawjson.Array(c.ready...)
	c.ready = c.ready[:0]
	switch {
	case ends || parts == "":
		c.keep(raw)
		return `{"content":` + modelContent(ready) + `,"index":` + rawjson.Marshal(index) + "}", nil
	case ready == parts:
		return raw, nil
	}
	raw = rawjson.Value(rawjson.Splice(string(raw), rawjson.Edit{Old: parts, New: ready}))
	if f[3] != "" { // These tokens spell what was held or filtered.
		raw = set(raw, "logprobsResult", "")
	}
	return raw, nil
}

func (x *exchange) readParts(c *candidate, content rawjson.Value) (parts rawjson.Value, err error) {
	f, err := pick(content, "parts")
	if err != nil {
		return "", err
	}
	if f[0] != "" && !f[0].IsArray() {
		return "", errors.New(`its "parts" are no list`)
	}
	for raw := range f[0].Elements() {
		c.began = true
		if err := x.readReplyPart(c, raw); err != nil {
			return "", err
		}
	}
	return f[0], nil
}

// keep saves a candidate's fields, such as its citations, for the end of the answer.
func (c *candidate) keep(raw rawjson.Value) {
	if c.unsent == "" {
		c.unsent = raw
		return
	}
	for key, member := range raw.Members() {
		if name := key.Text(); name != "content" {
			c.unsent = c.unsent.Set(name, member)
		}
	}
}

// quotesCall reports whether the provider gave up on a call. Its finishMessage then quotes the call, and some clients run that.
func (c *candidate) quotesCall() bool {
	switch c.finish.Text() {
	case "MALFORMED_FUNCTION_CALL", "UNEXPECTED_TOOL_CALL", "TOO_MANY_TOOL_CALLS", "MALFORMED_RESPONSE":
		return true
	}
	return false
}

func (x *exchange) endTurn() (*wire.Turn, error) {
	turn := wire.Turn{Usage: x.try.usage, Edited: x.try.edited, Final: len(x.candidates) > 1}
	for _, c := range x.candidates {
		if c.open != nil {
			return nil, wire.ErrCut
		}
		if err := x.endText(c); err != nil {
			return nil, err
		}
		thoughts := x.proseOf(c, true)
		turn.Edited = turn.Edited || c.quotesCall() || x.Req.Prose(c.index).Edited() || thoughts != nil && thoughts.Edited()
		turn.Final = turn.Final || c.finish != "" && c.finish != stop || x.Req.JSON && c.spoke
	}
	return x.EndTurn(turn), nil
}
