package evidence

import (
	"strings"

	"github.com/argfence/argfence/internal/core/document"
	"github.com/argfence/argfence/internal/core/pyrepr"
	"github.com/argfence/argfence/internal/core/value"
	"github.com/argfence/argfence/internal/plumbing/rawjson"
)

// maxStringDepth is how far JSON inside strings is followed. Deeper text is all byline.
const maxStringDepth = 8

// bylinesOf returns the text that follows each author label; never nil.
// An author can add labels, which only makes the fence stricter, but must not be
// able to cut a byline short. So a byline is a whole JSON value, or a whole line
// with the lines indented below it.
func bylinesOf(text string) []value.Passage {
	passages := []value.Passage{}
	for _, byline := range appendBylines(nil, text, 0) {
		passages = append(passages, value.Passage{Text: byline})
	}
	return passages
}

func appendBylines(found []string, text string, depth int) []string {
	if document.LooksLikeJSON(text) {
		if depth == maxStringDepth {
			return append(found, text, rawjson.Unescape(text))
		}
		r, walk := rawjson.NewReader(text), bylineWalk{depth: depth}
		walk.value(r)
		if r.End() == nil {
			for _, v := range walk.labelled {
				found = append(found, rawjson.Unescape(string(v)))
			}
			return append(found, walk.inStrings...)
		}
	}
	for text != "" {
		line, rest, _ := strings.Cut(text, "\n")
		if at := labelEnd(line); at >= 0 {
			below := continuation(line, rest, strings.TrimSpace(line[at:]) == "")
			byline := text[at:min(len(text), len(line)+1+below)]
			found = append(found, byline)
			if strings.Contains(byline, `\`) {
				found = append(found, pyrepr.Unescape(byline))
			}
			rest = rest[below:]
		}
		text = rest
	}
	return found
}

// A bylineWalk finds the JSON values that have an author label, and the bylines inside the other strings.
type bylineWalk struct {
	depth     int // of the JSON, in strings
	labelled  []rawjson.Value
	inStrings []string
	otherKeys [16]rawjson.Value // some that are no labels, since records repeat their keys
}

func (w *bylineWalk) isLabel(key rawjson.Value) bool {
	if key == "" { // The text is no JSON after all.
		return false
	}
	seen := &w.otherKeys[(len(key)+int(key[len(key)/2]))%len(w.otherKeys)]
	if *seen == key {
		return false
	}
	if isAuthorLabel(key.Text()) {
		return true
	}
	*seen = key
	return false
}

func (w *bylineWalk) value(r *rawjson.Reader) {
	switch r.Peek() {
	case '{':
		header, before := false, len(w.labelled) // as in {"name": "From", "value": "…"}
		object := r.Span(func() {
			for key := range r.Object() {
				switch {
				case w.isLabel(key):
					w.labelled = append(w.labelled, r.Value())
				case key == `"name"` && r.Peek() == '"':
					header = isAuthorLabel(r.Value().Text())
				default:
					w.value(r)
				}
			}
		})
		if header { // The whole object is the byline, so those found inside it go.
			w.labelled = append(w.labelled[:before], object)
		}
	case '[':
		for range r.Array() {
			w.value(r)
		}
	default:
		if v := r.Value(); v.IsString() {
			w.inStrings = appendBylines(w.inStrings, v.Text(), w.depth+1)
		}
	}
}

// continuation returns the length of the lines of rest that belong to a label's
// line: those indented further and, if the label stands alone, the next one.
func continuation(line, rest string, alone bool) (n int) {
	indent := func(s string) int { return len(s) - len(strings.TrimLeft(s, " \t-")) }
	for next := range strings.Lines(rest) {
		if indent(next) <= indent(line) && (!alone || n > 0) {
			break
		}
		n += len(next)
	}
	return n
}
