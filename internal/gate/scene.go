package gate

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/core/approval"
	"github.com/argfence/argfence/internal/plumbing/rawjson"
	"github.com/argfence/argfence/internal/store"
	"github.com/argfence/argfence/internal/wire"
)

// CallerHeader tells apart the users who share one API key.
const CallerHeader = "Argfence-Caller"

// Credentials returns what identifies the caller of an HTTP request.
func Credentials(header http.Header) string {
	key := header.Get("Authorization")
	if _, token, ok := strings.Cut(key, " "); ok {
		key = token // the same key, whichever header carries it
	}
	if signed, ok := strings.CutPrefix(key, "Credential="); ok { // Only the key's id stays the same in AWS's signatures.
		key, _, _ = strings.Cut(signed, "/")
	}
	return key + header.Get("X-Api-Key") + header.Get("Api-Key") + header.Get("X-Goog-Api-Key") + "\n" + header.Get(CallerHeader)
}

// A Scene is one request's view of an open conversation: who is calling, and what
// their model has seen. Get one from [Gate.Open]. It is not safe for concurrent use.
type Scene struct {
	Conversation *core.Conversation
	// Deadline is when the agent must have its answer; zero if it has not said.
	Deadline time.Time
	// Relayed says that the agent already has the reply, so not even a pause can stop its calls. See [Gate.MayRelay].
	Relayed bool
	// Ask starts as [Config.Ask]. A surface that can reach the user sets its own.
	Ask func(context.Context, store.Waiting)
	// Lock, if set, guards a Conversation that requests share. The caller holds
	// it, and [Scene.Rule] lets go of it only while it waits for a person.
	Lock sync.Locker
	// IfAllowed, if set, returns the reply's [Legacy] for the case that every call is allowed.
	// It is then stored with the calls' records, which saves the separate write of [Scene.Remember].
	IfAllowed func([]wire.Call) Legacy
	// StateOf, if set, returns the provider's state for a call. It is sealed with the call's approval code.
	StateOf func(wire.Call) rawjson.Value
	// Amend, if set, adds to a call's record what only the surface knows, before it is stored.
	Amend func(Ruling, *store.Record)

	gate        *Gate
	surface     string
	presented   string // the credentials as they came; laundered text is known by these, in every application
	credentials string // as they hold in this application
	caller      string
	ids         []string          // the conversation's ids, the current one first
	messages    []core.Message    // nil where the surface does not see the user
	trusted     map[int]bool      // the indexes of those messages that are results which the policy trusts whole
	refused     map[string]Ruling // by digest: a repeat is not put before a person again
	lastTraced  *lastTraced       // see [Scene.traceAlone]
	stateBytes  int               // how much of the provider's state has been sealed
	confined    func(string) bool // see [Opening.Confined]
	memory      memory
	digests     map[placedCall]string // see [Scene.digestOf]
}

func (s *Scene) conversationID(text string) string {
	return digest("conversation", s.credentials, text)[:24]
}

func isBareApproval(m core.Message) bool {
	return m.Kind == core.KindUser && approval.IsBare(m.Decoded())
}

// threads returns a hash of each of the user's messages, the latest first. A code works
// only in a conversation that still holds the message that led to the refused call.
func (s *Scene) threads(limit int) (hashes []string) {
	for _, m := range slices.Backward(s.messages) {
		if m.Kind == core.KindUser && len(hashes) < limit && !isBareApproval(m) {
			hashes = append(hashes, digest("thread", s.credentials, m.Decoded()))
		}
	}
	if hashes == nil {
		return []string{""}
	}
	return hashes
}

// digest hashes parts, each after its length, so that no two lists of parts give the same input.
func digest(parts ...string) string {
	text := make([]byte, 0, 256)
	for _, part := range parts {
		text = append(append(strconv.AppendInt(text, int64(len(part)), 10), ':'), part...)
	}
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:])
}
