package value

import (
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/argfence/argfence/internal/dates"
)

// A Passage is a text in which values are looked for.
type Passage struct {
	Text   string
	folded string
}

func (p *Passage) lower() string {
	if p.folded == "" {
		p.folded = lower(p.Text)
	}
	return p.folded
}

// A Span is a range of bytes in a text.
type Span struct{ Start, End int }

// Find returns where v stands whole in p. Relative dates count from now.
func (v Value) Find(p *Passage, now time.Time) (Span, bool) {
	whole := func(at Span) bool { return standsWhole(p.Text, at) }
	switch v.Kind {
	case Address:
		return search(p.lower(), v.Key, whole)
	case URL:
		return v.findURL(p)
	case Number:
		return findNumber(p.Text, v.Key)
	case Date:
		start, end, ok := dates.Written(p.Text, v.stamp, now)
		return Span{start, end}, ok
	case Path:
		if at, ok := search(p.Text, v.Key, whole); ok {
			return at, true
		}
		return search(p.Text, v.Raw, whole)
	}
	if len(v.Key) > len(p.Text) {
		return Span{}, false
	}
	// A channel is named with or without its mark.
	name := strings.TrimPrefix(v.Key, "#")
	if isWords(name) {
		return findWords(p.lower(), lower(name), whole)
	}
	return findWords(p.Text, v.Key, whole)
}

// Mentioned reports whether p holds v in any form, even inside a longer word.
// It is for questions where "yes" is the safe answer.
func (v Value) Mentioned(p *Passage, now time.Time) bool {
	const distinctive = 6 // a shorter value stands inside other words by chance
	if key := strings.TrimSuffix(v.Key, "/"); len(key) >= distinctive && strings.Contains(p.lower(), lower(key)) {
		return true
	}
	_, ok := v.Find(p, now)
	return ok
}

// search returns the first occurrence of needle that accept takes.
func search(s, needle string, accept func(Span) bool) (Span, bool) {
	for at := 0; needle != ""; {
		n := strings.Index(s[at:], needle)
		if n < 0 {
			break
		}
		if found := (Span{at + n, at + n + len(needle)}); accept(found) {
			return found, true
		}
		at += n + (len(needle)+1)/2 // a long step keeps periodic text linear
	}
	return Span{}, false
}

// findWords is search for a phrase whose spaces the text may have wrapped.
func findWords(s, phrase string, accept func(Span) bool) (Span, bool) {
	found, ok := search(s, phrase, accept)
	first, rest, several := strings.Cut(phrase, " ")
	if ok || !several {
		return found, ok
	}
	budget := 4 * len(s) // keeps text that repeats the phrase's start linear
	_, ok = search(s, first, func(at Span) bool {
		if budget < 0 {
			return false
		}
		found = at
		for word := range strings.SplitSeq(rest, " ") {
			next := strings.TrimLeft(s[found.End:], " \t\r\n")
			if len(next) == len(s)-found.End || !strings.HasPrefix(next, word) {
				budget -= len(s) - len(next) - at.Start + len(word)
				return false
			}
			found.End = len(s) - len(next) + len(word)
		}
		budget -= found.End - found.Start
		return accept(found)
	})
	return found, ok
}

func (v Value) findURL(p *Passage) (Span, bool) {
	host, tail := splitHost(v.Key)
	if tail == "/" {
		tail = ""
	}
	var found Span
	_, ok := search(p.lower(), host+lower(tail), func(at Span) bool {
		found = at
		scheme := ""
		if before, ok := strings.CutSuffix(p.lower()[:at.Start], "://"); ok {
			scheme = before[len(strings.TrimRight(before, "abcdefghijklmnopqrstuvwxyz0123456789+")):]
			found.Start -= len(scheme) + len("://")
		} else if !startsWhole(p.Text, at.Start) || strings.HasSuffix(before, "@") || tail == "" && isFileName(host) && v.scheme != "" {
			return false
		}
		if tail == "" && strings.HasPrefix(p.Text[at.End:], "/") {
			found.End++
		}
		return p.Text[at.End-len(tail):at.End] == tail && schemeServes(scheme, v.scheme) && endsLink(p.Text[found.End:])
	})
	if !ok && v.scheme != "" {
		return search(p.Text, v.Raw, func(at Span) bool { return endsLink(p.Text[at.End:]) })
	}
	return found, ok
}

// endsLink reports whether after can follow a whole link.
func endsLink(after string) bool {
	for i, r := range after {
		switch {
		case isBreak(r), r == '"', r == '<', r == '>', r == '|', r == '\'' && i == 0, strings.HasPrefix(after[i:], "]("):
			return true
		case r >= utf8.RuneSelf:
			return !isWordRune(r)
		case i > 8 || !strings.ContainsRune(trailing, r):
			return false
		}
	}
	return true
}

// isWordRune reports whether r continues a word. Japanese and Chinese
// characters do not, since nothing separates them from a value beside them.
func isWordRune(r rune) bool {
	if r < utf8.RuneSelf {
		return isAlnum(byte(r)) || r == '_'
	}
	return unicode.In(r, unicode.L, unicode.N, unicode.M, unicode.Cf) && r != '\ufeff' &&
		!unicode.In(r, unicode.Han, unicode.Hiragana) && !isKatakana(r)
}

func isKatakana(r rune) bool { return r == 'ー' || unicode.Is(unicode.Katakana, r) }

// standsWhole reports whether s[at] is not part of a longer word, address, path or number.
func standsWhole(s string, at Span) bool { return startsWhole(s, at.Start) && endsWhole(s, at.End) }

func startsWhole(s string, start int) bool {
	first, _ := utf8.DecodeRuneInString(s[start:])
	previous, size := utf8.DecodeLastRuneInString(s[:start])
	earlier, _ := utf8.DecodeLastRuneInString(s[:start-size])
	switch previous {
	case '@', '\'', '+': // a mention or a quotation, unless it joins two words
		return !isWordRune(earlier)
	case ',', ':':
		return !unicode.IsDigit(first) || !unicode.IsDigit(earlier)
	case '/':
		return earlier == '.' && first != '.' && first != '/' && (start == 2 || s[start-3] == ' ' || strings.ContainsRune("\"'`(\n", rune(s[start-3])))
	case '.', '-', '\\', '~', '%':
		return false
	}
	return !isWordRune(previous) && (!isKatakana(previous) || !isKatakana(first))
}

func endsWhole(s string, end int) bool {
	last, _ := utf8.DecodeLastRuneInString(s[:end])
	after := s[end:min(len(s), end+16)]
	if len(after) > 1 && (after[0] == ',' || after[0] == ':') && unicode.IsDigit(last) && isDigit(after[1]) {
		return false
	}
	rest := strings.TrimLeft(after, `.-/\@+`)
	joint := after[:len(after)-len(rest)]
	next, _ := utf8.DecodeRuneInString(rest)
	if strings.ContainsAny(joint, `/\`) && (next == '*' || unicode.IsLetter(next)) {
		return false
	}
	return !isWordRune(next) && (joint != "" || !isKatakana(last) || !isKatakana(next))
}

