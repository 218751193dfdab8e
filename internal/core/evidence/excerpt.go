package evidence

import (
	"strings"

	"github.com/argfence/argfence/internal/core/document"
	"github.com/argfence/argfence/internal/core/value"
	"github.com/argfence/argfence/internal/plumbing/rawjson"
)

// This file spares a long result in JSON most of its reading. A search reads only an excerpt,
// which has the records in which the value's clue stands, and all that is around the records.
//
// The value stands in the excerpt just where it stands in the whole. No record's fields or bylines depend
// on the record beside it, and a "where" or a "named_by" reads the {} of a gap as it reads any record.

// longResult is the length from which a result is searched by its excerpts.
const longResult = 32 << 10

// excerpts cuts the excerpts of one text.
type excerpts struct {
	outline *rawjson.Outline // nil if the text is not strict JSON
	length  int              // of the text
	spare   int              // how many more bytes may be read in excerpts, before reading it whole is cheaper

	lastClue value.Clue
	last     *source // the excerpt for that clue
}

func newExcerpts(text string, outline *rawjson.Outline) *excerpts {
	return &excerpts{outline: outline, length: len(text), spare: len(text)}
}

// cut returns the text without the records that are not needed, if that is still worth while.
func (x *excerpts) cut(isNeeded func(records string) bool) (string, bool) {
	if x.outline == nil || x.spare <= 0 {
		return "", false
	}
	excerpt, ok := x.outline.Excerpt(x.spare/2, isNeeded)
	x.spare -= len(excerpt) + x.length/clueSpeed
	if !ok {
		x.spare = 0
	}
	return excerpt, ok
}

// opening returns an excerpt that has only the first few records.
func (x *excerpts) opening() (string, bool) {
	runs := 0
	return x.cut(func(string) bool {
		runs++
		return runs == 1
	})
}

// sourceToSearch returns a message's source, or that of an excerpt which has all that a search of a shelf could find there.
func (c *Conversation) sourceToSearch(s shelf, e *entry, look *clueLook) *source {
	whole := c.sourceOf(e)
	if e.Kind != KindResult || !whole.isSearchedByExcerpts(s) || c.resultPolicy(e).Format == "yaml" {
		return whole
	}
	// Only a value with a bracket could reach from one record into the next.
	clue := look.get()
	if clue.IsEmpty() || strings.ContainsAny(look.value.Raw, "[]{}") || e.mayEscape(clue) {
		return whole
	}
	text := whole.untrusted
	if text.excerpts == nil {
		text.excerpts = newExcerpts(text.raw, outlineOf(text.raw))
	}
	x := text.excerpts
	if x.last == nil || x.lastClue != *clue {
		excerpt, ok := x.cut(func(records string) bool { return !look.misses(records) })
		if !ok {
			return whole
		}
		x.lastClue = *clue
		x.last = &source{untrusted: newOutside(excerpt), hasUnreadFields: true}
	}
	return x.last
}

// outlineOf returns nil for a text that is too large to parse, since comparing its keys would take many times its size.
func outlineOf(text string) *rawjson.Outline {
	if document.HasTooManyMarks(text, "json") {
		return nil
	}
	return rawjson.NewOutline(text)
}

// isSearchedByExcerpts reports whether a result is long, and has not been read whole for a shelf.
func (s *source) isSearchedByExcerpts(on shelf) bool {
	if s.untrusted == nil || len(s.untrusted.raw) < longResult {
		return false
	}
	return on == trustedFields && s.hasUnreadFields || (on == bylines || on == untrustedMentions) && s.untrusted.derived == nil
}
