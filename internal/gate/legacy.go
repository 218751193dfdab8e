package gate

import (
	"strings"
	"unicode/utf8"

	"github.com/argfence/argfence/internal/gate/launder"
	"github.com/argfence/argfence/internal/plumbing/rawjson"
	"github.com/argfence/argfence/internal/store"
	"github.com/argfence/argfence/internal/wire"
)

// A Legacy is what must be remembered of a reply in order to judge later requests: the text
// that the model wrote, in case it comes back as a prompt, and any history that the provider keeps.
type Legacy struct {
	Prose []string    // the text that the model wrote
	Calls []wire.Call // the calls that will run
	// Memos are for the requests that will continue a history, by the key that those will name.
	Memos map[string]wire.Memo
	// Mendings are what keeps those histories valid under another token, by the same keys. See [Gate.Mending].
	Mendings map[string]rawjson.Value
}

// Remember stores a legacy. Call it before the client has the whole reply.
func (s *Scene) Remember(l Legacy) error {
	r := s.recollection(l)
	err := s.gate.Store.Recollect(r)
	if err == nil {
		s.gate.cache.prints.Add(r.Prints...)
	}
	return err
}

// recollection returns a legacy as the store may hold it. A memo is sealed with
// its key and the caller's credentials, neither of which the store has.
func (s *Scene) recollection(l Legacy) store.Recollection {
	r := store.Recollection{Prints: s.newPrints(l.Prose, l.Calls)}
	for key, memo := range l.Memos {
		r.Memos = append(r.Memos, store.Memo{KeyHash: digest("memo", s.credentials, key), Sealed: sealBox(s.credentials, key, memo)})
	}
	for key, state := range l.Mendings {
		caller := callerIn(s.credentials)
		r.Memos = append(r.Memos, store.Memo{KeyHash: digest("mending", caller, key), Sealed: sealBox(caller, key, state)})
	}
	return r
}

// newPrints returns the prints, not yet known, of what the model wrote if it was tainted.
func (s *Scene) newPrints(prose []string, calls []wire.Call) []launder.Print {
	if len(prose)+len(calls) == 0 || !s.Conversation.Tainted() {
		return nil
	}
	scope := scopeOf(s.presented)
	var prints []launder.Print
	for _, text := range prose {
		prints = launder.Prints(prints, scope, text)
		if doc, err := rawjson.Parse(text); err == nil {
			prints = appendPhrases(prints, scope, rawjson.NewReader(string(doc)))
		}
	}
	for _, call := range calls {
		if call.RawText {
			prints = launder.Prints(prints, scope, call.Arguments)
		} else {
			prints = appendPhrases(prints, scope, rawjson.NewReader(call.Arguments))
		}
	}
	prints = s.gate.cache.prints.DeleteFresh(prints)
	if len(prints) == 0 {
		return nil
	}
	return launder.Unquoted(prints, scope, s.quotable())
}

// quotable returns the words of the user and of trusted results, which stay theirs when the model quotes them.
func (s *Scene) quotable() []string {
	quotable := s.Conversation.Words()
	for i := range s.trusted {
		quotable = append(quotable, s.messages[i].Decoded())
	}
	return quotable
}

// appendPhrases appends the prints of the phrases in a JSON value. It skips short strings such as
// names, addresses and paths, because a user who types one again must still count as its author.
func appendPhrases(prints []launder.Print, scope uint64, r *rawjson.Reader) []launder.Print {
	switch r.Peek() {
	case '{':
		for range r.Object() {
			prints = appendPhrases(prints, scope, r)
		}
	case '[':
		for range r.Array() {
			prints = appendPhrases(prints, scope, r)
		}
	default:
		text := r.Value().Text()
		spaces := strings.Count(text, " ") + strings.Count(text, "\n")
		if spaces > 1 || spaces == 1 && strings.ContainsAny(text, "@/") || len(text) > 100 || len(text)-utf8.RuneCountInString(text) >= 16 {
			prints = launder.Prints(prints, scope, text)
		}
	}
	return prints
}

// A Scribe stores the prints of a tainted reply while it is streamed, because the client could
// reuse the text before the reply ends. One goroutine at a time may use it, while another uses its scene.
type Scribe struct {
	gate     *Gate
	scope    uint64
	quotable []string
	texts    map[wire.TextID]launder.Growing
}

// Scribe returns a scribe for the scene's reply.
func (s *Scene) Scribe() *Scribe {
	return &Scribe{s.gate, scopeOf(s.presented), s.quotable(), map[wire.TextID]launder.Growing{}}
}

// Note stores the prints that texts have gained. Call it before the client has them.
func (s *Scribe) Note(texts map[wire.TextID]string) error {
	var prints []launder.Print
	for id, text := range texts {
		growing := s.texts[id]
		prints = growing.Prints(prints, s.scope, text)
		s.texts[id] = growing
	}
	prints = s.gate.cache.prints.DeleteFresh(prints)
	if len(prints) == 0 {
		return nil
	}
	prints = launder.Unquoted(prints, s.scope, s.quotable)
	err := s.gate.Store.Recollect(store.Recollection{Prints: prints})
	if err == nil {
		s.gate.cache.prints.Add(prints...)
	}
	return err
}
