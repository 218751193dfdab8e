package gate

import (
	"context"
	"slices"

	"github.com/argfence/argfence"
	"github.com/argfence/argfence/internal/control"
	"github.com/argfence/argfence/internal/rawjson"
	"github.com/argfence/argfence/internal/wire"
)

// maxMemos is how many exchanges of a history are read. What lies further back counts as never seen.
const maxMemos = 5000

// A History is what a request refers to without carrying it.
type History struct {
	Messages []argfence.Message
	Last     *wire.Memo // nil if argfence never saw the history
}

// History returns the history under key. Whatever argfence never saw of it is tainted and private.
func (g *Gate) History(ctx context.Context, credentials, key string) (History, error) {
	var memos []wire.Memo // the latest first
	for key != "" && len(memos) < maxMemos {
		boxes, err := g.Store.Memos(ctx, digest("memo", credentials, key))
		if err != nil {
			return History{}, err
		}
		before := len(memos)
		for _, box := range slices.Backward(boxes) {
			var memo wire.Memo
			if openBox(credentials, key, box, &memo) {
				memos = append(memos, memo)
			}
		}
		// A conversation, unlike a response, has many memos, and can be added to behind the fence.
		if len(memos) == before || memos[len(memos)-1].Shared {
			break
		}
		key = memos[len(memos)-1].Parent
	}
	var h History
	if key != "" {
		h.Messages = append(h.Messages, argfence.Attachment(""))
	}
	said := map[string]bool{} // instructions come again with each request
	for _, memo := range slices.Backward(memos) {
		for _, m := range memo.Messages {
			if m.Kind != argfence.KindSystem || !said[m.Text] {
				h.Messages = append(h.Messages, m)
			}
			if m.Kind == argfence.KindSystem {
				said[m.Text] = true
			}
		}
	}
	if memos != nil {
		h.Last = &memos[0]
	}
	if g.Off.Has(control.HiddenHistory) {
		h.Messages = nil
	}
	return h, nil
}

// Items returns the items of a reply that were remembered under key, if any.
func (g *Gate) Items(ctx context.Context, credentials, key string) (rawjson.Value, error) {
	h, err := g.History(ctx, credentials, key)
	if h.Last == nil {
		return "", err
	}
	return h.Last.State, nil
}
