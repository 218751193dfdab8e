package rules

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/argfence/argfence/internal/core/dates"
)

// series returns the repeating event of sentence i, and whether it speaks of one.
func (d *document) series(i int) ([]draft, bool) {
	s := &d.sentences[i]
	if d.opensCourse(i) || d.listsWeekdays(s) {
		s.cues |= weekly
	}
	bare := len(s.marks) == 0 && !s.cues.any(noun) && s.field != whenField
	if !s.cues.any(repeats) || s.cues.any(trade) && !s.cues.any(noun) || bare || i == 0 && len(s.mentions) == 0 {
		return nil, false
	}
	b := d.bounds(i)
	count, inWeeks := d.count(i)
	rule := d.frequency(s, b.until != none)
	underway := b.until != none && daysBetween(d.now, b.until) >= 0
	if !b.dated || rule == "" || d.stale(b.first, s.cues) && !underway {
		d.release(i)
		return nil, false
	}
	own := b.first.From >= s.from && b.first.From < s.to
	if !own { // Another sentence gives the first day, so the words that repeat stand in for it here.
		at := d.firstHit(s.span, repeats)
		b.first.From, b.first.To = at.from, min(at.to, s.to)
	}
	t := d.seriesTime(i, b.first, own)
	if !t.Start.HasTime && !s.cues.any(noun) {
		d.release(i)
		return nil, false
	}
	e := d.draft(i, b.first, t)
	if name := d.seriesName(s); name != "" && (!e.named || s.line || !strings.Contains(e.Title, name)) {
		e.Title, e.named = shorten(name), true
	}
	if len(b.listed) > 2 { // The mail lists each day, so it needs no rule.
		var found []draft
		for _, m := range b.listed {
			on := t.on(m.Day)
			e.Start, e.End = on.Start, on.End
			found = append(found, e)
		}
		return found, true
	}
	if !b.first.DayWritten && b.until == none && count == 0 && habits.cues(d.lower[s.from:s.to]) != 0 {
		return nil, true
	}
	e.Repeat, e.Except = rule, b.except
	thisWeek := daysBetween(d.now, b.first.Day) < 7-int(instant(d.now).Weekday())
	if text := d.lower[s.from:s.to]; !b.first.DayWritten && thisWeek && (strings.Contains(text, "next week") || strings.Contains(text, "来週")) {
		e.Except = append(e.Except, b.first.Day)
	}
	switch {
	case b.until != none:
		e.Repeat += ";UNTIL=" + instant(b.until).Format("20060102")
	case inWeeks:
		e.Repeat += ";UNTIL=" + instant(addDays(b.first.Day, 7*count-1)).Format("20060102")
	case count > 0: // A rule counts the days that are left out too.
		e.Repeat += ";COUNT=" + strconv.Itoa(count+len(b.except))
	}
	if days := d.weekdays(s); len(days) > 0 && !slices.Contains(days, dayName(b.first.Day)) || !fitsPlace(rule, b.first.Day) {
		// "Tuesdays from 1 March" starts on the first Tuesday after that day.
		e.Except = append(e.Except, b.first.Day)
		if !strings.Contains(rule, "BYDAY") {
			e.Repeat = strings.Replace(e.Repeat, rule, rule+";BYDAY="+days[0], 1)
		}
	}
	return []draft{e}, true
}

// listsWeekdays reports whether s has a "Mon/Wed" and a date to start or end on.
func (d *document) listsWeekdays(s *sentence) bool {
	text := d.lower[s.from:s.to]
	return strings.Contains(text, "/") && slices.ContainsFunc(s.mentions, func(m dates.Mention) bool { return m.DayWritten }) && slashDays.MatchString(text)
}

// opensCourse reports whether sentence i gives the first meeting of a course of some weeks.
func (d *document) opensCourse(i int) bool {
	s := &d.sentences[i]
	if len(s.mentions) != 1 || s.mentions[0].End.Date() != none && s.mentions[0].End.Date() != s.mentions[0].Day || !s.cues.any(noun) {
		return false
	}
	if !limits.cues(d.lower[s.from:s.mentions[0].From]).any(opens) || !strings.Contains(d.lower, "course") || s.cues.any(repeats) {
		return false
	}
	n, weeks := d.count(i)
	return weeks && n > 1 && (s.mentions[0].Start.HasTime || len(s.times) > 0)
}

// seriesWithGaps returns the series of a sentence such as "Games are on Saturdays from 1 May (no game on
// the 15th)", which cancels nothing that was announced before.
func (d *document) seriesWithGaps(i int) ([]draft, bool) {
	s := &d.sentences[i]
	if !s.cues.any(repeats) || !s.cues.any(cancelled) || d.firstHit(s.span, cancelled).from < d.firstHit(s.span, repeats).from {
		return nil, false
	}
	found, _ := d.series(i)
	return found, len(found) == 1 && len(found[0].Except) > 0
}

// habits are the words of a sentence that only mentions a routine, and does not announce one.
var habits = newLexicon(map[cue]string{1: `as_usual as_always as_normal usually normally still continue continues i_work i_go i'm i’m used_to open closed
	いつも 通常 普段 これまで`})

// release undoes the marks of [document.bounds], when sentence i turns out to have no series.
func (d *document) release(i int) {
	for j := max(i-3, 0); j < len(d.sentences) && j <= i+3; j++ {
		d.sentences[j].bound = false
	}
}

// seriesTime returns the time of the series in sentence i, on its first day. own is set if that
// sentence gives the day.
func (d *document) seriesTime(i int, first dates.Mention, own bool) timing {
	s := &d.sentences[i]
	t := timing{first.Period, i}
	if own {
		t = d.timings(i, first)[0]
	}
	if (!t.Start.HasTime || t.sentence != i) && len(s.times) > 0 {
		t = timing{s.times[0].On(first.Day), i}
	}
	for _, m := range s.mentions {
		if shared := d.shared(i, m, first.Day); shared != nil && (!t.Start.HasTime || t.sentence != i) {
			t = shared[0]
		}
	}
	if below := d.near(i, timeField); !t.Start.HasTime && below != nil && len(below.times) > 0 {
		on := below.times[0].On(first.Day)
		t.Start, t.End, t.Zone = on.Start, on.End, on.Zone
	}
	times := []timing{t}
	d.settleHalves(i, times)
	t = times[0]
	t.End = addDays(t.End, daysBetween(t.End, t.Start))
	if !instant(t.End).After(instant(t.Start)) {
		t.End = none
	}
	return t
}

// on returns t on another day.
func (t timing) on(day dates.Stamp) timing {
	shift := daysBetween(t.Start, day)
	t.Start, t.End = addDays(t.Start, shift), addDays(t.End, shift)
	return t
}

// seriesName returns the "Chess club" of "Chess club meets on Tuesdays", if that is more than a general noun.
func (d *document) seriesName(s *sentence) string {
	at := d.firstHit(s.span, repeats)
	if len(s.marks) > 0 && s.marks[0].from < at.from {
		at = s.marks[0]
	}
	name := d.topic(s, at)
	if name == "" && s.line && s.field == noField && !s.cues.any(future|happens) {
		name = trimName(d.text[s.from:at.from])
	}
	if isVague(name) && !s.line || isFiller(name) {
		return ""
	}
	return name
}

// frequency returns how s repeats, as the start of an RRULE. In "our monthly
// meeting is on 3 May" the adjective makes no series, unless that has an end.
func (d *document) frequency(s *sentence, ends bool) string {
	at := d.firstHit(s.span, repeats)
	text, days := d.lower[s.from:s.to], d.weekdays(s)
	places := byPlace(text, days)
	if strings.HasSuffix(d.lower[at.from:at.to], "ly") && !ends && places == "" && d.cues(span{at.to, min(at.to+24, s.to)}).any(noun) && !pluralDay.MatchString(text) {
		return ""
	}
	byDay := ""
	if len(days) > 1 {
		byDay = ";BYDAY=" + strings.Join(days, ",")
	}
	switch {
	case places != "":
		return "FREQ=MONTHLY;BYDAY=" + places
	case s.cues.any(fortnightly):
		return "FREQ=WEEKLY;INTERVAL=2" + byDay
	case s.cues.any(weekly):
		return "FREQ=WEEKLY" + byDay
	case s.cues.any(monthly):
		return "FREQ=MONTHLY"
	case ends:
		return "FREQ=DAILY"
	}
	return ""
}

var (
	pluralDay    = regexp.MustCompile(`(?:mon|tues|wednes|thurs|fri|satur|sun)days|every \w+day`)
	workWeek     = regexp.MustCompile(`weekday|mon(?:days?)? ?(?:-|–|to|through) ?fri|平日`)
	slashDays    = regexp.MustCompile(`\b(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*/)+(?:mon|tue|wed|thu|fri|sat|sun)`)
	kanjiDays    = regexp.MustCompile(`([日月火水木金土])[・、,と]([日月火水木金土])(?:[・、,と]([日月火水木金土]))?`)
	placeInMonth = regexp.MustCompile(`((?:(?:first|second|third|fourth|last|1st|2nd|3rd|4th)(?:,| and| &)? )+)\w+days?\b|((?:第[1-4１-４一二三四][・、と]?(?:[1-4１-４])?|最終)+)[日月火水木金土]曜`)
)

// weekdays returns the RRULE names of the days on which s says that something repeats.
func (d *document) weekdays(s *sentence) []string {
	text := d.lower[s.from:s.to]
	if workWeek.MatchString(text) {
		return []string{"MO", "TU", "WE", "TH", "FR"}
	}
	// The weekday of a last day or an exception is not one of them.
	var others []span
	for _, m := range s.mentions {
		if m.DayWritten && m.From >= s.from && m.To <= s.to {
			others = append(others, span{m.From - s.from, m.To - s.from})
		}
	}
	text = masked(text, others)
	if strings.Contains(text, "毎週") {
		text = kanjiDays.ReplaceAllString(text, "${1}曜${2}曜${3}曜")
	}
	if short := slashDays.FindString(text); short != "" {
		var days []string
		for day := range strings.SplitSeq(short, "/") {
			days = append(days, strings.ToUpper(day[:2]))
		}
		return days
	}
	return weekdaysIn(text)
}

// weekdaysIn returns the RRULE names of the weekdays in a text.
func weekdaysIn(lower string) []string {
	var days []string
	for i, kanji := range []rune("日月火水木金土") {
		if name := weekdayNames[i]; strings.Contains(lower, name) || strings.Contains(lower, string(kanji)+"曜") {
			days = append(days, strings.ToUpper(name[:2]))
		}
	}
	return days
}

// dayName returns the RRULE name of a day's weekday.
func dayName(day dates.Stamp) string {
	return strings.ToUpper(weekdayNames[instant(day).Weekday()][:2])
}

// fitsPlace reports whether a day has a place in its month that a rule asks for, if it asks for any.
func fitsPlace(rule string, day dates.Stamp) bool {
	places, monthly := strings.CutPrefix(rule, "FREQ=MONTHLY;BYDAY=")
	last := addDays(day, 7).Month != day.Month
	return !monthly || slices.Contains(strings.Split(places, ","), strconv.Itoa((day.Day+6)/7)+dayName(day)) || last && strings.Contains(places, "-1")
}

// byPlace returns the "1TU,3TU" of "the first and third Tuesday" of each month.
func byPlace(lower string, days []string) string {
	if len(days) != 1 {
		return ""
	}
	text := placeInMonth.FindString(lower)
	var places []string
	for _, place := range [][]string{
		{"1", "first", "1", "１", "一"}, {"2", "second", "2", "２", "二"}, {"3", "third", "3", "３", "三"}, {"4", "fourth", "4", "４", "四"}, {"-1", "last", "最終"},
	} {
		if slices.ContainsFunc(place[1:], func(word string) bool { return strings.Contains(text, word) }) {
			places = append(places, place[0]+days[0])
		}
	}
	return strings.Join(places, ",")
}
