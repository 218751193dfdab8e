package responses

import (
	"cmp"
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/plumbing/rawjson"
)

// isOfItem reports whether a type of event belongs to an item, even if it names none.
func isOfItem(kind string) bool {
	return strings.Contains(kind, "_text.") || strings.Contains(kind, "_call")
}

// note records the names by which later events may refer to an item.
func (s *stream) note(it *item, index rawjson.Value) {
	if s.byIndex == nil {
		s.byIndex = map[rawjson.Value]*item{}
		s.byID = map[rawjson.Value]*item{}
	}
	s.byIndex[index] = it
	for _, id := range []rawjson.Value{it.raw.Get("id"), it.raw.Get("call_id")} {
		if !id.IsEmpty() {
			s.byID[id] = it
		}
	}
}

// named returns the streamed item that has a whole item's call_id or id.
func (s *stream) named(whole rawjson.Value) *item {
	return cmp.Or(s.byID[whole.Get("call_id")], s.byID[whole.Get("id")])
}

// itemOf returns the item that an event belongs to, if that has begun. Some servers
// give no output_index. Then the id decides, or else that only one open item fits.
func (x *exchange) itemOf(e event, kind string) *item {
	s := &x.stream
	switch {
	case e.index != "":
		return s.byIndex[e.index]
	case kind == "response.output_item.added":
		return nil
	}
	if it := cmp.Or(s.named(e.item), s.byID[e.itemID]); it != nil && !it.done {
		return it
	}
	fits := func(it *item) bool {
		if e.item != "" { // A whole item under another call's id is a call of its own.
			return !it.done && it.kind == e.item.Get("type").Text() && it.raw.Get("call_id").IsEmpty()
		}
		return !it.done && it.fits(kind) && (it.kind == "reasoning") == strings.Contains(kind, "reasoning")
	}
	at := slices.IndexFunc(x.Parts, fits)
	if at < 0 || slices.ContainsFunc(x.Parts[at+1:], fits) {
		return nil
	}
	return x.Parts[at]
}

// streamedAs returns the item that was streamed for the ith of a response's last list, if any.
// The list may have items that were never streamed, so an id counts before a position.
func (x *exchange) streamedAs(whole rawjson.Value, i int, streamed []*item) *item {
	if len(streamed) == 0 {
		return nil
	}
	it := x.stream.named(whole)
	if i < len(streamed) && it == nil && streamed[i].done && !streamed[i].IsCall && !whole.Get("call_id").IsEmpty() {
		return nil // This call was never streamed, and only stands where another kind of item was.
	}
	if i < len(streamed) && (it == nil || streamed[i].raw.Get("id") == whole.Get("id") && streamed[i].raw.Get("call_id") == whole.Get("call_id")) {
		return streamed[i]
	}
	return it
}
