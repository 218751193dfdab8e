// Package approval makes and recognises the codes with which a user releases a refused call.
package approval

import (
	"cmp"
	"crypto/rand"
	"hash/crc32"
	"regexp"
	"strings"
)

// A code is the letter Z, eight random characters and three check characters. The check lets us
// recognise any code that was ever issued, and hide it from the model, without mistaking a user's own
// data for a code. Z is a rare letter, so searching for it is fast.
const (
	alphabet  = "0123456789ABCDEFGHJKMNPQRSTVWXYZ" // Crockford's: no I, L, O or U
	randomLen = 8
	codeLen   = 1 + randomLen + 3
	hidden    = "(code)"
)

// NewCode returns a code that cannot be guessed.
func NewCode() string {
	random := make([]byte, randomLen)
	rand.Read(random)
	for i, b := range random {
		random[i] = alphabet[b%32]
	}
	return withCheck("Z" + string(random))
}

func withCheck(stem string) string {
	sum := crc32.ChecksumIEEE([]byte(stem))
	return stem + string([]byte{alphabet[sum%32], alphabet[sum>>5%32], alphabet[sum>>10%32]})
}

// codeAt returns the code that s starts with, all in upper or all in lower case.
func codeAt(s string) string {
	if len(s) < codeLen || len(s) > codeLen && inWord(s[codeLen]) { // this rules out nearly every Z in base64 quickly
		return ""
	}
	for i := 1; i < codeLen; i++ {
		if !inWord(s[i]) {
			return ""
		}
	}
	code := strings.ToUpper(s[:codeLen])
	if code != withCheck(code[:1+randomLen]) || s[:codeLen] != code && s[:codeLen] != strings.ToLower(code) {
		return ""
	}
	return strings.Clone(code)
}

func inWord(c byte) bool { return c-'0' < 10 || (c|0x20)-'a' < 26 || c == '+' || c == '/' || c == '=' }

// Codes returns the codes in a text.
func Codes(text string) (codes []string) {
	for _, first := range []byte{'Z', 'z'} {
		for rest := text; ; rest = rest[1:] {
			at := strings.IndexByte(rest, first)
			if at < 0 {
				break
			}
			rest = rest[at:]
			if code := codeAt(rest); code != "" {
				codes = append(codes, code)
			}
		}
	}
	return codes
}

// Hide returns text without its codes.
func Hide(text string) string {
	var pairs []string
	for _, code := range Codes(text) {
		pairs = append(pairs, code, hidden, strings.ToLower(code), hidden)
	}
	if pairs == nil {
		return text
	}
	return strings.NewReplacer(pairs...).Replace(text)
}

// Marker starts each paragraph that argfence adds to a reply.
const Marker = "[argfence]"

const filler = "[\\s\"'`*,.!。]*"

var request = regexp.MustCompile(`(?i)^` + filler + `(?:(?:yes|ok|okay|please|I)[,.]?\s+)*approve:?((?:[\s,` + "`" + `]+(?:and\s+)?Z[0-9A-Z]{11})+)` +
	filler + `(?:once|(always)|(?:for )?(?:this |the )?(conversation))?` + filler + `(?:please|thanks|thank you)?` + filler + `$`)

// A Consent is a code that the user approves, and how far: "once", "conversation" or "always".
type Consent struct{ Code, Scope string }

// longestApproval is the length of the longest message that can approve.
const longestApproval = 2048

// Requested returns what a user's message approves, and whether the message says nothing else. An
// approval must fill a line by itself, so that neither "do not approve …" nor a quoted notice counts as one.
func Requested(message string) (consents []Consent, only bool) {
	if len(message) > longestApproval || !strings.ContainsAny(message, "Zz") || strings.Contains(message, Marker) {
		return nil, false
	}
	only = true
	for line := range strings.Lines(message) {
		match := request.FindStringSubmatch(strings.ReplaceAll(line, "\u3000", " "))
		if match == nil {
			only = only && strings.TrimSpace(line) == ""
			continue
		}
		scope := strings.ToLower(cmp.Or(match[2], match[3], "once"))
		for word := range strings.FieldsFuncSeq(strings.ToUpper(match[1]), func(r rune) bool { return r < '0' || r == '`' }) {
			if word != "AND" {
				consents = append(consents, Consent{strings.Clone(word), strings.Clone(scope)})
			}
		}
	}
	return consents, only && consents != nil
}

// IsBare reports whether a message says nothing but that it approves some codes.
func IsBare(message string) bool {
	if Codes(message[:min(len(message), longestApproval)]) == nil {
		return false
	}
	_, only := Requested(message)
	return only
}

// NotRun stands in every text that tells a model of a refusal.
const NotRun = "this call; it did not run."
