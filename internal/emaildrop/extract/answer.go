package extract

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/core/dates"
	"github.com/argfence/argfence/internal/emaildrop/event"
)

// A proposal is an event in the model's words. It has no field for an attendee,
// a repeat, a move or a cancellation, so the model cannot ask for one.
type proposal struct{ title, date, start, end, endDate, location, link string }

var (
	jsonStart = regexp.MustCompile(`\{\s*"|\[\s*[{\]]`)
	// mixedISO is ISO 8601 with its two forms mixed, or with seconds: 20270309T08:15:00.
	mixedISO = regexp.MustCompile(`^(\d{4})[-/]?(\d\d)[-/]?(\d\d)(?:[T ](\d\d):?(\d\d)(?:[:.\d]*)(?:Z|[+-][\d:]+)?)?$`)
	// placeholders are what models write for "not stated".
	placeholders = []string{"null", "none", "n/a", "unknown", "tbd", "not specified", "all day"}
)

// readAnswer reads the first JSON in a model's answer, whatever prose or code
// fence surrounds it: {"events": […]}, a bare list, or one event.
func readAnswer(answer string) ([]proposal, bool) {
	if _, after, ok := strings.Cut(answer, "</think>"); ok {
		answer = after
	}
	at := jsonStart.FindStringIndex(answer)
	var root any
	if at == nil || json.NewDecoder(strings.NewReader(answer[at[0]:])).Decode(&root) != nil {
		return nil, false
	}
	if object, ok := root.(map[string]any); ok {
		if events, ok := object["events"]; ok {
			root = events
		}
	}
	items, isList := root.([]any)
	if !isList && root != nil {
		items = []any{root}
	}
	if len(items) > maxProposals {
		return nil, false
	}
	var found []proposal
	for _, item := range items {
		if p, ok := readProposal(item); ok {
			found = append(found, p)
		}
	}
	return found, len(found) > 0 || len(items) == 0
}

// readProposal reports false for an item that has none of an event's keys.
func readProposal(item any) (_ proposal, known bool) {
	const longest = 500
	object, _ := item.(map[string]any)
	field := func(names ...string) string {
		for _, name := range names {
			v, ok := object[name]
			known = known || ok
			text, _ := v.(string)
			text = strings.TrimSpace(text)
			if text != "" && len(text) <= longest && !slices.Contains(placeholders, strings.ToLower(text)) {
				return text
			}
		}
		return ""
	}
	p := proposal{
		title: field("title", "summary", "name"), date: field("date", "start_date"),
		start: field("start", "start_time", "time"), end: field("end", "end_time"), endDate: field("end_date"),
		location: field("location", "place"), link: field("link", "url"),
	}
	return p, known
}

// event reads p's dates in whatever form they come. It reports false if p has no day.
func (p proposal) event(opts dates.Options) (event.Event, bool) {
	e := event.Event{Title: oneLine(p.title), Location: strings.Join(addressLines(p.location), "\n")}
	if strings.HasPrefix(p.link, "https://") || strings.HasPrefix(p.link, "http://") {
		e.Link = p.link
	}
	day := cmp.Or(readPeriod(p.date, opts), readPeriod(p.start, opts))
	if day.Start == (dates.Stamp{}) {
		return e, false
	}
	start := readClock(day.Start, p.start, opts)
	e.Start = cmp.Or(start.Start, day.Start)
	last := cmp.Or(readPeriod(p.endDate, opts).Start, day.End)
	if written := readPeriod(p.end, opts).Start; written.HasTime {
		e.End = written
	} else {
		end := readClock(cmp.Or(last, e.Start), p.end, opts)
		e.End = cmp.Or(end.Start, start.End, last, written)
	}
	return e, true
}

// addressLines returns the lines of a place, which may be a postal address.
func addressLines(place string) (lines []string) {
	for line := range strings.Lines(place) {
		line = oneLine(line)
		if line != "" {
			lines = append(lines, line)
		}
	}
	return lines
}

// readPeriod returns the first date in text, if it has one.
func readPeriod(text string, opts dates.Options) dates.Period {
	if m := mixedISO.FindStringSubmatch(text); m != nil {
		text = m[1] + "-" + m[2] + "-" + m[3]
		if m[4] != "" {
			text += "T" + m[4] + ":" + m[5]
		}
	}
	if stamp, ok := dates.Parse(text); ok {
		return dates.Period{Start: stamp}
	}
	switch found := dates.Find(text, opts); {
	case len(found) == 0:
		return dates.Period{}
	case !found[0].Start.HasTime && len(found[0].Times) > 0:
		return found[0].Times[0]
	default:
		return found[0].Period
	}
}

// readClock returns the time that text gives, on day unless it names another.
func readClock(day dates.Stamp, text string, opts dates.Options) dates.Period {
	p := readPeriod(text, opts)
	if !p.Start.HasTime {
		p = readPeriod(day.Date().String()+" at "+text, opts)
	}
	if !p.Start.HasTime {
		return dates.Period{}
	}
	return p
}
