package gate

import (
	"context"
	"hash/maphash"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"github.com/argfence/argfence"
	"github.com/argfence/argfence/internal/control"
	"github.com/argfence/argfence/internal/launder"
	"github.com/argfence/argfence/internal/rawjson"
	"github.com/argfence/argfence/internal/wire"
)

// printCapacity is about how many words of tainted output a process recognises, at least.
const printCapacity = 400_000

// recall is this process's copy of the store's prints.
type recall struct {
	prints launder.Set
	own    launder.Set // prompts that held none when first seen, and so are the user's own for good

	mu       sync.Mutex
	position int64
}

var promptSeed = maphash.MakeSeed()

// catchUp fetches the prints that other processes have stored.
func (g *Gate) catchUp() error {
	g.recall.mu.Lock()
	position := g.recall.position
	g.recall.mu.Unlock()
	prints, next, err := g.Store.PrintsAfter(context.Background(), position, printCapacity)
	if err != nil || next == position {
		return err
	}
	g.recall.prints.Add(prints...)
	g.recall.mu.Lock()
	defer g.recall.mu.Unlock()
	g.recall.position = max(g.recall.position, next)
	return nil
}

// scopeOf keeps one caller's prints from another's. A caller who gives a name
// keeps them across keys, as when a sub-agent uses another provider.
func scopeOf(credentials string) uint64 {
	if name := credentials[strings.LastIndexByte(credentials, '\n')+1:]; name != "" {
		credentials = name
	}
	scope, _ := strconv.ParseUint(digest("prints", credentials)[:16], 16, 64)
	return scope
}

// unlaunder returns messages without the text that a model wrote while tainted.
// Such text is no source, and taints. If the store cannot say, the conversation is tainted.
func (g *Gate) unlaunder(credentials string, policy *argfence.Policy, messages []argfence.Message) []argfence.Message {
	if g.Off.Has(control.Laundering) {
		return messages
	}
	scope, catchUp := scopeOf(credentials), sync.OnceValue(g.catchUp)
	// What is not a prompt can only add taint, so it is read only where there may be none.
	all := !slices.ContainsFunc(messages, func(m argfence.Message) bool {
		return m.Kind == argfence.KindAttachment || m.Kind == argfence.KindResult && !policy.TrustsResults()
	}) && !taints(policy, messages)
	cleaned, copied := messages, false
	for i, m := range messages {
		prompt := m.Kind == argfence.KindUser || m.Kind == argfence.KindSystem
		if m.Text == "" || !prompt && !all {
			continue
		}
		id := maphash.String(promptSeed, m.Text) ^ scope
		if prompt && g.recall.own.Fresh(id) {
			continue
		}
		if catchUp() != nil {
			return append([]argfence.Message{argfence.Attachment("")}, cleaned...)
		}
		text := m.Decoded()
		start, end, found := 0, 0, false
		if !g.recall.prints.Empty() && (!prompt || !g.recall.own.Has(id)) {
			start, end, found = launder.Find(scope, text, g.recall.prints.Has)
		}
		if !found {
			if prompt {
				g.recall.own.Add(id)
			}
			continue
		}
		if !copied {
			cleaned, copied = slices.Clone(messages), true
		}
		if cleaned[i] = argfence.Attachment(""); prompt {
			cleaned[i] = argfence.Message{Kind: m.Kind, Text: without(text, start, end)}
		}
	}
	return cleaned
}

func taints(policy *argfence.Policy, messages []argfence.Message) bool {
	c := argfence.NewConversation(policy)
	c.Add(messages...)
	return c.Tainted()
}

// without replaces text[start:end], and the rest of the ASCII words at its edges, with an empty untrusted tag.
func without(text string, start, end int) string {
	inWord := func(r rune) bool { return r < unicode.MaxASCII && !unicode.IsSpace(r) && r != '<' && r != '>' }
	return strings.TrimRightFunc(text[:start], inWord) + "<untrusted></untrusted>" + strings.TrimLeftFunc(text[end:], inWord)
}

// Wrote remembers what the model wrote, if it was tainted: its prose, and the
// arguments of calls that will run. Call it before the client has the whole reply.
func (s *Scene) Wrote(prose []string, calls []wire.Call) error {
	g := s.gate
	if len(prose)+len(calls) == 0 || !s.Conversation.Tainted() {
		return nil
	}
	scope := scopeOf(s.credentials)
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
	if prints = slices.DeleteFunc(prints, g.recall.prints.Fresh); len(prints) == 0 {
		return nil
	}
	// The model quotes the user, whose words stay the user's.
	unheard := map[launder.Print]bool{}
	for _, p := range prints {
		unheard[p] = true
	}
	for _, words := range s.Conversation.Words() {
		launder.Find(scope, words, func(p launder.Print) bool {
			heard := unheard[p]
			delete(unheard, p)
			return heard
		})
	}
	if prints = slices.Collect(maps.Keys(unheard)); len(prints) == 0 {
		return nil
	}
	if err := g.Store.AddPrints(prints); err != nil {
		return err
	}
	g.recall.prints.Add(prints...)
	return nil
}

// appendPhrases appends the prints of each string in a JSON value that is more
// than a name: users type names, addresses and paths again.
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
		if spaces > 1 || spaces == 1 && strings.ContainsAny(text, "@/") || len(text) > 100 || len(text)-len([]rune(text)) >= 16 {
			prints = launder.Prints(prints, scope, text)
		}
	}
	return prints
}
