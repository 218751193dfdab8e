package gate

import (
	"hash/maphash"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"unicode"

	"github.com/argfence/argfence/internal/control"
	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/gate/launder"
	"github.com/argfence/argfence/internal/store"
)

// printCapacity is about how many words of tainted output a process recognises, at least.
const printCapacity = 400_000

// A printCache is this process's copy of the store's prints, which are hashes of text that a tainted model wrote.
type printCache struct {
	prints launder.Set
	own    launder.Set // sources that matched no print when first seen, so a model that quotes them later did not write them

	fetches  atomic.Int64 // how many have begun
	mu       sync.Mutex   // held during each fetch
	position int64
	failure  error // of the last fetch
}

var promptSeed = maphash.MakeSeed()

// catchUp fetches the prints that other processes have stored. Requests that
// arrive during one fetch share the next.
func (g *Gate) catchUp() error {
	r := g.cache
	before := r.fetches.Load()
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.fetches.CompareAndSwap(before, before+1) {
		r.failure = store.ErrUnavailable // The requests that share this fetch get this error if it panics.
		prints, next, err := g.Store.PrintsAfter(r.position, printCapacity)
		r.failure = err
		if err == nil {
			r.prints.Add(prints...)
			r.position = next
		}
	}
	return r.failure
}

// scopeOf returns the salt that separates one caller's prints from another's. A caller who sends
// a name has the same salt under every API key, since a sub-agent may use another provider.
func scopeOf(credentials string) uint64 {
	if name := credentials[strings.LastIndexByte(credentials, '\n')+1:]; name != "" {
		credentials = name
	}
	scope, _ := strconv.ParseUint(digest("prints", credentials)[:16], 16, 64)
	return scope
}

// unlaunder returns messages without the text that a model wrote while tainted, or nil if they have none.
// Such text cannot vouch for a value, and it taints the conversation. If the store cannot be
// read, the conversation is tainted to be safe.
func (s *Scene) unlaunder(messages []core.Message) (cleaned []core.Message) {
	g := s.gate
	if g.Off.Has(control.Laundering) {
		return nil
	}
	scope, catchUp := scopeOf(s.presented), sync.OnceValue(g.catchUp)
	tainted := s.isTainted(messages)
	taint := func() {
		if cleaned == nil {
			cleaned = append([]core.Message{core.Attachment("")}, messages...) // The empty attachment taints.
			tainted = true
		}
	}
	for i := range messages {
		m := &messages[i]
		prompt := m.Kind == core.KindUser || m.Kind == core.KindSystem
		source := prompt || s.trusted[i]
		if m.Text == "" || tainted && !source { // Searching this message could only add taint, which is there already.
			continue
		}
		id := maphash.String(promptSeed, m.Text) ^ scope ^ uint64(m.Kind)
		if source && g.cache.own.Fresh(id) {
			continue
		}
		if catchUp() != nil {
			taint()
			return cleaned
		}
		rest, found := *m, false
		if !g.cache.prints.Empty() && (!source || !g.cache.own.Has(id)) {
			rest, found = s.cut(scope, *m, prompt)
		}
		if !found {
			if source {
				g.cache.own.Add(id)
			}
			continue
		}
		taint()
		if source { // Other messages stay whole, since later calls are judged by the earlier ones.
			cleaned[i+1] = rest
		}
	}
	return cleaned
}

// isTainted reports whether the messages hold untrusted text as they are.
func (s *Scene) isTainted(messages []core.Message) bool {
	for i := range messages {
		if kind := messages[i].Kind; kind == core.KindAttachment || kind == core.KindResult && !s.trusted[i] {
			return true
		}
	}
	return s.Conversation.Tainted()
}

// cut reports whether m holds text that a model wrote, and returns m without it.
func (s *Scene) cut(scope uint64, m core.Message, prompt bool) (rest core.Message, found bool) {
	text := m.Decoded()
	start, end, found := launder.Find(scope, text, s.gate.cache.prints.Has)
	if !found || !prompt {
		m.Text = ""
		return m, found
	}
	// The rest of the ASCII words at the edges goes too, since it may be part of an address.
	inWord := func(r rune) bool { return r < unicode.MaxASCII && !unicode.IsSpace(r) && r != '<' && r != '>' }
	start = len(strings.TrimRightFunc(text[:start], inWord))
	end = len(text) - len(strings.TrimLeftFunc(text[end:], inWord))
	rest = m.Relayed(start, end)
	whole, without := s.alone(m), s.alone(rest)
	if m.Kind == core.KindUser && whole.Tainted() && slices.Equal(whole.Words(), without.Words()) {
		return m, false // The model quoted the prompt's untrusted part, which is still worth tracing values to.
	}
	return rest, true
}
