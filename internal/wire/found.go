package wire

import (
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/plumbing/rawjson"
)

// Found returns the addresses that the provider's search engine gave in a reply or an
// event. Unlike [Searched] it leaves out citations and opened pages, which the model chooses.
func Found(doc string) (addresses []string) {
	if !strings.Contains(doc, `"web_search_`) {
		return nil
	}
	v := rawjson.Value(doc)
	parts := []rawjson.Value{v.Get("content_block"), v.Get("item")}
	parts = slices.AppendSeq(parts, v.Get("content").Elements())
	parts = slices.AppendSeq(parts, v.Get("output").Elements())
	for _, part := range parts {
		var results rawjson.Value
		switch kind := part.Get("type"); {
		case kind == `"web_search_tool_result"`:
			results = part.Get("content")
		case kind == `"web_search_call"` && part.Get("action").Get("type") == `"search"`:
			results = part.Get("action").Get("sources")
		}
		for result := range results.Elements() {
			if address := result.Get("url"); address.IsString() {
				addresses = append(addresses, strings.Clone(address.Text()))
			}
		}
	}
	return addresses
}
