package secrets

import (
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/plumbing/byteset"
)

// Some commands read a password from their input, so no name or option stands
// beside it. This file finds the text that a shell line feeds to such a command.

var (
	// inputReaders are parts of the names of commands and options that read a
	// credential from their input: "passw" covers chpasswd and --password-stdin.
	inputReaders = []string{"passw", "passphrase", "sshpass", "kinit", "cryptsetup", "with-token", "token-stdin", "pass-stdin", "passin", "login"}
	// inputOptions lists commands that read a credential only with a certain word after them.
	inputOptions = map[string][]string{
		"sudo": {"--stdin"}, "docker": {"secret"}, "podman": {"secret"}, "gh": {"secret"}, "wrangler": {"secret"},
		"pass": {"insert"}, "secret-tool": {"store"}, "openssl": {"stdin"}, "openconnect": {"--cookie-on-stdin"},
	}
	// textTools take file names and patterns, so "passwd" among their arguments asks for no password.
	textTools = []string{"grep", "egrep", "rg", "tee", "cat", "sed", "awk", "echo", "xargs", "mail"}

	commandEnd = byteset.Of("|;&\n)")
	wordEnd    = byteset.Of(" \t\r|;&\n)<>")
)

// maskedLeads returns all that a record must hide: the values that [findLeads]
// returns, and the input of commands that read a password.
func maskedLeads(text string) []lead {
	var fed []lead
	if strings.Contains(text, "|") {
		for _, printer := range []string{"echo", "printf", "yes"} {
			fed = appendEach(fed, text, printer, appendPiped)
		}
	}
	fed = appendEach(fed, text, "<<", appendRedirected)
	if fed == nil {
		return findLeads(text)
	}
	return joinLeads(findLeads(text), fed)
}

// appendEach calls read with the offsets of each occurrence of mark; read also returns how
// far it looked. A command may quote another, so marks within that stretch are read
// too, but only a few, or a text made of marks would be read many times over.
func appendEach(found []lead, text, mark string, read func(found []lead, text string, start, end int) ([]lead, int)) []lead {
	const mostNested = 3
	end, seen, nested := 0, 0, 0
	for {
		n := strings.Index(text[end:], mark)
		if n < 0 {
			return found
		}
		start := end + n
		end = start + len(mark)
		nested++
		if start >= seen {
			nested = 0
		}
		if nested <= mostNested {
			var reached int
			found, reached = read(found, text[:min(len(text), end+maxCommand)], start, end)
			seen = max(seen, reached)
		}
	}
}

// maxCommand bounds the bytes read around one pipe or redirection, which keeps the search linear.
const maxCommand = 2 * maxValue

// appendPiped appends the arguments of the printing command named by text[start:i],
// if a later command of its pipeline reads a password.
func appendPiped(found []lead, text string, start, i int) ([]lead, int) {
	if !startsWord(text, start) || !blank.At(text, i) || !strings.Contains(text[i:], "|") {
		return found, i
	}
	args, end := shellWords(text, i)
	reads, reached := pipesToReader(text, end)
	if !reads {
		return found, reached
	}
	for _, arg := range args {
		if !isOneOf(text[arg.start:arg.end], []string{"-n", "-e", "-ne", "-en", "--"}) {
			found = appendInput(found, text, arg)
		}
	}
	return found, reached
}

// appendRedirected appends the here-string or here-document whose "<<" is at i,
// if its command or a later one of the pipeline reads a password.
func appendRedirected(found []lead, text string, i, _ int) ([]lead, int) {
	after, end := shellWords(text, i)
	if len(after) == 0 {
		return found, end
	}
	start := i
	for start > max(0, i-maxValue) && !commandEnd[text[start-1]] {
		start--
	}
	reads, reached := pipesToReader(text, end)
	if !reads && !readsPassword(text[start:end]) {
		return found, reached
	}
	if strings.HasPrefix(text[i:], "<<<") {
		return appendInput(found, text, after[0]), reached
	}
	delimiter := strings.Trim(text[after[0].start:after[0].end], `-'"\`)
	_, body, _ := strings.Cut(text[end:], "\n")
	at := len(text) - len(body)
	for line := range strings.Lines(body) {
		content := strings.TrimSpace(line)
		if content == delimiter {
			break
		}
		from := at + strings.Index(line, content)
		found = appendInput(found, text, lead{start: from, end: from + len(content)})
		at += len(line)
	}
	return found, at
}

// appendInput appends a word or line of input, without its quotes, unless it is
// only a variable or a format. The lead is never sure: removing it would change
// what the command does, and the text may be a user's name as well as a password.
func appendInput(found []lead, text string, l lead) []lead {
	if strings.HasPrefix(text[l.start:l.end], "$'") {
		l.start++
	}
	if l.end-l.start >= 2 && quote[text[l.start]] && text[l.end-1] == text[l.start] {
		l.start++
		l.end--
	}
	value := text[l.start:l.end]
	isFormat := strings.Trim(formats.Replace(value), ": ") == ""
	if isFormat || !isSingleQuoted(text, l) && isExpansion(value) || value == Redacted {
		return found
	}
	l.isInput = true
	return append(found, l)
}

var formats = strings.NewReplacer("%s", "", "%b", "", `\n`, "")

// isExpansion reports whether s is nothing but one shell variable.
func isExpansion(s string) bool {
	name, ok := strings.CutPrefix(s, "$")
	name = strings.Trim(name, "{}")
	return ok && word.End(name, 0) == len(name)
}

// pipesToReader reports whether a pipeline continues at i, and one of its remaining commands reads a password.
// It also returns the end of the last command that it read.
func pipesToReader(text string, i int) (bool, int) {
	for strings.HasPrefix(text[i:], "|") && !strings.HasPrefix(text[i:], "||") {
		start := space.End(text, i+1)
		_, i = shellWords(text, start)
		if readsPassword(text[start:i]) {
			return true, i
		}
	}
	return false, i
}

// readsPassword reports whether a command takes a credential from its input.
// It looks at every word, since sudo, ssh or docker exec may come before the program.
func readsPassword(command string) bool {
	var wanted []string
	inSudo := false
	for w := range strings.FieldsSeq(command) {
		w = strings.Trim(w, "\"'`(")
		name := w[strings.LastIndexByte(w, '/')+1:]
		isShortOption := len(w) > 1 && w[0] == '-' && w[1] != '-'
		switch {
		case inSudo && isShortOption && strings.Contains(w, "S"), slices.Contains(wanted, w):
			return true
		case slices.Contains(textTools, name):
			return false
		case name == "su", isPlaceholder(name, inputReaders...):
			return true
		}
		inSudo = inSudo || name == "sudo"
		wanted = append(wanted, inputOptions[name]...)
	}
	return false
}

// shellWords returns the words from i to the end of their command, with their quotes, and that end.
func shellWords(text string, i int) (words []lead, end int) {
	for i < len(text) && !commandEnd[text[i]] {
		switch {
		case strings.HasPrefix(text[i:], "\\\n"), strings.HasPrefix(text[i:], ">&"):
			i += 2
		case wordEnd[text[i]]:
			i++
		default:
			start := i
			i = shellWordEnd(text, i)
			words = append(words, lead{start: start, end: i})
		}
	}
	return words, i
}

// shellWordEnd returns the end of the word at i. A quote that nothing closes is
// an ordinary character, since it may end a string that encloses the whole command.
func shellWordEnd(text string, i int) int {
	for i < len(text) && !wordEnd[text[i]] {
		switch c := text[i]; {
		case c == '\\':
			i++
		case quote[c]:
			i += strings.IndexByte(text[i+1:], c) + 1
		case c == '(':
			i += strings.IndexByte(text[i+1:], ')') + 1
		}
		i++
	}
	return min(i, len(text))
}

// isSingleQuoted reports whether l stands between single quotes, where a shell expands nothing.
func isSingleQuoted(text string, l lead) bool {
	return strings.HasSuffix(text[:l.start], "'") && strings.HasPrefix(text[l.end:], "'")
}

// joinLeads returns the leads of both lists in order, with those that overlap made one.
func joinLeads(named, fed []lead) (joined []lead) {
	all := slices.Concat(named, fed)
	slices.SortStableFunc(all, func(a, b lead) int { return a.start - b.start })
	for _, l := range all {
		if len(joined) == 0 || l.start >= joined[len(joined)-1].end {
			joined = append(joined, l)
			continue
		}
		last := &joined[len(joined)-1]
		last.end = max(last.end, l.end)
	}
	return joined
}
