// Package approval makes and recognises the codes with which a user releases a refused call.
package approval

import (
	"cmp"
	"crypto/rand"
	"hash/crc32"
	"strings"

	"github.com/argfence/argfence/internal/plumbing/lazy"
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

// Marker starts each paragraph that argfence adds to a reply.
const Marker = "[argfence]"

const filler = "[\\s\"'`*,.!。]*"

var request = lazy.Regexp(`(?i)^` + filler + `(?:(?:yes|ok|okay|please|I)[,.]?\s+)*approve:?((?:[\s,` + "`" + `]+(?:and\s+)?Z[0-9A-Z]{11})+)` +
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
		match := request().FindStringSubmatch(strings.ReplaceAll(line, "\u3000", " "))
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
