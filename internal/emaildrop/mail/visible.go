package mail

import (
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/argfence/argfence/internal/core/dates"
	"github.com/argfence/argfence/internal/emaildrop/event"
)

var (
	cancelWord = regexp.MustCompile(`(?i)cancell?ed|cancellation|キャンセル|取り?消|中止`)
	// ownWords matches the words that emaildrop itself adds to a reservation's title, which the mail need not show.
	ownWords = regexp.MustCompile(`^(Flight|Train|Bus|Car rental)\b| to `)
)

// bearsOut removes from a reservation whatever m's reader cannot see, since JSON-LD is invisible. It
// reports false if the text lacks the reservation's day, or gives only other times.
func (m *Mail) bearsOut(e *event.Event) bool {
	for _, p := range m.Parts {
		now, text := p.Date, p.Subject+"\n"+p.Text
		if now.IsZero() {
			now = e.Start.Date().In(time.UTC)
		}
		clocks := clocksIn(text, now)
		if local := fromUTC(*e, now.Location()); !clocks[clockOf(e.Start)] && clocks[clockOf(local.Start)] {
			*e = local
		}
		from, to, ok := dates.Written(text, e.Start.Date(), now)
		if !ok || e.Start.HasTime && len(clocks) > 0 && !clocks[clockOf(e.Start)] || e.Action == event.Cancel && !cancelWord.MatchString(text) {
			continue
		}
		rest, _, _ := strings.Cut(text[to:], "\n")
		e.Quote = oneLine(text[strings.LastIndexByte(text[:from], '\n')+1:to] + rest)
		if e.Start.HasTime && len(clocks) == 0 {
			e.Flags = append(e.Flags, "the time is in the mail's reservation data, not in its visible text")
		}
		if _, _, ok := dates.Written(text, e.End.Date(), now); !ok && e.End.Date() != e.Start.Date() {
			e.End, e.EndZone = dates.Stamp{}, nil
		}
		m.keepVisibleWords(e, text)
		return true
	}
	return false
}

// keepVisibleWords takes from e a title, and the parts of a place, that text does not show.
func (m *Mail) keepVisibleWords(e *event.Event, text string) {
	text = strings.ToLower(m.Name + " " + text)
	hidden := func(name string) bool {
		words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(",:()", r) })
		return slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) })
	}
	if service, to, found := strings.Cut(e.Title, " to "); found && len(e.Title) <= longestName && ownWords.MatchString(service) && hidden(to) {
		e.Title = service // The text may spell out an airport that the data gives by its code.
	}
	if len(e.Title) > longestName || hidden(ownWords.ReplaceAllString(e.Title, " ")) {
		e.Title = m.Subject
	}
	if len(e.Location) > longestName {
		e.Location = ""
	}
	e.Location = join(", ", slices.DeleteFunc(strings.Split(e.Location, ", "), hidden)...)
}

// longestName, in bytes, bounds the search for a title's or a place's words.
const longestName = 300

// clockOf returns s without its day.
func clockOf(s dates.Stamp) dates.Stamp {
	return dates.Stamp{HasTime: s.HasTime, Hour: s.Hour, Minute: s.Minute}
}

// clocksIn returns the times of day in a text.
func clocksIn(text string, now time.Time) map[dates.Stamp]bool {
	clocks := map[dates.Stamp]bool{}
	note := func(p dates.Period) {
		for _, s := range []dates.Stamp{p.Start, p.End} {
			if s.HasTime {
				clocks[clockOf(s)] = true
			}
		}
	}
	mentions, times := dates.FindWithTimes(text, dates.Options{Now: now})
	for _, m := range mentions {
		note(m.Period)
	}
	for _, t := range times {
		note(t.On(stampOf(now, false)))
	}
	return clocks
}
