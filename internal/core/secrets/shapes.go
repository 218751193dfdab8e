package secrets

import (
	"encoding/base64"
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/plumbing/byteset"
)

// A token is a credential that starts with one of a few prefixes.
type token struct {
	kind     string
	prefixes []string
	body     *byteset.Set
	min      int  // bytes after the prefix
	exact    bool // a longer body is something else
	weak     bool // the prefix also starts harmless names, so the body must look random
}

var (
	dotted = byteset.Of(alnums + "-_.")
	tokens = []token{
		{kind: "AWS access key", prefixes: []string{"AKIA", "ASIA"}, body: &upperDigit, min: 16, exact: true},
		{kind: "GitHub token", prefixes: []string{"ghp_", "gho_", "ghu_", "ghs_", "ghr_"}, body: &alnum, min: 30},
		{kind: "GitHub token", prefixes: []string{"github_pat_"}, body: &word, min: 50},
		{kind: "GitLab token", prefixes: []string{"glpat-", "glrt-", "gldt-"}, body: &word, min: 20},
		{kind: "Slack token", prefixes: []string{"xoxb-", "xoxp-", "xoxa-", "xoxr-", "xoxs-", "xapp-"}, body: &word, min: 24},
		{kind: "Slack webhook", prefixes: []string{"hooks.slack.com/services/"}, body: &base64Any, min: 40},
		{kind: "Stripe key", prefixes: []string{"sk_live_", "sk_test_", "rk_live_", "rk_test_", "whsec_"}, body: &alnum, min: 20},
		{kind: "Anthropic key", prefixes: []string{"sk-ant-"}, body: &word, min: 32},
		{kind: "OpenAI key", prefixes: []string{"sk-proj-", "sk-svcacct-", "sk-admin-"}, body: &word, min: 32},
		{kind: "OpenAI key", prefixes: []string{"sk-"}, body: &alnum, min: 32, weak: true},
		{kind: "Groq key", prefixes: []string{"gsk_"}, body: &alnum, min: 48},
		{kind: "Bedrock key", prefixes: []string{"ABSK"}, body: &base64Any, min: 100},
		{kind: "Google API key", prefixes: []string{"AIza"}, body: &word, min: 35, exact: true},
		{kind: "Google OAuth token", prefixes: []string{"ya29.", "GOCSPX-"}, body: &dotted, min: 28},
		{kind: "npm token", prefixes: []string{"npm_"}, body: &alnum, min: 36},
		{kind: "PyPI token", prefixes: []string{"pypi-AgE"}, body: &word, min: 50},
		{kind: "Hugging Face token", prefixes: []string{"hf_"}, body: &alnum, min: 34},
		{kind: "SendGrid key", prefixes: []string{"SG."}, body: &dotted, min: 60, weak: true},
		{kind: "age key", prefixes: []string{"AGE-SECRET-KEY-1"}, body: &upperDigit, min: 58},
	}
	// opens[a] has bit b%64 set if a prefix starts with the bytes a and b.
	opens = func() (o [256]uint64) {
		for _, t := range tokens {
			for _, p := range t.prefixes {
				o[p[0]] |= 1 << (p[1] % 64)
			}
		}
		return o
	}()

	// marks are the bytes at which findShapes tries a shape other than a token.
	marks     = byteset.Of(digits + "-.:=Bb")
	bareValue = byteset.Of(alnums + symbols)
	quoted    = byteset.Of(alnums + symbols + "&,;|()[]{}<>")
	userinfo  = byteset.Of(alnums + "!$%&*+-.:;=@^_~")
	filler    = byteset.Of(" \t\"'`\\")
	keyLine   = byteset.Of(alnums + "+/=")
	keyBreak  = byteset.Of(" \t\r\n>")

	labels       = []string{"password", "passwd", "pwd", "passphrase", "secret", "token", "apikey", "secretkey", "accesskey", "privatekey", "accountkey"}
	cursors      = []string{"page", "next", "sync", "continuation", "cursor", "csrf"}
	placeholders = []string{"xxxx", "***", "...", "${", "{{", "your", "redacted", "changeme"}
)

// maxProbe bounds the bytes read to judge a value, which keeps the search linear.
const maxProbe = 64

// findShapes finds secrets by their form. Decoded text may have stray bytes
// around a token, so there a token need not be a whole word.
func findShapes(text string, decoded bool) (found []Match) {
	starts := shapeStarts()
	for i := starts.next(text, 0); i+1 < len(text); i = starts.next(text, i+1) {
		c := text[i]
		prefixed := opens[c]>>(text[i+1]%64)&1 != 0
		if !prefixed && !marks[c] {
			continue
		}
		var m Match
		switch {
		case prefixed:
			m = tokenAt(text, i, decoded)
		case digit[c]:
			m = cardAt(text, i)
		case c == '-':
			m = privateKeyAt(text, i)
		case c == '.':
			m = jwtAt(text, i)
		case strings.HasPrefix(text[i:], "://"):
			m = urlPasswordAt(text, i+len("://"))
		case c == ':' || c == '=':
			m = assignmentAt(text, i)
		default:
			m = authorizationAt(text, i)
		}
		if m.Kind != "" {
			m.Plain = text[m.Start:m.End]
			found = append(found, m)
		}
		i = max(i, m.End-1) // a span without a kind is known to be harmless
	}
	return found
}

func span(start, end int, kind string) Match { return Match{Start: start, End: end, Kind: kind} }

// startsWord reports whether a word starts at i, also after an escape such as \n.
func startsWord(text string, i int) bool {
	return !alnum.At(text, i-1) || i >= 2 && text[i-2] == '\\'
}

func tokenAt(text string, i int, decoded bool) Match {
	if !decoded && !startsWord(text, i) {
		return Match{}
	}
	for _, t := range tokens {
		for _, p := range t.prefixes {
			from := i + len(p)
			to := from + t.min
			if to > len(text) || p[0] != text[i] || text[i:from] != p || t.body.End(text[:to], from) < to {
				continue
			}
			if isPlaceholder(text[from:to], "xxxxxxxx", "-your-") || t.weak && !looksRandom(text[from:to]) {
				continue
			}
			if !t.exact {
				return span(i, valueEnd(text, to, t.body), t.kind)
			}
			if decoded || !t.body.At(text, to) {
				return span(i, to, t.kind)
			}
		}
	}
	return Match{}
}

// valueEnd returns the end of the run of c at i, less a full stop.
func valueEnd(text string, i int, c *byteset.Set) int {
	return i + len(strings.TrimSuffix(text[i:c.End(text, i)], "."))
}

// jwtAt finds a JSON web token by the dot between its two JSON objects.
func jwtAt(text string, dot int) Match {
	if !strings.HasPrefix(text[dot:], ".eyJ") {
		return Match{}
	}
	start, end := word.Start(text, dot), word.End(text, dot+1)
	header := strings.Index(text[start:dot], "eyJ")
	if header < 0 || !strings.HasPrefix(text[end:], ".") {
		return Match{}
	}
	return span(start+header, word.End(text, end+1), "JWT")
}

// privateKeyAt finds a PEM block. Without an end line, the block stops after
// the last long line of base64 and the short one that may follow it.
func privateKeyAt(text string, start int) Match {
	const begin, dashes = "-----BEGIN ", "-----"
	if !strings.HasPrefix(text[start:], begin) {
		return Match{}
	}
	name, _, ok := strings.Cut(probe(text, start+len(begin)), dashes)
	if !ok || !strings.Contains(name, "PRIVATE KEY") {
		return Match{}
	}
	from := start + len(begin) + len(name) + len(dashes)
	body, _, _ := strings.Cut(text[from:], dashes)
	body, _, _ = strings.Cut(body, "\xff") // the barrier
	end, afterLong := 0, false
	for i := 0; i < len(body); i++ {
		j := keyLine.End(body, i)
		long := j-i >= 2*minLine
		if long || afterLong && j > i {
			end = j
		}
		afterLong = (long || afterLong && j == i) && (keyBreak.At(body, j) || strings.HasPrefix(body[j:], `\`))
		i = j
	}
	if footer := "-----END " + name + dashes; strings.HasPrefix(text[from+len(body):], footer) && (end > 0 || looksRandom(body)) {
		end = len(body) + len(footer)
	}
	if end == 0 {
		return Match{}
	}
	return span(start, from+end, "private key")
}

// urlPasswordAt finds the password in the authority that starts at i.
func urlPasswordAt(text string, i int) Match {
	authority := text[i:userinfo.End(text, i)]
	at := max(strings.LastIndexByte(authority, '@'), 0)
	user, password, _ := strings.Cut(authority[:at], ":")
	if len(password) < minKnown || password == user || password[0] == '$' || isPlaceholder(password, placeholders...) ||
		password == "pass" || slices.Contains(labels, strings.ToLower(password)) {
		return Match{}
	}
	return span(i+len(user)+1, i+at, "password")
}

// authorizationAt finds the value after "Bearer" or "Basic".
func authorizationAt(text string, i int) Match {
	scheme := text[i:min(i+len("Bearer "), len(text))]
	if strings.EqualFold(scheme, "Bearer ") {
		return randomAt(text, i+len(scheme), &bareValue, 16, "bearer token")
	}
	if len(scheme) < len("Basic ") || !strings.EqualFold(scheme[:len("Basic ")], "Basic ") {
		return Match{}
	}
	from := i + len("Basic ")
	end := keyLine.End(text, from)
	pair, err := base64.StdEncoding.DecodeString(text[from:end])
	if err != nil || len(pair) < minDisguised || readable(pair) < len(pair) || !slices.Contains(pair, ':') {
		return Match{}
	}
	return span(from, end, "password")
}

// assignmentAt finds a random value given to a name such as "api_key" by the sign at i.
func assignmentAt(text string, i int) Match {
	end := filler.Start(text, i)
	start := word.Start(text, end)
	var buf [maxProbe]byte
	name := string(skeleton(buf[:0], text[max(start, end-32):end], nil))
	if !endsInLabel(name) ||
		slices.ContainsFunc(cursors, func(c string) bool { return strings.Contains(name, c) }) ||
		name == "token" && start > 0 && (text[start-1] == '?' || text[start-1] == '&') { // an ordinary link
		return Match{}
	}
	from := i + 1
	if strings.HasPrefix(text[from:], "=") || strings.HasPrefix(text[from:], ">") {
		from++
	}
	from = filler.End(text, from)
	chars, kind := &bareValue, "credential"
	if text[from-1] == '"' || text[from-1] == '\'' {
		chars = &quoted
	}
	if strings.HasSuffix(name, "secretaccesskey") || strings.HasPrefix(name, "awssecret") {
		kind = "AWS secret key"
	}
	if m := tokenAt(text, from, false); m.Kind != "" {
		kind = m.Kind
	}
	return randomAt(text, from, chars, 8, kind)
}

// randomAt finds a random value of at least minLen bytes that starts at i.
func randomAt(text string, i int, c *byteset.Set, minLen int, kind string) Match {
	head := probe(text, i)
	head = head[:c.End(head, 0)]
	if len(head) < minLen || !looksRandom(head) || isPlaceholder(head, placeholders...) || strings.Contains(head, "://") ||
		endsInLabel(string(skeleton(nil, head, nil))) { // an identifier such as rsa2048PrivateKey
		return Match{}
	}
	return span(i, valueEnd(text, i, c), kind)
}

func endsInLabel(name string) bool {
	return slices.ContainsFunc(labels, func(l string) bool { return strings.HasSuffix(name, l) })
}

func probe(text string, i int) string { return text[i:min(i+maxProbe, len(text))] }

func isPlaceholder(value string, signs ...string) bool {
	value = strings.ToLower(value)
	return slices.ContainsFunc(signs, func(s string) bool { return strings.Contains(value, s) })
}

// looksRandom reports whether s switches between letters, digits and cases more
// often than words and identifiers do. A capital that starts a word is no switch.
func looksRandom(s string) bool {
	switches := 0
	for i := 1; i < len(s); i++ {
		a, b := s[i-1], s[i]
		if alnum[a] && alnum[b] && digit[a] != digit[b] ||
			lower[a] && upper[b] && (!lower.At(s, i+1) || !lower.At(s, i+2)) ||
			strings.IndexByte("!#$%&*+?@^~", b) >= 0 {
			switches++
		}
	}
	return switches >= 3 && switches*8 >= len(s)
}
