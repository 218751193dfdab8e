package evidence

import (
	"strings"
	"unicode/utf8"

	"github.com/argfence/argfence/internal/core/value"
)

// This file tells when a message that lacks a value's [value.Clue] need not be decoded or parsed.

// lacksClue reports whether a look for a clue shows that a message's text on a shelf cannot hold the value.
func (c *Conversation) lacksClue(s shelf, e *entry, look *clueLook) bool {
	// Working out a clue costs as much as searching a few short prompts or calls.
	const few = 3
	if (s == usersWords || s == callText) && len(e.Text) < longPassage/few && look.spared < few {
		look.spared++
		return false
	}
	return c.isSlowToRead(s, e) && look.misses(e.Text) && !c.mayHide(look.get(), s, e)
}

// isSlowToRead reports whether a look for a clue costs much less than a search of a message's text on a shelf.
func (c *Conversation) isSlowToRead(s shelf, e *entry) bool {
	switch {
	case s == trustedFields:
		return e.source == nil || !e.source.hasUnreadFields // Cutting an excerpt is such a look.
	case s == usersWords:
		return c.bytes > longHistory
	case e.Kind == KindResult && len(e.Text) >= longResult:
		return e.source == nil || e.source.isUndecoded(s)
	}
	return e.Escaped || e.source == nil && (prompts.has(e) && c.bytes > longHistory || c.resultPolicy(e).Format == "yaml")
}

// A clueLook looks for one value's clue, which it works out when first needed.
type clueLook struct {
	value   value.Value
	rent    *int // to which it adds what that costs
	clue    value.Clue
	isKnown bool
	spared  int // how many messages were searched without it
}

func (l *clueLook) get() *value.Clue {
	if !l.isKnown {
		l.clue, l.isKnown = l.value.Clue(), true
	}
	return &l.clue
}

// misses reports whether the value has a clue, and a text lacks it.
func (l *clueLook) misses(text string) bool {
	if l.get().IsEmpty() {
		return false
	}
	found, tries := l.clue.StandsIn(text)
	*l.rent += len(text)/clueSpeed + tries*clueTryCost
	return !found
}

// A hiding says in which ways a text may stand for letters and digits that it does not spell out.
type hiding struct{ inJSON, inYAML, inPython, beyondASCII, inWideForm answer }

// mayHide reports whether a message's text on a shelf may hold a value, though the message lacks its clue.
func (c *Conversation) mayHide(clue *value.Clue, s shelf, e *entry) bool {
	if s == usersWords { // Wide letters and typesetters' signs count there as their plain forms.
		return e.hiding.inWideForm.of(e.hidesInWideForm)
	}
	return e.mayEscape(clue) ||
		c.resultPolicy(e).Format == "yaml" && e.hiding.inYAML.of(e.hidesInYAML) ||
		s == trustedFields && clue.FitsMoment() && e.hiding.inPython.of(e.hidesInPython)
}

// mayEscape reports whether a message may spell a part of a clue with one of JSON's escapes.
func (e *entry) mayEscape(clue *value.Clue) bool {
	return e.hiding.inJSON.of(e.hidesInJSON) || !clue.IsASCII() && e.hiding.beyondASCII.of(e.hidesBeyondASCII)
}

// hidesInWideForm reports whether the text has a character beyond ASCII, or an escape that could stand for any.
func (e *entry) hidesInWideForm() bool {
	return strings.ContainsFunc(e.Text, func(r rune) bool { return r >= utf8.RuneSelf }) || e.hidesBeyondASCII()
}

func (e *entry) hidesInJSON() bool { return value.HidesClues(e.Text) }

func (e *entry) hidesBeyondASCII() bool { return value.HidesWideClues(e.Text) }

// hidesInYAML reports whether the text has YAML's own escapes, which can also join two lines, or may be UTF-16.
// YAML also drops the spaces around Unicode's line and paragraph separators.
func (e *entry) hidesInYAML() bool {
	text := e.Decoded()
	return strings.Contains(text, `\`) || !utf8.ValidString(text) || strings.Contains(text, "\u2028") || strings.Contains(text, "\u2029")
}

// hidesInPython reports whether the text has one of Python's dates or times, which become fields in ISO 8601.
func (e *entry) hidesInPython() bool { return strings.Contains(e.Text, "datetime.") }
