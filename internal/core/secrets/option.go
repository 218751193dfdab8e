package secrets

import (
	"slices"
	"strings"
)

// passwordOptions lists, for each short option, words that start the commands in
// which it takes a password. Elsewhere it may take a port, a folder or nothing.
var passwordOptions = map[byte][]string{
	'p': {"sshpass", "mongo", "login", "cqlsh"},
	'P': {"sqlcmd", "bcp", "zip", "unzip", "ipmitool", "mosquitto"}, //nolint:misspell // the name of a program
	'a': {"redis-cli", "valkey-cli"},
	'w': {"ldap"},
	'k': {"openssl"},
}

var (
	// gluedOnly are the commands whose -p takes a password only without a space before it.
	gluedOnly = []string{"mysql", "mariadb", "7z", "rar", "unrar"}
	// pairOptions take a user's name and a password as one value.
	pairOptions = []string{"-u", "-U", "-a", "--user", "--proxy-user", "--auth"}
)

// optionAt finds the credential given to the command-line option text[start:end].
// An option whose name is a label, such as --password, is left to [labelledAt].
func optionAt(text string, start, end int) lead {
	if end-start < 2 || start > 0 && !space[text[start-1]] && !quote[text[start-1]] {
		return lead{}
	}
	name := text[start:end]
	if name[1] != '-' {
		name = name[:2]
	}
	if cluster := text[start:end]; len(cluster) <= len("-fsSLu") && name != "-p" && name != "--" && strings.HasSuffix(cluster, "u") {
		name, start = "-u", end-2 // as in curl -su
	}
	from := start + len(name)
	if len(name) > 2 && strings.HasPrefix(text[from:], "=") {
		from++
	}
	glued := !blank.At(text, from)
	l, value := valueAt(text, blank.End(text, from))
	if at := strings.IndexAny(value, ":%"); at >= 0 && slices.Contains(pairOptions, name) {
		user, password := value[:at], value[at+1:]
		// Other commands take a user and a group in this form.
		isGroup := password == user || digit.End(password, 0) == len(password) && !follows(text, start, "curl")
		isLiteral := isSingleQuoted(text, l) && strings.ContainsAny(password, "$`")
		if !mayBeCredential(password) && !isLiteral || isGroup {
			return lead{}
		}
		sure := mayBeCredential(password) && (isChosen(password) || isUncommon(password) && follows(text, start, "curl"))
		return lead{start: l.start + at + 1, end: l.end, sure: sure}
	}
	if len(name) > 2 || !mayBeGiven(text, l) || value[0] == '-' {
		return lead{}
	}
	if follows(text, start, passwordOptions[name[1]]...) || glued && name == "-p" && follows(text, start, gluedOnly...) {
		l.sure = mayBeCredential(value) && isUncommon(value) && strings.Trim(value, digits+":") != "" // not a port
		return l
	}
	// In a command that is not listed, only a value that no option or port resembles counts.
	if name == "-p" && len(value) >= minDisguised && !strings.ContainsAny(value, "/:") && digit.End(value, 0) < len(value) &&
		(isChosen(value) || glued && strings.ToLower(value) != value) {
		return l
	}
	return lead{}
}

// follows reports whether an earlier word of the command that reaches i starts with one of the names.
func follows(text string, i int, names ...string) bool {
	for at := i - 1; len(names) > 0 && at >= max(0, i-maxValue); at-- {
		if c := text[at]; c == ';' || c == '|' || c == '\n' && !strings.HasSuffix(text[:at], `\`) || strings.HasPrefix(text[at:], "&&") {
			return false
		}
		if !word.At(text, at-1) && slices.ContainsFunc(names, func(name string) bool { return strings.HasPrefix(text[at:], name) }) {
			return true
		}
	}
	return false
}
