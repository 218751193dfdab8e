package value

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/publicsuffix"

	"github.com/argfence/argfence/internal/plumbing/lazy"
)

// OtherSpellings returns a web link with its closing slash, its "www." or both put in or left out.
// There are three at most, so the choice among them can say next to nothing.
func (v Value) OtherSpellings() (others []Value) {
	if v.Kind != URL || !schemeServes("", v.scheme) {
		return nil
	}
	host, tail := splitHost(v.Key)
	hosts, tails := []string{host}, []string{tail}
	if other := otherHostSpelling(host); other != "" {
		hosts = append(hosts, other)
	}
	if tail != "/" && !strings.ContainsAny(tail, "?#") && !strings.HasSuffix(tail, "//") {
		tails = append(tails, toggleSlash(tail))
	}
	for _, h := range hosts {
		for _, t := range tails {
			others = append(others, Link(strings.TrimPrefix(v.scheme+"://", "://")+h+t))
		}
	}
	return others[1:]
}

func toggleSlash(path string) string {
	if bare, ok := strings.CutSuffix(path, "/"); ok {
		return bare
	}
	return path + "/"
}

// otherHostSpelling returns a registered domain with or without "www.", or nothing. Under any other
// name, such as a suffix that many owners share, "www" could belong to someone else.
func otherHostSpelling(host string) string {
	bare, hasWWW := strings.CutPrefix(host, "www.")
	registered, err := publicsuffix.EffectiveTLDPlusOne(bare)
	switch {
	case err != nil || registered != bare || !isDomain(bare) || isFileName(bare):
		return ""
	case hasWWW:
		return bare
	}
	return "www." + bare
}

var (
	emphasis = lazy.Regexp(`(^|[\s(])_{1,3}([^\s_][^\n]*?[@./][^\n]*?[^\s_])_{1,3}([.,;:!?)]*(?:\s|$))`)
	// runOn matches a link or an address, and the word that opens the next sentence with no space before it.
	// No top-level domain is among these words, so a host is never cut short.
	runOn = lazy.Regexp(`((?:://|@|www\.)[^\s?#]*[\w/])([.,!](?:Then|And|Also|After|Please|Thanks|Tell|Send|What|The|This)|,(?:then|and|please))([,.!]?(?:\s|$))`)
)

// Plain returns typed text without what only dresses its values: wide characters, Markdown's
// underscores, and the lack of a space before a particle or the next sentence.
func Plain(text string) string {
	if strings.ContainsFunc(text, mayChange) {
		text = partScripts(strings.Map(plainRune, text))
	}
	if strings.Contains(text, "_") && (text[0] == '_' || containsAny(text, " _", "\n_", "(_")) {
		text = emphasis().ReplaceAllString(text, "$1*$2*$3")
	}
	if mayRunOn(text) {
		text = runOn().ReplaceAllString(text, "$1 $2$3")
	}
	return text
}

// mayChange reports whether [Plain] may replace r or put a dot beside it. Most texts have no such
// character. An invalid byte counts, because [strings.Map] replaces it.
func mayChange(r rune) bool {
	return r >= utf8.RuneSelf && (plainRune(r) != r || joinsWords(r) || r == utf8.RuneError)
}

// mayRunOn is a quick test that spares most texts the search for runOn.
func mayRunOn(text string) bool {
	for i := 1; i < len(text); i++ {
		if before := text[i-1]; before == ',' && isLetter(text[i]) || (before == '.' || before == '!') && text[i]-'A' < 26 {
			return true
		}
	}
	return false
}

// plainRune returns the ASCII form of a wide letter, digit or sign, and of a typesetter's space or hyphen.
func plainRune(r rune) rune {
	switch {
	case '！' <= r && r <= '～' && (unicode.In(r, unicode.L, unicode.N) || strings.ContainsRune("＠．－＿＋／：＃＄（）", r)):
		return r - ('！' - '!')
	case r == '\u00a0', r == '\u202f', r == '\u2009':
		return ' '
	case '\u2010' <= r && r <= '\u2013', r == '−':
		return '-'
	}
	return r
}

// partScripts puts a dot between an ASCII letter or digit and a script that joins its words to one.
// A space would not do: it would end a link, and free a value from the link's query.
func partScripts(text string) string {
	isASCII := func(r rune) bool { return r < utf8.RuneSelf && isAlnum(byte(r)) }
	var out strings.Builder
	var previous rune
	copied := 0
	for at, r := range text {
		if isASCII(previous) && joinsWords(r) || (isASCII(r) || r == '+') && joinsWords(previous) {
			out.WriteString(text[copied:at])
			out.WriteRune('・')
			copied = at
		}
		previous = r
	}
	return out.String() + text[copied:]
}

// joinsWords reports whether r is of a script that puts no space between a word of its own and an ASCII one.
func joinsWords(r rune) bool {
	const first = '\u0e00' // Thai begins here, and the other scripts follow.
	return r >= first && unicode.In(r, unicode.Hangul, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar, unicode.Tibetan)
}

// Inside returns a path with a closing slash, which the pattern for a folder's files matches.
func (v Value) Inside() Value { return Value{Kind: Path, Raw: v.Raw + "/", Key: v.Key + "/"} }
