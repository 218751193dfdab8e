package secrets

import (
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/plumbing/byteset"
)

// A password has no shape of its own, so this file finds it by what introduces
// it: a name in an assignment, a header or a query, or a word in a sentence.

// A lead is a value that its surroundings present as a credential.
type lead struct {
	start, end int
	sure       bool // it is certain enough to be removed from a call, and not only masked in the record
	isInput    bool // it is fed to a command, which might run it
}

// A label is the kind of credential that a name, such as "password" or "token", introduces.
type label int

const (
	noLabel       label = iota
	vagueLabel          // the name is also used for harmless things, so the value must look random and is only masked
	keyLabel            // a machine made the value
	passwordLabel       // a person may have made the value
)

var (
	// These count at the end of any name, as in PGPASSWORD.
	passwordEndings = []string{"password", "passwd", "passphrase", "passcode", "passwort"}
	keyEndings      = []string{"secret", "token", "apikey", "api_key", "api-key", "authorization"}
	// These count only as a name's last word, since "bypass" and "monkey" end in them too.
	passwordWords = []string{"pass", "pw", "pwd", "pin"}
	vagueWords    = []string{"key", "auth", "cookie", "session", "sessionid", "sid", "sig", "signature", "credential", "credentials"}

	unquoted    = byteset.Of(alnums + symbols)
	assigning   = byteset.Of(":=>") // ">" ends an XML tag such as <password>
	blank       = byteset.Of(" \t")
	quote       = byteset.Of("\"'`")
	letter      = byteset.Of(uppers + lowers)
	envName     = byteset.Of(uppers + digits + "_")
	connectives = []string{"is", "was", "to", "now", "be", "ist", "es", "est"}
	schemes     = []string{"bearer", "basic", "token", "apikey", "bot", "key"}
	// notValues are types, constants and remarks that follow a label in code and prose.
	notValues = strings.Fields(`string str text int integer number bool boolean bytes any none null nil true false undefined
		required optional empty missing unset set not the a an in too also now still being wrong correct incorrect invalid valid
		expired weak strong stored used sent reset changed`)
)

// findLeads returns the values that a name, a sentence or a command's option presents as credentials.
func findLeads(text string) (found []lead) {
	marked := leadMarks()
	for at := marked.next(text, 0); at < len(text); at = marked.next(text, at+1) {
		if !word[text[at]] {
			continue
		}
		i, end := word.Start(text, at), word.End(text, at)
		var l lead
		if text[i] == '-' {
			l = optionAt(text, i, end)
		}
		if l.end == 0 {
			l = labelledAt(text, i, end)
		}
		if l.end == 0 && strings.HasPrefix(text[end:], "://") {
			l = userinfoAt(text, end+len("://"))
		}
		if l.end > 0 && (found == nil || l.start >= found[len(found)-1].end) {
			found = append(found, l)
		}
		at = end
	}
	return found
}

func labelOf(name string) label {
	ends := func(s string) bool {
		at := len(name) - len(s)
		return at >= 0 && name[at]|0x20 == s[0] && strings.EqualFold(name[at:], s)
	}
	endsInWord := func(s string) bool {
		at := len(name) - len(s)
		return ends(s) && (!letter.At(name, at-1) || lower[name[at-1]] && upper[name[at]])
	}
	switch {
	case slices.ContainsFunc(passwordEndings, ends), slices.ContainsFunc(passwordWords, endsInWord):
		return passwordLabel
	case slices.ContainsFunc(keyEndings, ends):
		return keyLabel
	case slices.ContainsFunc(vagueWords, endsInWord):
		return vagueLabel
	}
	return noLabel
}

// labelledAt finds the value that the name text[start:end] introduces.
func labelledAt(text string, start, end int) lead {
	name := text[start:end]
	kind := labelOf(name)
	if kind == noLabel || isPlaceholder(name, cursors...) {
		return lead{}
	}
	sign := filler.End(text, end)
	if !assigning.At(text, sign) {
		return afterWords(text, name, end, kind)
	}
	from := sign + 1
	if strings.HasPrefix(text[from:], "=") || strings.HasPrefix(text[from:], ">") {
		from++
	}
	glued := sign == end && text[sign] == '='
	if glued && blank.At(text, from) {
		return lead{} // to a shell, what follows an empty value is a command
	}
	l, value := valueAt(text, blank.End(text, from))
	if isOneOf(value, schemes) && blank.At(text, l.end) {
		l, value = valueAt(text, blank.End(text, l.end))
	} else if _, inner, ok := strings.Cut(value, "="); ok && strings.EqualFold(name, "cookie") {
		l.start = l.end - len(inner)
		value = inner
	}
	isSetting := glued && (envName.End(text, start) == end || name[0] == '-')
	isLiteral := quote.At(text, l.start-1)
	switch {
	case !mayBeGiven(text, l), kind == vagueLabel && !isRandomKey(value):
		return lead{}
	case !isLiteral && !isSetting && isCode(text, l):
		return lead{}
	case kind == passwordLabel:
		l.sure = mayBeCredential(value) && (isChosen(value) || isSetting && isUncommon(value))
	case kind == keyLabel:
		l.sure = mayBeCredential(value) && (strings.EqualFold(name, "authorization") && isRandomKey(value) ||
			isSetting && strings.HasSuffix(name, "SECRET") && isUncommon(value))
	}
	return l
}

// afterWords finds the value in "password X", "--token X" and "the password for the wiki is X".
func afterWords(text, name string, i int, kind label) lead {
	const mostWords = 6
	isOption := name[0] == '-'
	// "Pass" and "pin" are verbs too, and "pwd" is a command.
	isVerb := !isOption && name != "PIN" && isOneOf(name, passwordWords)
	expected, qualified := true, false
	for n := 0; n < mostWords && blank.At(text, i); n++ {
		l, value := valueAt(text, blank.End(text, i))
		i = l.end
		switch bare := strings.TrimSuffix(value, ":"); {
		case value == "", isOption && (n > 0 || value[0] == '-'):
			return lead{}
		case isOneOf(bare, connectives), qualified && bare != value:
			expected = true
		case n == 0 && (value == "for" || value == "of" || value == "on" || value == "has"):
			expected, qualified = false, true
		case !expected:
		case !mayBeGiven(text, l):
			return lead{}
		case kind == passwordLabel && !isVerb:
			l.sure = mayBeCredential(value) && (isChosen(value) || isOption && isUncommon(value))
			if l.sure || isOption || quote.At(text, l.start-1) || n > 0 && strings.ContainsAny(value, digits) {
				return l
			}
			return lead{}
		case isRandomKey(value), isOption && kind != vagueLabel:
			l.sure = isOption && kind == keyLabel && isRandomKey(value) && mayBeCredential(value)
			return l
		default:
			return lead{}
		}
	}
	return lead{}
}

// userinfoAt finds a key that stands in a link in the place of a user's name.
func userinfoAt(text string, i int) lead {
	end := word.End(text, i)
	rest := strings.TrimPrefix(text[end:], ":")
	if !strings.HasPrefix(rest, "@") || !isRandomKey(text[i:end]) {
		return lead{}
	}
	return lead{start: i, end: end}
}

// maxValue bounds the bytes of a value, which keeps the search linear.
const maxValue = 256

// valueAt reads the value at i. A bare one ends where a shell would end it, and
// a quoted one at its closing quote.
func valueAt(text string, i int) (lead, string) {
	if strings.HasPrefix(text[i:], `\`) && quote.At(text, i+1) {
		i++
	}
	near := text[:min(len(text), i+maxValue)]
	if quote.At(near, i) {
		if value, _, closed := strings.Cut(near[i+1:], near[i:i+1]); closed && !strings.ContainsAny(value, "\r\n") {
			value = strings.TrimSuffix(value, `\`)
			return lead{start: i + 1, end: i + 1 + len(value)}, value
		}
		i++
	}
	end := valueEnd(near, i, &unquoted)
	return lead{start: i, end: end}, text[i:end]
}

// mayBeCredential rules out what only refers to a credential, or stands in for one.
func mayBeCredential(value string) bool {
	return len(value) >= minKnown && !strings.ContainsAny(value[:1], "$%<[{/~.") && !isOneOf(value, notValues) &&
		!isPlaceholder(value, "***", "${", "$(", "{{", "`", "://", "redacted")
}

// mayBeGiven is [mayBeCredential] for the value at l, and also accepts one that only
// looks like a reference: between single quotes, "$" and "`" are ordinary characters.
// Another shell may still expand such a value, so it is masked but never sure.
func mayBeGiven(text string, l lead) bool {
	value := text[l.start:l.end]
	return mayBeCredential(value) || isSingleQuoted(text, l) && len(value) >= minKnown && strings.ContainsAny(value, "$`")
}

// isCode reports whether a bare value is an expression, such as a call or a field.
func isCode(text string, l lead) bool {
	value := text[l.start:l.end]
	return strings.HasPrefix(text[l.end:], "(") || strings.HasPrefix(text[l.end:], "[") ||
		dotted.End(value, 0) == len(value) && !looksRandom(value) && (strings.Contains(value, ".") || labelOf(value) != noLabel)
}

// isUncommon reports whether a value is more than a default, an example or the name of something.
func isUncommon(value string) bool {
	isConstant := strings.Contains(value, "_") && envName.End(value, 0) == len(value)
	return len(value) >= 8 && !strings.Contains(value, " ") && labelOf(strings.TrimRight(value, digits)) == noLabel &&
		!isPlaceholder(value, placeholders...) && !isPlaceholder(value, "example", "postgres", "test", "dummy", "change", "_here", "-here") &&
		(looksRandom(value) || !strings.Contains(value, ".") && !isConstant)
}

// isChosen reports whether a value reads as a password and as nothing else: it
// is random, a word with a number after it, or many words run together.
func isChosen(value string) bool {
	if !isUncommon(value) {
		return false
	}
	stem := strings.TrimRight(value, digits+"!#$%*?@")
	numbered := stem != "" && letter.End(stem, 0) == len(stem) && strings.ContainsAny(value, digits) && !isPlaceholder(stem, "sha", "crypt", "argon", "kdf", "base")
	return looksRandom(value) || numbered || len(value) >= 18 && lower.End(value, 0) == len(value)
}

func isRandomKey(value string) bool {
	return len(value) >= minShape && !strings.Contains(value, " ") && looksRandom(probe(value, 0)) && !isPlaceholder(value, placeholders...)
}

func isOneOf(s string, words []string) bool {
	return slices.ContainsFunc(words, func(w string) bool { return len(w) == len(s) && strings.EqualFold(w, s) })
}
