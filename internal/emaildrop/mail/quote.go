package mail

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

const maxForwards = 100

var (
	errForwards = fmt.Errorf("%w: it holds more than %d forwards", ErrTooComplex, maxForwards)

	replyPrefix   = regexp.MustCompile(`(?i)^(\[[^\]]*\] *)*(re|aw|sv|返信)(\[\d+\])? *[:：]`)
	forwardPrefix = regexp.MustCompile(`(?i)^(\[[^\]]*\] *)*\[?(fwd?|wg|tr|転送) *[:：]|\(fwd\)$`)

	forwardMarker = regexp.MustCompile(`(?i)^(-{2,} *(forwarded (message|by )|begin forwarded|転送(された)?メッセージ|転送者)` +
		`|begin forwarded message:|転送されたメッセージ[:：]|転送メッセージ[:：])`)
	originalMarker = regexp.MustCompile(`(?i)^-{2,} *(original message|reply message|(元の|オリジナル ?)メッセージ|元のメール) *-{2,}$`)
	attribution    = regexp.MustCompile(`(?i)^((on|at|in a message dated) .*\d.*|.*@.*)\b(wrote|writes) ?:$` +
		`|(書きました|のメール|のメッセージ)[:：]$|^\d{4}[年/-].*\d:\d\d.*(@.*> ?|wrote)[:：]$`)
)

// A boundary is where an earlier mail starts in the text of a later one.
type boundary struct {
	size    int    // of its marker, in lines
	forward bool   // the marker itself says that it is a forward
	bare    bool   // there is no marker, only a heading
	said    string // the attribution, such as "On Monday, Ann wrote:"
}

// addText adds the text of a mail that has p's subject and date. Its own words become one part, and
// each mail that it forwards becomes another. The rest goes to m.Quoted.
func (m *Mail) addText(lines []string, p Part, depth int) error {
	if depth > maxForwards {
		return errForwards
	}
	forwarding, replying := forwardPrefix.MatchString(p.Subject), replyPrefix.MatchString(p.Subject) || depth == 0 && m.isReply()
	var own, quoted, forwarded []string
	said := ""
	for i := 0; i < len(lines); i++ {
		b, ok := boundaryAt(lines[i:], forwarding || replying)
		if !ok {
			own = append(own, strings.TrimRight(lines[i], " \t"))
			continue
		}
		rest := skipBlank(lines[i+b.size:])
		if b.forward || forwarding || b.bare && !replying {
			forwarded, said = unquote(rest), b.said
			break
		}
		end := len(lines)
		if n := quotedRun(rest); n > 0 { // an answer may follow it
			end -= len(rest) - n
		}
		quoted = append(quoted, lines[i:end]...)
		own = append(trimRule(own), "")
		i = end - 1
	}
	if len(forwarded) > 0 {
		own = trimRule(own)
	}
	joinDayColumns(own)
	p.Text = strings.TrimRight(strings.Join(skipBlank(own), "\n"), "\n")
	m.Parts = append(m.Parts, p)
	m.addQuoted(strings.Join(quoted, "\n"))
	if len(forwarded) == 0 {
		return nil
	}
	return m.addForwarded(forwarded, said, p, depth+1)
}

// addForwarded adds a forwarded mail, which may start with a heading.
func (m *Mail) addForwarded(lines []string, said string, outer Part, depth int) error {
	p := Part{Subject: outer.Subject, Date: outer.Date}
	if loc := forwardPrefix.FindStringIndex(p.Subject); loc != nil {
		p.Subject = strings.TrimSpace(p.Subject[:loc[0]] + p.Subject[loc[1]:])
	}
	if b, ok := boundaryAt(lines, false); ok && b.size > 0 { // one marker under another
		lines, said = unquote(skipBlank(lines[b.size:])), cmp.Or(b.said, said)
	}
	if t := sentAt(said, p.Date); !t.IsZero() {
		p.Date = t
	}
	h, ok := readNotesHeading(lines)
	if plain := readHeading(lines); plain.has(fieldSubject) || !ok && (plain.has(fieldFrom) || plain.has(fieldSent)) {
		h, ok = plain, true
	}
	m.noteForward("")
	if ok {
		origin, _ := sender(h.fields[fieldFrom])
		m.noteForward(origin)
		p.Subject = cmp.Or(headerText(h.fields[fieldSubject]), p.Subject)
		p.Date, lines = h.body(lines, p.Date)
	}
	return m.addText(lines, p, depth)
}

// noteForward records that m forwards a mail. The innermost sender that is named is the origin.
func (m *Mail) noteForward(from string) {
	m.Forwards = true
	m.Origin = cmp.Or(from, m.Origin)
}

func (m *Mail) addQuoted(text string) {
	text = strings.TrimSpace(text)
	if text != "" && m.Quoted != "" {
		m.Quoted += "\n\n"
	}
	m.Quoted += text
}

// boundaryAt reports whether an earlier mail starts at lines[0]. threaded says
// that the subject is that of a reply or a forward.
func boundaryAt(lines []string, threaded bool) (boundary, bool) {
	line := strings.TrimSpace(lines[0])
	if line == "" {
		return boundary{}, false
	}
	if isQuoted(lines[0]) {
		inner := strings.TrimLeft(line, "> ")
		return boundary{forward: !threaded && forwardMarker.MatchString(inner)}, true
	}
	if line[0] == '-' || endsInColon(line) {
		if forwardMarker.MatchString(line) {
			b := boundary{size: 1, forward: true}
			if line[0] == '-' && !strings.HasSuffix(line, "-") && len(lines) > 1 && strings.HasSuffix(strings.TrimSpace(lines[1]), "--") {
				b.size++ // Lotus Notes wraps its marker
			}
			return b, true
		}
		if originalMarker.MatchString(line) {
			return boundary{size: 1}, true
		}
	}
	if b, ok := attributionAt(line, lines[1:], threaded); ok {
		return b, true
	}
	return boundary{bare: true}, startsHeading(lines, threaded)
}

// attributionAt reads "On Monday, Ann wrote:", which may wrap.
func attributionAt(line string, next []string, threaded bool) (boundary, bool) {
	size := 1
	if !endsInColon(line) && len(next) > 0 && !isQuoted(next[0]) && (strings.HasPrefix(line, "On ") || strings.HasPrefix(line, "20")) {
		if tail := strings.TrimSpace(next[0]); !strings.HasPrefix(tail, "On ") && !strings.HasPrefix(tail, "20") {
			line, next, size = line+" "+tail, next[1:], 2
		}
	}
	if !endsInColon(line) || len(line) > 400 || !attribution.MatchString(line) {
		return boundary{}, false
	}
	// Prose can say "On 3 May the head wrote:" too, but gives no address and quotes with no ">".
	next = skipBlank(next)
	return boundary{size: size, said: line}, threaded || strings.Contains(line, "@") || len(next) > 0 && isQuoted(next[0])
}

// startsHeading reports whether lines start with the heading of an earlier
// mail, and not with that of a memo or a ticket ("From: Leeds", "To: York").
func startsHeading(lines []string, threaded bool) bool {
	if name, _ := label(lines[0]); fieldLabels[name] == fieldFrom {
		h := readHeading(lines)
		mailed := h.has(fieldSent) || strings.Contains(h.fields[fieldFrom], "@")
		if h.has(fieldSubject) && (threaded || mailed) || h.has(fieldSent) && h.has(fieldTo) {
			return true
		}
	}
	if !hasNotesStamp(lines[0]) {
		return false
	}
	_, ok := readNotesHeading(lines)
	return ok
}

func endsInColon(line string) bool {
	return strings.HasSuffix(line, ":") || strings.HasSuffix(line, "：")
}

func isQuoted(line string) bool {
	line = strings.TrimLeft(line, " \t")
	return strings.HasPrefix(line, ">") || strings.HasPrefix(line, "＞")
}

// quotedRun returns how many of the first lines are quoted.
func quotedRun(lines []string) int {
	if n := slices.IndexFunc(lines, func(line string) bool { return !isQuoted(line) }); n >= 0 {
		return n
	}
	return len(lines)
}

// unquote takes one level of quoting off lines, if the first is quoted.
func unquote(lines []string) []string {
	if len(lines) == 0 || !isQuoted(lines[0]) {
		return lines
	}
	for i, line := range lines {
		if isQuoted(line) {
			line = strings.TrimLeft(line, " \t")
			line, ok := strings.CutPrefix(line, ">")
			if !ok {
				line = strings.TrimPrefix(line, "＞")
			}
			lines[i] = strings.TrimPrefix(line, " ")
		}
	}
	return skipBlank(lines)
}

func skipBlank(lines []string) []string {
	for len(lines) > 0 && isBlank(lines[0]) {
		lines = lines[1:]
	}
	return lines
}

// trimRule drops the blank lines and horizontal rules at the end of lines.
func trimRule(lines []string) []string {
	for len(lines) > 0 && strings.Trim(lines[len(lines)-1], "_- \t") == "" {
		lines = lines[:len(lines)-1]
	}
	return lines
}
