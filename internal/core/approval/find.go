package approval

import (
	"strings"

	"github.com/argfence/argfence/internal/plumbing/byteset"
)

// Codes returns the codes in a text. A code is all in upper or all in lower case, and ends a word.
func Codes(text string) (codes []string) {
	for zs, at := newZFinder(text), 0; ; {
		at = zs.next(at)
		if at == len(text) {
			return codes
		}
		end := endOfWord(text, at)
		if end-at >= codeLen && isCode(text[end-codeLen:end]) {
			codes = append(codes, strings.Clone(strings.ToUpper(text[end-codeLen:end])))
		}
		at = end
	}
}

func isCode(s string) bool {
	if s[0] != 'Z' && s[0] != 'z' {
		return false
	}
	code := strings.ToUpper(s)
	return code == withCheck(code[:1+randomLen]) && (s == code || s == strings.ToLower(code))
}

// Hide returns text without its codes.
func Hide(text string) string { return Without(text, Codes(text)) }

// Without returns text without the given codes, even where they stand inside a word.
func Without(text string, codes []string) string {
	if len(codes) == 0 {
		return text
	}
	spellings := map[string]bool{}
	for _, code := range codes {
		spellings[code] = true
		spellings[strings.ToLower(code)] = true
	}
	var out strings.Builder
	out.Grow(len(text))
	zs, copied := newZFinder(text), 0
	for at := zs.next(0); at+codeLen <= len(text); at = zs.next(max(at+1, copied)) {
		if inWord[text[at+codeLen-1]] && spellings[text[at:at+codeLen]] {
			out.WriteString(text[copied:at])
			out.WriteString(hidden)
			copied = at + codeLen
		}
	}
	out.WriteString(text[copied:])
	return out.String()
}

// A zFinder finds each Z of either case in a text, by searches that pass over the text once for each case.
type zFinder struct {
	text         string
	upper, lower int // where the next of each is
}

func newZFinder(text string) *zFinder { return &zFinder{text, -1, -1} }

// next returns where the first Z from at on is, or the text's length. It cannot go back.
func (f *zFinder) next(at int) int {
	if f.upper < at {
		f.upper = indexFrom(f.text, at, 'Z')
	}
	if f.lower < at {
		f.lower = indexFrom(f.text, at, 'z')
	}
	return min(f.upper, f.lower)
}

func indexFrom(text string, at int, c byte) int {
	if n := strings.IndexByte(text[at:], c); n >= 0 {
		return at + n
	}
	return len(text)
}

// inWord has the characters of base64, so that an attached file is one word and its bytes are never taken for a code.
var inWord = byteset.Of("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/=")

func endOfWord(text string, at int) int {
	for ; at+4 <= len(text); at += 4 { // An image is megabytes long, so it pays to take several bytes a step.
		if b := text[at : at+4]; !inWord[b[0]] || !inWord[b[1]] || !inWord[b[2]] || !inWord[b[3]] {
			break
		}
	}
	return inWord.End(text, at)
}
