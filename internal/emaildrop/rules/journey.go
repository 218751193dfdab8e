package rules

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/argfence/argfence/internal/emaildrop/event"
)

// What words say about a journey.
const (
	vehicle cue = 1 << iota
	leaving
	reaching
)

var travel = newLexicon(map[cue]string{
	vehicle: `flight+ train+ ferry bus coach_station itinerary airline+ airways rail railway railcard e-ticket outbound outward
		新幹線 乗車 列車 特急 搭乗 航空 フライト 往路 復路 高速バス フェリー`,
	leaving:  `depart departs departure departing dep leave leaves leaving 出発 発`,
	reaching: `arrive arrives arrival arriving arr lands landing 到着 着`,
})

var (
	// service matches the name of one flight or train.
	service = regexp.MustCompile(`[A-Z]{2,3} ?\d+便|(?:(?i:flight|train):? (?:[A-Z][A-Z\d] ?)?\d{1,4}|\b[A-Z]{2} ?\d{2,4})\b|[\p{Hiragana}\p{Katakana}ー]+ ?\d+号|[A-Z]* ?\d+便`)
	// notStop matches what stands beside the name of a station or an airport.
	notStop = regexp.MustCompile(`(?i)\b(?:depart(?:s|ure|ing)?|dep|arriv(?:es?|al|ing)|arr|leaves?|from|at|outbound|outward|return|inbound)\b:?|出発|到着|[発着]$|^[発着]|往路|復路`)
)

// legs makes one event of each departure and its arrival, named after the flight or the train.
func (d *document) legs(drafts []draft) []draft {
	if len(drafts) == 0 {
		return drafts
	}
	words := travel.cues(d.lower)
	if !words.any(vehicle) && !strings.Contains(d.lower, "departs | arrives") {
		return drafts
	}
	var found []draft
	days := map[string]bool{}
	for k := 0; k < len(drafts); k++ {
		e := drafts[k]
		s := &d.sentences[e.timed]
		switch {
		case !e.Start.HasTime:
		case k+1 < len(drafts) && d.arrives(&e, &drafts[k+1], words):
			k++
			d.join(&e, &drafts[k])
		case s.line && (d.way(&e) == leaving || e.End.HasTime && (hasArrow(d.quote(e.timed)) || airportZone(d.quote(e.timed)) != nil)):
			d.join(&e, nil)
		case !s.line && travel.cues(d.lower[s.from:s.to]).any(vehicle|leaving):
			d.nameJourney(&e, s)
		}
		days[e.Start.Date().String()] = days[e.Start.Date().String()] || e.leg
		found = append(found, e)
	}
	// The line that heads a leg gives its day again.
	return slices.DeleteFunc(found, func(e draft) bool {
		return e.Action == event.Add && !e.Start.HasTime && e.End == none && days[e.Start.String()] && (!e.named || travel.cues(lowerASCII(e.Quote)).any(vehicle))
	})
}

// nameJourney gives a flight that a sentence of prose announces its number and its zones.
func (d *document) nameJourney(e *draft, s *sentence) {
	if name := service.FindString(d.text[s.from:s.to]); name != "" && strings.EqualFold(e.Title, "flight") {
		e.Title = d.serviceNear(e.timed)
	}
	from := d.zoneAfter(s, " from ", " departs ", " leaves ", " departing ")
	if e.Zone != nil || from == nil {
		return
	}
	e.Zone = from
	if to := d.zoneAfter(s, " to "); to != nil && e.End.HasTime && e.End.In(to).After(e.Start.In(from)) {
		e.EndZone = to
	}
}

// arrives reports whether e is the arrival of the departure before it. words are the mail's cues.
func (d *document) arrives(departure, e *draft, words cue) bool {
	const reach = 4 // sentences
	if !e.Start.HasTime || e.Action != event.Add || e.timed-departure.timed > reach || daysBetween(departure.Start, e.Start) > 2 {
		return false
	}
	s := &d.sentences[e.timed]
	if e.timed == departure.timed && departure.at < e.at {
		between := d.text[departure.at:e.at]
		ticket := s.line && (words.any(leaving) && words.any(reaching) || placeZone(between) != nil || strings.Contains(between, " to "))
		if ticket || hasArrow(between) {
			return true
		}
	}
	if e.dated == departure.dated && s.line && d.way(e) == 0 && airportZone(d.quote(e.timed)) != nil && airportZone(d.quote(departure.timed)) != nil {
		return true
	}
	return d.way(e) == reaching && d.way(departure) != reaching
}

// join makes a leg of a departure, and of its arrival if that is an event of its own.
func (d *document) join(e, arrival *draft) {
	name, stops := d.serviceNear(e.timed), d.stops(e.timed)
	if arrival != nil && arrival.timed != e.timed {
		stops = append(stops[:min(len(stops), 1)], d.stops(arrival.timed)...)
	}
	if next := e.timed + 1; arrival == nil && e.End.HasTime && len(stops) == 1 && next < len(d.sentences) && len(d.sentences[next].times) > 0 {
		stops = append(stops, d.stops(next)...) // Its end came from the line below.
	}
	if next := e.timed + 1; arrival == nil && e.End == none && len(stops) == 1 && next < len(d.sentences) {
		if s := &d.sentences[next]; len(s.times) == 1 && len(s.mentions) == 0 && travel.cues(d.lower[s.from:s.to]).any(reaching) {
			e.End, stops = s.times[0].On(e.Start.Date()).Start, append(stops, d.stops(next)...)
		}
	}
	if len(stops) > 0 {
		e.Zone = cmp.Or(e.Zone, placeZone(stops[0]))
	}
	if arrival != nil {
		e.End, e.EndZone = arrival.Start, arrival.Zone
	}
	route := ""
	if len(stops) > 1 {
		route = stops[0] + " → " + stops[1]
		e.Location, e.EndZone = stops[0], cmp.Or(e.EndZone, placeZone(stops[1]))
	}
	if e.Zone == nil || e.EndZone == nil {
		e.EndZone = nil
		if !instant(e.End).After(instant(e.Start)) {
			e.End = none // It is in another zone, which the mail does not name.
		}
	} else if !e.End.In(e.EndZone).After(e.Start.In(e.Zone)) || daysBetween(e.Start, e.End) < 0 {
		e.End, e.EndZone = none, nil
	}
	e.leg = true
	if title := strings.TrimSpace(name + " " + route); title != "" {
		e.Title, e.named = shorten(title), true
	}
}

// way says whether the words beside e's time call it a departure or an arrival.
func (d *document) way(e *draft) cue {
	s := &d.sentences[e.timed]
	at := min(max(e.at, s.from), s.to)
	before, after := travel.find(d.lower[s.from:at]), travel.find(d.lower[at:s.to])
	slices.Reverse(before)
	// English names the way before the time. Japanese mostly names it after.
	hits := before
	if isJapanese(d.text[s.from:s.to]) {
		hits = slices.Concat(after, before)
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

// serviceNear returns the flight or train that sentence i or a line near it names, or else the kind of vehicle.
func (d *document) serviceNear(i int) string {
	kind := ""
	for _, word := range []string{"flight", "train", "ferry", "新幹線", "特急"} {
		if at := strings.Index(d.lower, word); at >= 0 && kind == "" {
			kind = d.text[at : at+len(word)]
		}
	}
	for _, j := range []int{i, i - 1, i - 2, i + 1, i - 3, i + 2, i - 4} {
		if j < 0 || j >= len(d.sentences) {
			continue
		}
		if name := service.FindString(d.quote(j)); name != "" {
			if !strings.Contains(lowerASCII(name), lowerASCII(kind)) {
				name = kind + " " + name
			}
			return strings.ReplaceAll(name, ":", "")
		}
	}
	return cmp.Or(kind, d.sender)
}

// stops returns the places that line i names beside its times.
func (d *document) stops(i int) []string {
	const mostWords = 5
	s := &d.sentences[i]
	if !s.line {
		return nil
	}
	var stops []string
	for cell := range strings.SplitSeq(d.text[s.from:s.to], "|") {
		if strings.Count(d.text[s.from:s.to], "|") > 1 && !strings.ContainsAny(cell, ":：.") && placeZone(cell) == nil {
			continue // A cell with no time is a seat or a price.
		}
		at := s.from + strings.Index(d.text[s.from:s.to], cell)
		text := service.ReplaceAllString(strings.Join(d.pieces(s, span{at, at + len(cell)}), "→"), "")
		for stop := range strings.SplitSeq(stopJoints.Replace(text), "→") {
			stop = strings.Trim(notStop.ReplaceAllString(strings.Trim(stop, separators+"(（）"), ""), separators+"(（）")
			stop = squeeze(strings.TrimPrefix(stop, ")"))
			if strings.ContainsFunc(stop, unicode.IsLetter) && len(strings.Fields(stop)) <= mostWords {
				stops = append(stops, stop)
			}
		}
	}
	if known := slices.DeleteFunc(slices.Clone(stops), func(stop string) bool { return placeZone(stop) == nil }); len(known) > 1 {
		return known
	}
	return stops
}

var stopJoints = strings.NewReplacer("->", "→", "·", "→", "⇒", "→", "➔", "→", " to ", "→", " - ", "→", " – ", "→")
