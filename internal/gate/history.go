package gate

import (
	"context"
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/control"
	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/plumbing/rawjson"
	"github.com/argfence/argfence/internal/wire"
)

// maxMemos is how many exchanges of a history are read. Older ones are treated as unseen, which taints.
const maxMemos = 5000

// A History is what a request refers to without carrying it.
type History struct {
	Messages []core.Message
	Last     *wire.Memo // nil if argfence never saw the history

	instructions []core.Message // each request's own system prompt
}

// Before returns the history followed by a request's messages. The first of those
// is the request's own system prompt, which the model reads ahead of any history.
func (h History) Before(messages []core.Message) []core.Message {
	return slices.Concat(h.instructions, messages[:1], h.Messages, messages[1:])
}

// History returns the history under key. Whatever argfence never saw of it is tainted and private.
func (g *Gate) History(ctx context.Context, credentials, key string) (History, error) {
	credentials = g.scoped(credentials)
	var memos []wire.Memo // the latest first
	for key != "" && len(memos) < maxMemos {
		before := len(memos)
		more, err := g.memosUnder(ctx, credentials, key, before > 0)
		if err != nil {
			return History{}, err
		}
		memos = append(memos, more...)
		// Stop at a provider's conversation object. Others can add to it without passing through
		// argfence, so key stays set and the history counts as partly unseen.
		if len(memos) == before || memos[len(memos)-1].Shared {
			break
		}
		key = memos[len(memos)-1].Parent
	}
	var h History
	if key != "" {
		h.Messages = append(h.Messages, core.Attachment(""))
	}
	said := map[string]bool{} // instructions come again with each request
	for _, memo := range slices.Backward(memos) {
		for i, m := range memo.Messages {
			switch {
			case m.Kind != core.KindSystem:
				h.Messages = append(h.Messages, m)
				continue
			case said[m.Text]:
			case i == 0:
				h.instructions = append(h.instructions, m)
			default:
				h.Messages = append(h.Messages, m)
			}
			said[m.Text] = true
		}
	}
	if memos != nil {
		h.Last = &memos[0]
	}
	if g.Off.Has(control.HiddenHistory) {
		h.Messages, h.instructions = nil, nil
	}
	return h, nil
}

// memosUnder returns the memos under one key, the latest first. Once a later exchange has
// continued from them they no longer change, so a cached copy will do.
func (g *Gate) memosUnder(ctx context.Context, credentials, key string, continued bool) ([]wire.Memo, error) {
	keyHash, opened := digest("memo", credentials, key), openedMemos{read: g.Store.Now()}
	if memos, ok := g.recent.get(keyHash, opened.read); ok && continued {
		return memos, nil
	}
	boxes, err := g.Store.Memos(ctx, keyHash)
	for _, box := range slices.Backward(boxes) {
		var memo wire.Memo
		if openBox(credentials, key, box, &memo) {
			opened.memos, opened.bytes = append(opened.memos, memo), opened.bytes+len(box)
		}
	}
	if err == nil && opened.memos != nil && !opened.memos[0].Shared {
		g.recent.put(keyHash, opened)
	}
	return opened.memos, err
}

// Items returns the items of a reply that were remembered under key, if any.
func (g *Gate) Items(ctx context.Context, credentials, key string) (rawjson.Value, error) {
	h, err := g.History(ctx, credentials, key)
	if h.Last == nil {
		return "", err
	}
	return h.Last.State, nil
}

// Mending returns what keeps the provider's history under key valid, if anything must. Tokens
// rotate, so it is found by the key and the caller's name alone. It therefore names nothing
// and approves nothing, and the history still counts as never seen.
func (g *Gate) Mending(ctx context.Context, credentials, key string) (state rawjson.Value, err error) {
	caller := callerIn(g.scoped(credentials))
	boxes, err := g.Store.Memos(ctx, digest("mending", caller, key))
	if len(boxes) == 0 || !openBox(caller, key, boxes[len(boxes)-1], &state) {
		return "", err
	}
	return state, err
}

// callerIn returns the [CallerHeader] within [Credentials].
func callerIn(credentials string) string {
	return credentials[strings.LastIndexByte(credentials, '\n')+1:]
}
