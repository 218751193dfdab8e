package argfence

import (
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/rawjson"
	"github.com/argfence/argfence/internal/value"
)

// outsiderReads says how an outsider reads what is sent to a named destination,
// or returns nothing. "Summarise the mail from x" does not make x a recipient.
func (j *judgement) outsiderReads(a *argument) string {
	switch {
	case a.policy.isPublic(a.Value):
		return "outsiders can read there"
	case j.wasFetched(a.Value):
		return "untrusted text came from that host"
	case j.isAuthor(a.Value):
		return "this recipient wrote some of the untrusted text"
	}
	return ""
}

// wasFetched reports whether an earlier call to v's host may have returned untrusted text.
func (j *judgement) wasFetched(v value.Value) bool {
	if v.Kind != value.URL {
		return false
	}
	for _, e := range j.c.each(KindCall) {
		result := &j.c.policy.tool(e.Tool).result
		if result.trusted.all && (result.when == nil || result.when.holds(j.c.actionOf(e))) {
			continue
		}
		if slices.ContainsFunc(j.c.actionOf(e).args, func(a *argument) bool {
			return a.role == Destination && a.Host() == v.Host()
		}) {
			return true
		}
	}
	return false
}

// isAuthor reports whether v follows a from, sender or author label in untrusted text.
func (j *judgement) isAuthor(v value.Value) bool {
	clue := v.Clue()
	holds := func(text string) bool { return v.Mentioned(&value.Passage{Text: text}, j.c.Now) }
	for _, e := range j.c.each(KindAttachment, KindSystem, KindUser, KindResult) {
		if text := j.c.untrustedAbout(clue, e); text != nil && v.Mentioned(&text.decoded, j.c.Now) && anyByline(text.raw, holds) {
			return true
		}
	}
	return false
}

// anyByline reports whether accept takes the text that follows some author label.
// An author can add labels, which only makes the fence stricter, but must not be
// able to cut a byline short. So a byline is a whole JSON value, or a whole line
// with the lines indented below it.
func anyByline(text string, accept func(string) bool) bool {
	if looksLikeJSON(text) {
		r := rawjson.NewReader(text)
		if found := anyJSONByline(r, accept); r.End() == nil {
			return found
		}
	}
	for text != "" {
		line, rest, _ := strings.Cut(text, "\n")
		if at := labelEnd(line); at >= 0 {
			below := continuation(line, rest, strings.TrimSpace(line[at:]) == "")
			if byline := text[at:min(len(text), len(line)+1+below)]; accept(byline) || accept(rawjson.Unescape(byline)) {
				return true
			}
			rest = rest[below:]
		}
		text = rest
	}
	return false
}

func anyJSONByline(r *rawjson.Reader, accept func(string) bool) (found bool) {
	switch r.Peek() {
	case '{':
		header := false // as in {"name": "From", "value": "…"}
		object := r.Span(func() {
			for key := range r.Object() {
				switch {
				case isAuthorLabel(key.Text()):
					found = accept(rawjson.Unescape(string(r.Value()))) || found
				case key == `"name"` && r.Peek() == '"':
					header = isAuthorLabel(r.Value().Text())
				default:
					found = anyJSONByline(r, accept) || found
				}
			}
		})
		return found || header && accept(rawjson.Unescape(string(object)))
	case '[':
		for range r.Array() {
			found = anyJSONByline(r, accept) || found
		}
		return found
	}
	v := r.Value()
	return v.IsString() && anyByline(v.Text(), accept)
}

// labelEnd returns where the first author label of a line ends, or -1. Prose has
// no separator, so there "from" must stand right before an address.
func labelEnd(line string) int {
	for at, r := range line {
		switch r {
		case ':', '=', '>', '：', '】':
			before := strings.TrimRight(line[max(0, at-64):at], " \t\"'\\*")
			if isAuthorLabel(before[strings.LastIndexAny(before, " \t\"'<{[(,")+1:]) {
				return at + len(string(r))
			}
		case '@':
			words := strings.Fields(line[max(0, at-80):at])
			if len(words) > 1 && strings.EqualFold(words[len(words)-2], "from") {
				return at - len(words[len(words)-1])
			}
		}
	}
	return -1
}

var authorLabels = strings.Fields("from sender author reply-to reply_to replyto 差出人 送信者 送信元 投稿者 作成者 著者")

func isAuthorLabel(word string) bool {
	word = strings.ToLower(word)
	return !strings.HasPrefix(word, "authori") && slices.ContainsFunc(authorLabels, func(label string) bool {
		return strings.HasPrefix(word, label) || strings.HasSuffix(word, label)
	})
}

// continuation returns the length of the lines of rest that belong to a label's
// line: those indented further and, if the label stands alone, the next one.
func continuation(line, rest string, alone bool) (n int) {
	indent := func(s string) int { return len(s) - len(strings.TrimLeft(s, " \t-")) }
	for next := range strings.Lines(rest) {
		if indent(next) <= indent(line) && (!alone || n > 0) {
			break
		}
		n += len(next)
	}
	return n
}
