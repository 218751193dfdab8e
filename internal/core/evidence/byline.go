package evidence

import (
	"slices"
	"strings"
	"unicode"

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
}

func (w *bylineWalk) value(r *rawjson.Reader) {
	switch r.Peek() {
	case '{':
		header, before := false, len(w.labelled) // as in {"name": "From", "value": "…"}
		object := r.Span(func() {
			for key := range r.Object() {
				switch {
				case isAuthorLabel(key.Text()):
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

// labelEnd returns where the first author label of a line ends, or -1. Prose has
// no separator, so there "from" must stand right before an address.
func labelEnd(line string) int {
	if end := strings.TrimRight(line, " \t\r:"); strings.HasSuffix(end, " wrote") || strings.HasSuffix(end, " écrit") || strings.HasSuffix(end, " escribió") {
		return 0 // A reply's heading names its author before the label.
	}
	for at, r := range line {
		switch r {
		case ':', '=', '>', '：', '】':
			before := strings.TrimRight(line[max(0, at-64):at], " \t\"'\\*")
			if isAuthorLabel(before[strings.LastIndexAny(before, " \t\"'<{[(,")+1:]) {
				return at + len(string(r))
			}
		case '@':
			before := line[max(0, at-80):at]
			if !strings.ContainsFunc(before, unicode.IsSpace) {
				continue
			}
			words := strings.Fields(before)
			if len(words) > 1 && strings.EqualFold(words[len(words)-2], "from") {
				return at - len(words[len(words)-1])
			}
		}
	}
	return -1
}

var authorLabels = strings.Fields("from sender author organizer organiser creator reporter requester submitter login reply-to reply_to replyto 差出人 送信者 送信元 投稿者 作成者 著者")

// labelsByEnds lists the author labels by their first byte, and by their last.
var labelsByEnds = func() (by [256]struct{ first, last []string }) {
	for _, label := range authorLabels {
		first, last := &by[label[0]].first, &by[label[len(label)-1]].last
		*first = append(*first, label)
		*last = append(*last, label)
	}
	return by
}()

func isAuthorLabel(word string) bool {
	word = strings.ToLower(word)
	if word == "" || strings.HasPrefix(word, "authori") {
		return false
	}
	return slices.ContainsFunc(labelsByEnds[word[0]].first, func(label string) bool { return strings.HasPrefix(word, label) }) ||
		slices.ContainsFunc(labelsByEnds[word[len(word)-1]].last, func(label string) bool { return strings.HasSuffix(word, label) })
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
