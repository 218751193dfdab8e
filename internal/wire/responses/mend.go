package responses

import (
	"slices"
	"strconv"
	"strings"

	"github.com/argfence/argfence/internal/plumbing/rawjson"
	"github.com/argfence/argfence/internal/wire"
)

// own marks the ids that argfence makes, which the provider does not know.
const own = "_argfence"

func isOwn(id rawjson.Value) bool { return strings.Contains(string(id), own) }

// ownID returns an id for the nth item that ends a reply. It ends with the key under which the reply's items are kept.
func (x *exchange) ownID(prefix string, n int) rawjson.Value {
	if x.itemsKey == "" {
		x.itemsKey = wire.NewID("")
	}
	return rawjson.Marshal(prefix + "_" + strconv.Itoa(n) + own + x.itemsKey)
}

func isReference(item rawjson.Value) bool {
	kind := item.Get("type").Text()
	return kind == "item_reference" || kind == "" && item.Get("role") == ""
}

// Items implements [wire.Referring].
func (x *exchange) Items(o wire.Outcome) (string, rawjson.Value) {
	if x.unstored || !x.altered(o) {
		return "", ""
	}
	items := x.items(o)
	return x.itemsKey, rawjson.Array(items...)
}

// Expand implements [wire.Referring].
func (x *exchange) Expand(find func(key string) (rawjson.Value, error)) (wire.Exchange, error) {
	found, asked := map[string]rawjson.Value{}, map[string]bool{}
	references := slices.DeleteFunc(slices.Collect(x.given.Elements()), func(item rawjson.Value) bool { return !isReference(item) })
	for _, reference := range references {
		if _, key, ok := strings.Cut(reference.Get("id").Text(), own); ok && !asked[key] {
			asked[key] = true
			items, err := find(key)
			if err != nil {
				return nil, err
			}
			for item := range items.Elements() {
				found[item.Get("id").Text()] = item
			}
		}
	}
	var edits []rawjson.Edit
	for _, reference := range references {
		if item := found[reference.Get("id").Text()]; item != "" {
			edits = append(edits, rawjson.Edit{Old: reference, New: item})
		}
	}
	if edits == nil {
		return x, nil
	}
	return API{}.Open(rawjson.Splice(x.body, edits...), nil)
}

// mend repairs the replies in a history that argfence changed, which the provider would reject. Such a reply has an item with one of argfence's ids.
func mend(input rawjson.Value) rawjson.Value {
	var mended, reply []rawjson.Value
	flush := func() {
		if slices.ContainsFunc(reply, func(item rawjson.Value) bool { return isOwn(item.Get("id")) }) {
			reply = detached(reply...)
		}
		mended = append(mended, reply...)
		reply = nil
	}
	for item := range input.Elements() {
		role, kind := item.Get("role"), item.Get("type").Text()
		if role != "" && role != `"assistant"` || strings.HasSuffix(kind, "_output") || kind == "mcp_approval_response" {
			flush()
			mended = append(mended, item)
		} else {
			reply = append(reply, item)
		}
	}
	flush()
	return rawjson.Array(mended...)
}

// detached returns a reply's items without the pairs that a removed call would
// break. The provider pairs each reasoning item with the item that followed it,
// by id. So messages and calls lose their ids, and the reasoning before them is dropped.
func detached(items ...rawjson.Value) (kept []rawjson.Value) {
	paired := false // the next item keeps its id
	for _, item := range slices.Backward(items) {
		kind, id, reference := item.Get("type").Text(), item.Get("id"), isReference(item)
		_, isCall := callKinds[kind]
		switch {
		case kind == "reasoning", reference && strings.HasPrefix(id.Text(), "rs_"):
			if paired && !isOwn(id) {
				kept = append(kept, item)
			}
			paired = false
		case reference && isOwn(id) && strings.HasPrefix(id.Text(), "msg_"): // This refers to a notice that is no longer stored.
			kept = append(kept, `{"role":"assistant","content":"[argfence] A tool call was stopped here."}`)
			paired = false
		case isCall && kind != "mcp_approval_request", kind == "message", kind == "" && !reference:
			kept = append(kept, item.Set("id", ""))
			paired = false
		default:
			kept = append(kept, item)
			paired = !isOwn(id)
		}
	}
	slices.Reverse(kept)
	return kept
}
