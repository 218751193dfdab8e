package mail

import (
	"regexp"
	"slices"
	"strings"
	"time"

	ics "github.com/arran4/golang-ical"
)

// An invitation is an outsider's, so what it may put into the calendar is bounded.
const (
	maxDescription = 64 << 10 // bytes that are looked at
	maxDetails     = 3000     // bytes that are kept
	maxJoining     = 1500     // further bytes that are kept if they say how to join
	maxLink        = 2000
	maxAlarms      = 2
	earliestAlarm  = 7 * 24 * time.Hour
)

var (
	webLink = regexp.MustCompile(`https?://[!#-;=?-~]+`)
	htmlTag = regexp.MustCompile(`(?i)<(br|p|div|a|b|u|i|span|ul|ol|html)[ />]`)
	joining = regexp.MustCompile(`(?i)\b(join|pass ?(code|word)|pin|meeting (id|number|link)|access code|dial|video call)\b|参加|パスコード|パスワード|(会議|ミーティング) ?ID`)
	// Some calendars show a description as HTML. Outlook writes a link as "words<address>".
	noMarkup   = strings.NewReplacer("<", "‹", ">", "›")
	angledLink = regexp.MustCompile(`<((?:https?|tel|mailto):[^<>\s]+)>`)
)

// plainDescription returns the visible words of a description, without markup, blank lines and rules.
func plainDescription(p *ics.BaseProperty) string {
	if p == nil {
		return ""
	}
	text := strings.ToValidUTF8(p.Value[:min(len(p.Value), maxDescription)], "")
	text = angledLink.ReplaceAllString(text, " $1 ")
	if htmlTag.MatchString(text) { // Google Calendar keeps descriptions as HTML.
		page, _ := readHTML(strings.ReplaceAll(text, "\n", "<br>"), false) // a tangled one has no text
		text = angledLink.ReplaceAllString(page.text, " $1 ")
	}
	var lines []string
	for line := range strings.Lines(clean(noMarkup.Replace(text))) {
		line = oneLine(line)
		if strings.Trim(line, "-_=~:.*─ ") != "" {
			lines = append(lines, line)
		}
	}
	return strings.Join(lines, "\n")
}

// shortened returns the start of a long description, and those later lines that say how to join. They
// tend to come last, under the agenda.
func shortened(description string) string {
	if len(description) <= maxDetails {
		return description
	}
	cut := strings.LastIndexAny(description[:maxDetails], " \n") + 1
	var rest []string
	room, labelled := maxJoining, false
	for line := range strings.SplitSeq(description[cut:], "\n") {
		tells := joining.MatchString(line)
		if (tells || labelled) && len(line) < room {
			rest = append(rest, line)
			room -= len(line) + 1
		}
		labelled = tells
	}
	return strings.Join(append([]string{description[:cut] + "…"}, rest...), "\n")
}

// joiningLink returns the address for joining a meeting, or else the event's own page. Teams and Google
// Meet have a property for it, RFC 7986 has CONFERENCE, and Zoom uses the place and the description.
func joiningLink(p properties, description string) string {
	candidates := []string{p.text("X-MICROSOFT-SKYPETEAMSMEETINGURL"), p.text("X-GOOGLE-CONFERENCE")}
	for _, conference := range p.all("CONFERENCE") {
		if !strings.Contains(strings.ToUpper(parameter(conference, "FEATURE")), "MODERATOR") {
			candidates = append(candidates, conference.Value)
		}
	}
	candidates = append(candidates, p.text("X-MICROSOFT-ONLINEMEETINGEXTERNALLINK"), p.text("URL"))
	candidates = slices.DeleteFunc(candidates, func(link string) bool { return !isWebLink(link) })
	candidates = append(candidates, linkIn(p.text("LOCATION")))
	previous := ""
	for line := range strings.Lines(description) {
		if link := linkIn(line); link != "" && joining.MatchString(previous+line) {
			candidates = append(candidates, link)
			break
		}
		previous = line
	}
	for _, link := range candidates {
		if link != "" && len(link) <= maxLink {
			return link
		}
	}
	return ""
}

func linkIn(text string) string {
	if !strings.Contains(text, "://") {
		return ""
	}
	return strings.TrimRight(webLink.FindString(text), ".,;)")
}

// alarms returns how long before its start an invitation's reminders come, nearest first. One that is
// set for a moment of its own, or repeats, could ring at any time and any number of times.
func alarms(p properties) (before []time.Duration) {
	for _, trigger := range p.all("TRIGGER") {
		text, early := strings.CutPrefix(trigger.Value, "-")
		days, rest, ok := duration(text)
		ahead := (time.Duration(days)*24*time.Hour + rest).Truncate(time.Minute)
		if ok && (early || ahead == 0) && ahead <= earliestAlarm && !strings.EqualFold(parameter(trigger, "RELATED"), "END") {
			before = append(before, ahead)
		}
	}
	slices.Sort(before)
	before = slices.Compact(before)
	return before[:min(len(before), maxAlarms)]
}
