// Package words tells what the user typed from what an application put beside
// it, and what those words ask for. Every API and surface uses it, through the
// conversation.
//
// Text is the user's only where there is reason to think so. Outsiders can forge
// any mark inside their own text, so a part counts as typed only if it does under
// every reading of the marks.
package words

import (
	"slices"
	"strings"
)

// NoticePrefix starts what a user is told about a refused call.
const NoticePrefix = "[argfence] Stopped "

// A Span is a range of bytes in a text.
type Span struct{ Start, End int }

// A Cause says why some text is not the user's, in words that follow "from".
type Cause string

// The causes.
const (
	Tagged   Cause = "a tagged block"
	Enclosed Cause = "a fenced or marked block"
	Quoted   Cause = "a quoted line"
	Labelled Cause = "what follows a label, heading or rule"
	Notice   Cause = "a pasted notice"
	Long     Cause = "what follows the first paragraph of a long message"
	Template Cause = "what a template put before its question"
	Untagged Cause = "outside the user's tag"
	Markup   Cause = "" // the user's own tags: nobody's words, and no reason for distrust
)

// A Piece is a part of a message that someone else may have written.
type Piece struct {
	Span
	Cause Cause
	Tag   string // the name of the tag that opens it, if one does
}

// Tags are the names that a policy lists, in lower case.
type Tags struct {
	User      []string // the application wraps the user's own words in these
	Untrusted []string // these always open a block, even where they look like a placeholder
}

// A Message is a user message.
type Message struct {
	Text    string
	Parts   []Span // if it has several
	IsFirst bool   // it opens its conversation
}

// InUser returns the pieces of a user message that are not the user's own, in
// order and without overlap.
func InUser(m Message, tags Tags) []Piece {
	text, parts := m.Text, m.Parts
	s := scanner{text: text, tags: tags, prose: true, mayHaveTitle: m.IsFirst, aside: taggedParts(text, parts, tags)}
	pieces := s.scan()
	if preamble, isTemplate := beforeQuestion(text); isTemplate {
		pieces = append(pieces, Piece{Span: preamble, Cause: Template})
	}
	pieces = merge(pieces)
	withoutPaste := func(pieces []Piece, region Span) []Piece {
		if rest, isLong := afterFirstParagraph(text, region, pieces, parts, s.aside); isLong {
			return merge(append(slices.Clone(pieces), Piece{Span: rest, Cause: Long}))
		}
		return pieces
	}
	untagged := withoutPaste(pieces, Span{0, len(text)})
	// An outsider's text lies inside a piece, so it cannot open one of the user's tags.
	for _, span := range Between(text, untagged) {
		if opener, name := findTag(text, span, tags.User, false); name != "" {
			_, again := findTag(text, Span{opener.End, len(text)}, tags.User, false)
			if again != "" && !isBlank(text[span.Start:opener.Start]) {
				return []Piece{{Span: Span{0, len(text)}, Cause: Untagged}} // Unmarked text may have forged the first.
			}
			return withoutPaste(keepToUserTag(text, pieces, opener, name))
		}
	}
	return untagged
}

// InVouched is [InUser] for a system prompt that the policy vouches for. The
// application wrote its labels and headings, so only tags mark outsiders' text.
func InVouched(text string, tags Tags) []Piece {
	s := scanner{text: text, tags: tags}
	return merge(s.scan())
}

// merge sorts pieces, and cuts from each what an earlier one covers.
func merge(pieces []Piece) []Piece {
	slices.SortStableFunc(pieces, func(a, b Piece) int { return a.Start - b.Start })
	merged := pieces[:0]
	covered := 0
	for _, piece := range pieces {
		piece.Start = max(piece.Start, covered)
		if piece.Start < piece.End {
			merged = append(merged, piece)
			covered = piece.End
		}
	}
	return merged
}

// Between returns the spans of a text that no piece covers and that are not blank.
func Between(text string, pieces []Piece) []Span {
	var spans []Span
	add := func(start, end int) {
		if !isBlank(text[start:end]) {
			spans = append(spans, Span{start, end})
		}
	}
	at := 0
	for _, piece := range pieces {
		add(at, piece.Start)
		at = piece.End
	}
	add(at, len(text))
	return spans
}

func isBlank(text string) bool { return strings.TrimSpace(text) == "" }
