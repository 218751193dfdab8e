package rules

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/emaildrop/event"
)

// What words say about a journey.
const (
	vehicle cue = 1 << iota
	leaving
	reaching
)

var travel = newLexicon(map[cue]string{
	vehicle:  `flight+ train+ ferry itinerary airline+ airways rail railway e-ticket outbound 新幹線 乗車 列車 特急 搭乗 航空 フライト 往路 復路 高速バス`,
	leaving:  `depart departs departure departing dep leave leaves leaving 出発 発`,
	reaching: `arrive arrives arrival arriving arr lands landing 到着 着`,
})

// service matches the name of one flight or train.
var service = regexp.MustCompile(`(?:(?i:flight|train):? (?:[A-Z][A-Z\d] ?)?\d{1,4}|\b[A-Z]{2} ?\d{2,4})\b|[\p{Hiragana}\p{Katakana}ー]+ ?\d+号|[A-Z]* ?\d+便`)

// legs makes one event of each departure and its arrival, and names it after the flight or the train.
func (d *document) legs(drafts []draft) []draft {
	if len(drafts) == 0 || !travel.cues(d.lower).any(vehicle) {
		return drafts
	}
	var found []draft
	for _, e := range drafts {
		last := len(found) - 1
		if last >= 0 && d.arrives(&found[last], &e) {
			// An arrival that seems to come first is in another zone, which the mail does not name.
			if instant(e.Start).After(instant(found[last].Start)) && e.Zone == found[last].Zone {
				found[last].End = e.Start
			}
			found[last].leg = true
			continue
		}
		e.leg = e.Start.HasTime && d.sentences[e.timed].line && d.way(&e) == leaving
		found = append(found, e)
	}
	days := map[string]bool{}
	for k := range found {
		if e := &found[k]; e.leg || e.End.HasTime && d.sentences[e.timed].line && hasArrow(d.quote(e.timed)) {
			e.Title, e.named = shorten(cmp.Or(d.serviceNear(e.timed), e.Title)), true
			days[e.Start.Date().String()] = true
		}
	}
	// The line that heads a leg gives its day again.
	return slices.DeleteFunc(found, func(e draft) bool {
		return e.Action == event.Add && !e.Start.HasTime && e.End == none && days[e.Start.String()] && (!e.named || travel.cues(lowerASCII(e.Quote)).any(vehicle))
	})
}

// arrives reports whether e is the arrival of the departure before it.
func (d *document) arrives(departure, e *draft) bool {
	const reach = 4 // sentences
	if !departure.Start.HasTime || !e.Start.HasTime || e.Action != event.Add || e.timed-departure.timed > reach || daysBetween(departure.Start, e.Start) > 2 {
		return false
	}
	if e.timed == departure.timed && departure.at < e.at && hasArrow(d.text[departure.at:e.at]) {
		return true
	}
	return d.way(e) == reaching && d.way(departure) != reaching
}

// way says whether the words beside e's time call it a departure or an arrival.
func (d *document) way(e *draft) cue {
	s := &d.sentences[e.timed]
	from, to := s.from, s.to
	for _, mark := range s.marks {
		if mark.from > e.at {
			to = min(to, mark.from)
		}
	}
	if !isJapanese(d.text[from:to]) || hasPrefix(strings.Trim(d.text[from:to], bullets+"【"), "出発", "到着") {
		to = max(from, e.at) // The word comes before the time.
	} else {
		from = max(from, min(e.at, to))
	}
	hits := travel.find(d.lower[from:to])
	if from == s.from {
		slices.Reverse(hits)
	}
	for _, h := range hits {
		if !h.cue.any(vehicle) {
			return h.cue
		}
	}
	return 0
}

func hasArrow(text string) bool {
	return strings.ContainsAny(text, "→⇒➔") || strings.Contains(text, "->")
}

// serviceNear returns the flight or train that sentence i, or a line near it, names, with the route
// if the line gives one.
func (d *document) serviceNear(i int) string {
	for _, j := range []int{i, i - 1, i - 2, i + 1, i - 3, i + 2, i - 4} {
		if j < 0 || j >= len(d.sentences) {
			continue
		}
		if name := service.FindString(d.quote(j)); name != "" {
			return strings.TrimSpace(strings.ReplaceAll(name, ":", "") + " " + d.route(i, name))
		}
	}
	return d.route(i, "")
}

// route returns the "Leeds → York" of a line that has times and perhaps a service's name as well.
func (d *document) route(i int, name string) string {
	s := &d.sentences[i]
	line := strings.Join(d.pieces(s, s.span), " ")
	if name != "" {
		line = strings.Replace(line, name, "", 1)
	}
	var stops []string
	for _, stop := range strings.FieldsFunc(strings.ReplaceAll(line, "->", "→"), func(r rune) bool { return hasArrow(string(r)) }) {
		stop = squeeze(strings.Trim(stop, separators+"()（）発着"))
		if stop != "" {
			stops = append(stops, stop)
		}
	}
	if len(stops) < 2 {
		return ""
	}
	return stops[0] + " → " + stops[len(stops)-1]
}
