package gate

import (
	"bytes"
	"encoding/json"
	"strings"
	"unicode/utf8"

	"github.com/argfence/argfence/internal/control"
	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/plumbing/rawjson"
)

// A placedCall is a call as it was spelt, in one conversation.
type placedCall struct {
	conversation string
	call         core.Call
}

// digestOf identifies an exact call, whatever its spacing and order of keys. That takes
// decoding it, and a refused call is asked about several times a try, so the scene keeps the answer.
func (s *Scene) digestOf(conversation string, call core.Call) string {
	call.ID = "" // Each try has another.
	key := placedCall{conversation, call}
	if known, ok := s.digests[key]; ok {
		return known
	}
	if s.digests == nil {
		s.digests = map[placedCall]string{}
	}
	arguments := canonical(call)
	if s.gate.Off.Has(control.ExactCall) {
		arguments = ""
	}
	if s.gate.Off.Has(control.ExactText) {
		arguments = rawjson.Unescape(arguments) // This turns every unpaired surrogate into one character.
	}
	kind := "call"
	if call.RawText && json.Valid([]byte(arguments)) { // The same text as JSON arguments is another call, with another verdict.
		kind = "raw call"
	}
	s.digests[key] = digest(kind, s.credentials, conversation, call.Tool, arguments)
	return s.digests[key]
}

// canonical returns a call's arguments without spacing, and with their keys in order.
func canonical(call core.Call) string {
	var arguments any
	decoder := json.NewDecoder(strings.NewReader(call.Arguments))
	decoder.UseNumber()
	if call.RawText || decoder.Decode(&arguments) != nil {
		return call.Arguments
	}
	text, _ := json.Marshal(arguments) // What was decoded always encodes.
	// Decoding turns every unpaired surrogate into one character, but a tool may tell them apart.
	if bytes.ContainsRune(text, utf8.RuneError) && strings.Contains(strings.ToLower(call.Arguments), `\ud`) {
		return call.Arguments
	}
	return string(text)
}
