// Package terms decides whether a text carries a value, in any usual spelling.
//
// A text's terms are its words, mail addresses, hosts and grouped numbers. An index, or a record
// that cannot keep a whole text, keeps only their hashes. Records hold those hashes, so what a
// text's terms are, and how they are hashed, is part of the store's format.
package terms

import (
	"html"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Hash returns the 48 bits that stand for a term: FNV-1a, mixed so that every bit is usable.
func Hash(term string) uint64 {
	h := uint64(14695981039346656037)
	for i := range len(term) {
		h = (h ^ uint64(term[i])) * 1099511628211
	}
	return (h ^ h>>32) * 0x9e3779b97f4a7c15 >> 16
}

// Each calls visit with each term of a text. Terms may repeat.
func Each(text string, visit func(term string)) {
	for _, reading := range readings(text) {
		words := split(reading)
		for _, w := range words {
			visit(w.in(reading))
		}
		eachName(reading, words, visit)
		eachNumber(reading, words, visit)
	}
}

// readings returns a text in lower case and, if it has escapes, also without them.
func readings(text string) []string {
	plain := folded(text)
	if !strings.Contains(text, "%") && !strings.Contains(text, "&") && !strings.Contains(text, `\`) {
		return []string{plain}
	}
	decoded := folded(unescape(html.UnescapeString(text)))
	if decoded == plain {
		return []string{plain}
	}
	return []string{plain, decoded}
}

// folded applies fold to a text. Most of most texts is ASCII, which needs no decoding.
func folded(text string) string {
	out := make([]byte, 0, len(text))
	for at := 0; at < len(text); {
		if c := text[at]; c < utf8.RuneSelf {
			out = append(out, asciiLower[c])
			at++
			continue
		}
		r, size := utf8.DecodeRuneInString(text[at:])
		if isUsualCJK(r) {
			out = append(out, text[at:at+size]...)
		} else if r := fold(r); r >= 0 {
			out = utf8.AppendRune(out, r)
		}
		at += size
	}
	return string(out)
}

var asciiLower, inASCIIWord = func() (lower [utf8.RuneSelf]byte, inWord [256]bool) {
	for c := range byte(utf8.RuneSelf) {
		lower[c] = byte(fold(rune(c)))
		inWord[c] = 'a' <= c && c <= 'z' || isDigit(c)
	}
	return lower, inWord
}()

// isUsualCJK reports whether r is one of the usual Han, kana or Hangul letters. Each has
// no case and is a word by itself, so Unicode's tables need not be searched for it.
func isUsualCJK(r rune) bool {
	return '一' <= r && r <= '鿿' || 'ぁ' <= r && r <= 'ゖ' || 'ァ' <= r && r <= 'ヺ' || '가' <= r && r <= '힣'
}

// fold drops letter case, full width and invisible characters.
func fold(r rune) rune {
	switch {
	case r < utf8.RuneSelf:
		return unicode.ToLower(r)
	case unicode.Is(unicode.Cf, r):
		return -1
	case '！' <= r && r <= '～':
		r -= '！' - '!'
	}
	return unicode.ToLower(unicode.ToUpper(r))
}

// unescape decodes %40 and \u0040, and turns \n, \r and \t into spaces.
func unescape(text string) string {
	out := make([]byte, 0, len(text))
	for text != "" {
		if c := text[0]; c != '%' && c != '\\' {
			out, text = append(out, c), text[1:]
		} else if b, ok := hexAfter(text, "%", 2); ok {
			out, text = append(out, byte(b)), text[3:]
		} else if r, ok := hexAfter(text, `\u`, 4); ok {
			out, text = utf8.AppendRune(out, r), text[6:]
		} else if len(text) > 1 && text[0] == '\\' && strings.ContainsAny(text[1:2], "nrt") {
			out, text = append(out, ' '), text[2:]
		} else {
			out, text = append(out, text[0]), text[1:]
		}
	}
	return string(out)
}

func hexAfter(text, prefix string, digits int) (rune, bool) {
	if len(text) < len(prefix)+digits || !strings.HasPrefix(text, prefix) {
		return 0, false
	}
	n, err := strconv.ParseUint(text[len(prefix):][:digits], 16, 16)
	return rune(n), err == nil
}

// A word is a run of letters and digits, or one character of a script that has no spaces.
type word struct{ start, end int }

func (w word) in(text string) string { return text[w.start:w.end] }

func split(text string) []word {
	words := make([]word, 0, len(text)/5+1)
	inWord := false
	for at, end := 0, 0; at < len(text); at = end {
		end = at + 1
		isLetter, standsAlone := inASCIIWord[text[at]], false
		if isLetter {
			for end < len(text) && inASCIIWord[text[end]] {
				end++
			}
		} else if text[at] >= utf8.RuneSelf {
			r, size := utf8.DecodeRuneInString(text[at:])
			end = at + size
			isLetter, standsAlone = classOf(r)
		}
		switch {
		case isLetter && inWord && !standsAlone:
			words[len(words)-1].end = end
		case isLetter:
			words = append(words, word{at, end})
		}
		inWord = isLetter && !standsAlone
	}
	return words
}

// classOf tells how a character beyond ASCII counts in words.
func classOf(r rune) (isLetter, standsAlone bool) {
	if isUsualCJK(r) {
		return true, true
	}
	return unicode.In(r, unicode.L, unicode.N, unicode.M), unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai)
}

// gap returns what stands between word i and the one before it.
func gap(text string, words []word, i int) string { return text[words[i-1].end:words[i].start] }

// longestName is the most bytes of a host or an address. It bounds the work on a text that is one endless name.
const longestName = 320

// eachName visits each host with the domains above it, and each address with and without its +tag.
func eachName(text string, words []word, visit func(string)) {
	for first, last := 0, 0; first < len(words); first = last + 1 {
		last = first
		for last+1 < len(words) && joinsHost(gap(text, words, last+1), text[words[last+1].start:]) {
			last++
		}
		host := text[max(words[first].start, words[last].end-longestName):words[last].end]
		for domain := host; last > first && strings.Contains(domain, "."); _, domain, _ = strings.Cut(domain, ".") {
			visit(domain)
		}
		if first == 0 || !isAt(gap(text, words, first)) {
			continue
		}
		from := first - 1
		for from > 0 && words[first].start-words[from].start < longestName && joinsMailbox(gap(text, words, from)) {
			from--
		}
		mailbox := text[words[from].start:words[first-1].end]
		visit(mailbox + "@" + host)
		if untagged, _, ok := strings.Cut(mailbox, "+"); ok {
			visit(untagged + "@" + host)
		}
	}
}

// joinsHost reports whether a gap is inside a host's name, which punycode's "xn--" is too.
func joinsHost(gap, rest string) bool {
	if gap == "--" {
		label := rest[:min(len(rest), 64)]
		return strings.HasPrefix(strings.TrimLeft(label, "abcdefghijklmnopqrstuvwxyz0123456789-"), ".")
	}
	return gap == "." || gap == "-"
}

func isAt(gap string) bool {
	return strings.HasSuffix(gap, "@") && strings.TrimLeft(gap, `"_-+`) == "@"
}

func joinsMailbox(gap string) bool {
	return gap == "." || gap == "'" || gap != "" && len(gap) <= 2 && strings.Trim(gap, "_-+") == ""
}

// eachNumber visits each number that is written in groups, such as a telephone's or an account's, as one word.
func eachNumber(text string, words []word, visit func(string)) {
	const shortest = 7
	for first, last := 0, 0; first < len(words); first = last + 1 {
		last = first
		if !hasDigit(words[first].in(text)) {
			continue
		}
		number := words[first].in(text)
		for last+1 < len(words) && len(number) < 40 && joinsNumber(gap(text, words, last+1)) {
			group := words[last+1].in(text)
			isBankCode := len(number) == 4 && number[0] >= 'a' && len(group) == 4 // as in GB29 NWBK
			if !hasDigit(group) && !isBankCode {
				break
			}
			number += group
			last++
			if len(number) >= shortest {
				visit(number) // The next group may be another number.
			}
		}
	}
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func hasDigit(s string) bool {
	for i := range len(s) {
		if isDigit(s[i]) {
			return true
		}
	}
	return false
}

func joinsNumber(gap string) bool { return len(gap) <= 2 && strings.Trim(gap, " -().\u00a0") == "" }
