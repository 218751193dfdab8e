package secrets

import (
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/plumbing/byteset"
	"github.com/argfence/argfence/internal/plumbing/lazy"
)

// Mask returns text as a record may keep it: without the matches, and without
// values that may be credentials but are too doubtful to remove from a call.
func Mask(text string, matches []Match) string { return Redact(text, withDoubtful(text, matches)) }

// Across finds the possible credentials in texts that are read together, such as
// the words of a command. It returns the matches in each text, or nil if none has any.
func Across(texts []string, separator string) [][]Match {
	leads := maskedLeads(strings.Join(texts, separator))
	if leads == nil {
		return nil
	}
	found, start := make([][]Match, len(texts)), 0
	for i, text := range texts {
		for len(leads) > 0 && leads[0].end <= start {
			leads = leads[1:]
		}
		for _, l := range leads {
			if l.start >= start+len(text) {
				break
			}
			found[i] = append(found[i], lead{start: max(l.start-start, 0), end: min(l.end-start, len(text)), isInput: l.isInput}.match(text))
		}
		start += len(text) + len(separator)
	}
	return found
}

func withDoubtful(text string, matches []Match) []Match {
	leads := maskedLeads(text)
	if leads == nil {
		return matches
	}
	all := slices.Clone(matches)
	for _, l := range leads {
		all = append(all, l.match(text))
	}
	return merge(all, true)
}

// inputKind is the kind of a match that is fed to a command which reads a password.
const inputKind = "password input"

func (l lead) match(text string) Match {
	if l.isInput {
		return Match{l.start, l.end, inputKind, text[l.start:l.end]}
	}
	return Match{l.start, l.end, "credential", text[l.start:l.end]}
}

// Veil is [Mask] for a person who decides whether text may run. An attacker could
// dress a command up as a secret to hide it, so Veil hides only what cannot act:
// commands, paths and addresses stay readable, even inside a secret.
func Veil(text string, matches []Match) string {
	var hidden []Match
	for _, m := range withDoubtful(text, matches) {
		secret := text[m.Start:m.End]
		// A plain word could be a command if it stands alone, or if it is input: "sudo -S sh" may run its input.
		mayRun := m.Kind == inputKind || m.Start == 0 || !strings.ContainsAny(text[m.Start-1:m.Start], alnums+`=:"'>`)
		part, hasPart := passwordPart(text, m)
		switch {
		case m.Kind == "card number" && strings.Trim(secret, digits+" -+") == "":
			hidden = append(hidden, m)
		case isInert(secret) && (!mayRun || !isWord(secret)):
			hidden = append(hidden, m)
		case hasPart:
			hidden = append(hidden, part)
			hidden = appendNoise(hidden, text, Match{Start: part.End, End: m.End})
		default:
			hidden = appendNoise(hidden, text, m)
		}
	}
	return Redact(text, hidden)
}

// passwordPart returns what is safe to hide of "user:password" in a command's input, and
// of a password that holds a "$". The "$" and what follows it stay readable even between
// single quotes, because ssh or eval would hand them to a shell that expands them.
func passwordPart(text string, m Match) (Match, bool) {
	secret := text[m.Start:m.End]
	if user, password, ok := strings.Cut(secret, ":"); ok && m.Kind == inputKind && isInert(user) && isWord(user) {
		secret = password
	}
	start := m.End - len(secret)
	part, _, _ := strings.Cut(secret, "$")
	return Match{Start: start, End: start + len(part)}, isInert(part) && !isWord(part)
}

// VeilPassword is [Veil] for a text that is given as a password, which may be several words.
func VeilPassword(text string) string {
	mayAct := func(word string) bool { return !isInert(word) }
	if !slices.ContainsFunc(strings.Split(text, " "), mayAct) {
		return Redact(text, []Match{{End: len(text)}})
	}
	return Redact(text, appendNoise(nil, text, Match{End: len(text)}))
}

var (
	inertByte = byteset.Of(alnums + "!#%+-=^_@")
	noise     = byteset.Of(alnums + "+=_-")
	// address matches a mail address, a host's name or a numeric address.
	address = lazy.Regexp(`(?:[\w+=.-]+@)?(?:[\w-]+\.)+(?:[A-Za-z]{2,24}|xn--[\w-]+|\d{1,3})\b`)
)

// isInert reports whether s is one word, which holds no path, address or shell syntax.
func isInert(s string) bool { return s != "" && s[0] != '-' && inertByte.End(s, 0) == len(s) }

// isWord reports whether s could be the name of a command, a folder or a database.
func isWord(s string) bool {
	return len(s) < 16 && !strings.ContainsAny(s, digits) && !looksRandom(s)
}

// appendNoise appends the stretches of m that are random and no part of an address.
func appendNoise(hidden []Match, text string, m Match) []Match {
	secret := text[m.Start:m.End]
	addresses := address().FindAllStringIndex(secret, -1)
	for i := 0; i < len(secret); i++ {
		end := noise.End(secret, i)
		for len(addresses) > 0 && addresses[0][1] <= i {
			addresses = addresses[1:]
		}
		inAddress := len(addresses) > 0 && addresses[0][0] < end
		if !inAddress && looksRandom(secret[i:end]) {
			hidden = append(hidden, Match{Start: m.Start + i, End: m.Start + end})
		}
		i = end
	}
	return hidden
}
