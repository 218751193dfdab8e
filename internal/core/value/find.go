package value

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/argfence/argfence/internal/core/dates"
	"github.com/argfence/argfence/internal/plumbing/byteset"
)

func (w window) find(v Value) (Span, bool) {
	whole := func(at Span) bool { return standsWhole(w.Text, at) }
	if v.Kind == URL && min(len(v.Key)-len("/"), len(v.Raw)) > len(w.Text) {
		return Span{}, false
	}
	switch v.Kind {
	case Address:
		return w.search(w.lower(), v.Key, whole)
	case Fragment:
		return w.search(w.lower(), v.Key, func(Span) bool { return true })
	case URL:
		return w.findURL(v)
	case Number:
		return findNumber(w.Text, v.Key)
	case Date:
		start, end, ok := dates.Written(w.Text, v.stamp(), w.Now)
		return Span{start, end}, ok
	case Path:
		at, ok := w.search(w.Text, v.Key, whole)
		if v.Raw == v.Key {
			return at, ok
		}
		return w.orEarlier(at, ok, func(w window) (Span, bool) { return w.search(w.Text, v.Raw, whole) })
	}
	if len(v.Key) > len(w.Text) {
		return Span{}, false
	}
	// People write a channel's name with or without its "#", so search without it.
	if name := strings.TrimPrefix(v.Key, "#"); isWords(name) {
		return w.findWords(w.lower(), lower(name), whole)
	}
	return w.findWords(w.Text, v.Key, whole)
}

// Part returns a value that is found wherever s stands, in any letter case, even inside a word.
func Part(s string) Value { return Value{Kind: Fragment, Raw: s, Key: lower(s)} }

// Mentions returns the values to search for to learn whether a text mentions v in any form, even
// inside a longer word. It errs towards a match, so use it only where a match is the safe answer.
func (v Value) Mentions() []Value {
	const distinctive = 6 // a shorter value stands inside other words by chance
	switch key := strings.TrimSuffix(v.Key, "/"); {
	case len(key) < distinctive:
		return []Value{v}
	case v.Kind == Address, v.Kind == URL && strings.Contains(v.Raw, key):
		return []Value{Part(key)} // Wherever these stand whole, so does their key.
	default:
		return []Value{Part(key), v}
	}
}

// findWords is like search, but lets any white space stand for a space in the phrase, because the text may be wrapped.
func (w window) findWords(text, phrase string, accept func(Span) bool) (Span, bool) {
	found, ok := w.search(text, phrase, accept)
	return w.orEarlier(found, ok, func(w window) (Span, bool) { return w.findWrapped(text, phrase, accept) })
}

func (w window) findWrapped(text, phrase string, accept func(Span) bool) (found Span, ok bool) {
	first, rest, several := strings.Cut(phrase, " ")
	if !several || !strings.Contains(text[w.Start:w.End], rest[strings.LastIndexByte(rest, ' ')+1:]) {
		return Span{}, false
	}
	_, ok = w.search(text, first, func(at Span) bool {
		found = at
		for word := range strings.SplitSeq(rest, " ") {
			gap := blanksAt(text, found.End)
			if gap == 0 || !w.Spend(gap*8+len(word)) || !strings.HasPrefix(text[found.End+gap:], word) {
				return false
			}
			found.End += gap + len(word)
		}
		return accept(found)
	})
	return found, ok
}

func isBlank(c byte) bool { return c == ' ' || c == '\n' || c == '\t' || c == '\r' }

// blanksAt counts the bytes of white space from an offset on.
func blanksAt(text string, at int) (n int) {
	for at+n < len(text) && isBlank(text[at+n]) {
		n++
	}
	return n
}

var inScheme = byteset.Of("abcdefghijklmnopqrstuvwxyz0123456789+")

func (w window) findURL(v Value) (Span, bool) {
	host, tail := splitHost(v.Key)
	key := v.Key
	if tail == "/" {
		key, tail = host, ""
	}
	var found Span
	mayStandAsWritten := !strings.Contains(v.Raw, key) // Otherwise it stands only where its key was passed over.
	_, ok := w.search(w.lower(), lower(key), func(at Span) (isLink bool) {
		found, isLink = w.linkAround(at, host, tail, v.scheme)
		mayStandAsWritten = mayStandAsWritten || !isLink
		return isLink
	})
	if v.scheme == "" || !mayStandAsWritten {
		return found, ok
	}
	return w.orEarlier(found, ok, func(w window) (Span, bool) {
		return w.search(w.Text, v.Raw, func(at Span) bool { return endsLink(w.Text[at.End:]) })
	})
}

// linkAround returns the whole link whose host and tail stand at a span in some letter case.
// It reports false unless that is the same link, and may be used with a scheme.
func (w window) linkAround(at Span, host, tail, usedScheme string) (Span, bool) {
	found, scheme := at, ""
	if before, ok := strings.CutSuffix(w.lower()[:at.Start], "://"); ok {
		scheme = before[inScheme.Start(before, len(before)):]
		found.Start -= len(scheme) + len("://")
		w.Spend(len(scheme) * 8)
	} else if !startsWhole(w.Text, at.Start) || strings.HasSuffix(before, "@") || tail == "" && isFileName(host) && usedScheme != "" {
		return found, false
	}
	if tail == "" && strings.HasPrefix(w.Text[at.End:], "/") {
		found.End++
	}
	return found, w.Text[at.End-len(tail):at.End] == tail && schemeServes(scheme, usedScheme) && endsLink(w.Text[found.End:])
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
	if '一' <= r && r <= '龥' || 'ぁ' <= r && r <= 'ゖ' || 'ァ' <= r && r <= 'ヺ' { // the common ranges, which saves a look-up in the Unicode tables
		return false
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
	case '@', '\'', '+': // these may open a mention or a quotation, but after a letter they continue a word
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
