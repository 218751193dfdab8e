package rules

import (
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/argfence/argfence/internal/core/dates"
	"github.com/argfence/argfence/internal/emaildrop/mail"
)

// These bound the work for each date.
const (
	longestSentence = 700 // bytes, after which it is cut
	mostInSentence  = 20  // dates, and as many times, after which they are reported
)

// A span is a stretch of a document's text.
type span struct{ from, to int }

func spanOf(p dates.Period) span { return span{p.From, p.To} }

// A document is a part of a mail, cut into sentences. The first is its subject.
type document struct {
	text, lower string
	now         dates.Stamp // zero if unknown
	reply       bool
	sender      string        // the name in the From of a mail that is not forwarded
	quotedDays  []dates.Stamp // the days that only the quoted mails write
	accepted    []draft       // the quoted offer that it agrees to
	hits        []hit
	movedOn     map[int]weekdayChoice // by position, each plain weekday that was pointed at a later week
	all         cue                   // of the whole text
	sentences   []sentence
	crowded     bool // a sentence has more than mostInSentence
}

// A sentence is a sentence of prose, or a whole line of a list, table or form.
type sentence struct {
	span
	paragraph int
	line      bool // it fills its line, with no full stop
	field     field
	value     int  // where the text after its label starts
	header    int  // the first row of its table, or 0
	accepts   bool // it agrees to a day that the quoted mails offer
	bound     bool // it only gives the first or last day of a series in another sentence
	cues      cue
	mentions  []dates.Mention
	times     []dates.Time
	marks     []span // of both, in order
}

func read(part mail.Part, dayFirst bool) *document {
	subject, reply := cleanSubject(part.Subject)
	d := &document{text: subject + "\n\n" + tidy(part.Text), reply: reply}
	if t := part.Date; !t.IsZero() {
		d.now = dates.Stamp{Year: t.Year(), Month: t.Month(), Day: t.Day(), HasTime: true, Hour: t.Hour(), Minute: t.Minute()}
	}
	d.lower = lowerASCII(d.text)
	d.hits = findHits(d.lower)
	d.all = d.cues(span{0, len(d.text)})
	d.sentences = make([]sentence, 0, strings.Count(d.text, "\n")+1)
	d.cut(len(subject))
	mentions, times := d.findDates(part.Date, dayFirst)
	d.resolveWeekdays(mentions)
	for i := range d.sentences {
		s := &d.sentences[i]
		hits := d.hitsIn(s.span)
		for k := range hits { // A very long sentence is cut at any place, even inside a phrase.
			hits[k].to = min(hits[k].to, s.to)
		}
		n := 0
		for n < len(mentions) && mentions[n].From < s.to {
			n++
		}
		d.crowded = d.crowded || n > mostInSentence
		s.mentions = mentions[:min(n, mostInSentence)]
		mentions = mentions[n:]
		n = 0
		for n < len(times) && times[n].From < s.to {
			n++
		}
		d.crowded = d.crowded || n > mostInSentence
		s.times = times[:min(n, mostInSentence)]
		times = times[n:]
		d.mark(s)
		if len(s.times) == 1 && s.times[0].On(d.now).End == none && strings.Contains(d.text[s.from:s.to], "受付時間") {
			s.cues &^= aside | hours // One time is when to come, and only a range is opening hours.
		}
		if d.isHours(s) {
			s.cues |= aside
		}
	}
	return d
}

// findDates reads 03/04 the way that the text's language and spelled dates show, if they do.
func (d *document) findDates(now time.Time, dayFirst bool) ([]dates.Mention, []dates.Time) {
	text, opts := d.text, dates.Options{Now: now, DayFirst: dayFirst}
	mentions, times := dates.FindWithTimes(text, opts)
	if others := d.lookalikes(mentions, times); len(others) > 0 {
		text = masked(text, others)
		mentions, times = dates.FindWithTimes(text, opts)
	}
	if !slices.ContainsFunc(mentions, func(m dates.Mention) bool { return m.Ambiguous }) {
		return mentions, times
	}
	votes := 0
	for _, m := range mentions {
		text := d.lower[m.From:m.To]
		if month := strings.Index(text, lowerASCII(m.Day.Month.String()[:3])); month >= 0 {
			if strings.Contains(text[:month], strconv.Itoa(m.Day.Day)) {
				votes++
			} else {
				votes--
			}
		}
	}
	if strings.ContainsAny(d.text, "のはをに") {
		votes = -1
	}
	if votes == 0 || votes > 0 == dayFirst {
		return mentions, times
	}
	return dates.FindWithTimes(text, dates.Options{Now: now, DayFirst: !dayFirst})
}

// A weekdayChoice has the two days that a plain "Friday" could mean.
type weekdayChoice struct{ coming, dated dates.Mention }

// resolveWeekdays points a plain "Friday" at the Friday that the text has dated before it.
func (d *document) resolveWeekdays(mentions []dates.Mention) {
	var dated [7]dates.Mention
	d.movedOn = map[int]weekdayChoice{}
	for i := range mentions {
		m := &mentions[i]
		before := &dated[instant(m.Day).Weekday()]
		if m.DayWritten && daysBetween(d.now, m.Day) >= 0 {
			*before = *m
		} else if m.WeekdayAlone && before.Day != none {
			shift := daysBetween(m.Day, before.Day)
			if shift > 0 {
				d.movedOn[m.From] = weekdayChoice{coming: *m, dated: *before}
			}
			m.Day, m.Start, m.End = before.Day, addDays(m.Start, shift), addDays(m.End, shift)
		}
	}
}

func addDays(s dates.Stamp, days int) dates.Stamp {
	if s != none {
		s.Year, s.Month, s.Day = instant(s).AddDate(0, 0, days).Date()
	}
	return s
}

// cut fills in the sentences. The subject ends at text[subject].
func (d *document) cut(subject int) {
	head := span{0, min(subject, longestSentence)}
	d.sentences = append(d.sentences, sentence{span: head, line: true, cues: d.cues(head)})
	at, paragraph, header := subject, 0, 0
	for line := range strings.Lines(d.text[subject:]) {
		start, end := at, at+len(strings.TrimRight(line, "\n "))
		at += len(line)
		if strings.Trim(line, "\n-=_* ") == "" {
			paragraph++
			continue
		}
		row := strings.Contains(line, " | ")
		if !row {
			header = 0
		}
		f, value := label(d.text[start:end])
		for from := start; from < end; f, value = noField, 0 {
			to := d.sentenceEnd(from, end, row || f != noField)
			s := sentence{span: span{from, to}, paragraph: paragraph, field: f, value: min(from+value, to), header: header}
			s.line = from == start && to == end && !hasSuffix(d.text[from:to], ".", "。", "?", "!") || row
			s.cues = d.cues(s.span)
			d.sentences = append(d.sentences, s)
			from = to
		}
		if row && header == 0 {
			header = len(d.sentences) - 1
		}
	}
}

var abbreviations = set(`mr mrs ms dr prof st vs no rm approx jan feb mar apr jun jul aug sep sept oct nov dec
	mon tue tues wed thu thur thurs fri sat sun`)

// sentenceEnd returns the end of the first sentence in text[from:end]. If whole is set, full stops
// inside the line do not end it.
func (d *document) sentenceEnd(from, end int, whole bool) int {
	for i, r := range d.text[from:end] {
		at := from + i
		switch {
		case i >= longestSentence:
			return at
		case whole:
		case r == '。' || r == '！' || r == '？':
			return at + utf8.RuneLen(r)
		case (r == '.' || r == '!' || r == '?') && at+2 < end && d.text[at+1] == ' ' && !isLower(d.text[at+2]):
			word := d.lower[from+strings.LastIndexAny(d.lower[from:at], " (-")+1 : at]
			initial := word == "" || len(word) == 1 && !isDigit(word[0])
			if r != '.' || !initial && !abbreviations[word] && (i > 2 || !isDigit(word[0])) && !d.stopsInTime(word, at+2) {
				return at + 1
			}
		}
	}
	return end
}

// stopsInTime reports whether word is an "a.m" or "p.m" whose sentence goes on at text[next:].
func (d *document) stopsInTime(word string, next int) bool {
	return hasSuffix(word, "a.m", "p.m") && !functionWords[d.lower[next:wordEnd(d.lower, next)]]
}

// clause returns the part of s around at that no other date or time shares.
func (d *document) clause(s *sentence, at span) span {
	c := s.span
	for _, other := range slices.Backward(s.marks) {
		if _, end := d.lastJoint(span{other.to, at.from}); end > 0 {
			c.from = end
			break
		}
	}
	for _, other := range s.marks {
		if start, _ := d.lastJoint(span{at.to, other.from}); start > 0 {
			c.to = min(c.to, start)
			break
		}
	}
	return c
}

// lastJoint returns the last place within s where one clause ends and another starts, or zeros.
func (d *document) lastJoint(s span) (start, end int) {
	if s.from >= s.to {
		return 0, 0
	}
	for _, joint := range []string{";", ", and ", " but ", " then ", " followed by ", " and ", ", ", "、", ": ", "／", " / ", "("} {
		if i := strings.LastIndex(d.lower[s.from:s.to], joint); i >= 0 {
			return s.from + i, s.from + i + len(joint)
		}
	}
	return 0, 0
}

// mark notes where the sentence's dates and times are.
func (d *document) mark(s *sentence) {
	for _, m := range s.mentions {
		s.marks = append(s.marks, spanOf(m.Period))
	}
	for _, t := range s.times {
		// The "Night" of "Math Night 5:30" tells the half of the day, but is also part of the name.
		if hasPrefix(d.text[t.From:], "Night ", "Evening ", "Morning ", "Afternoon ") && t.From > s.from {
			t.From = min(wordEnd(d.lower, t.From)+1, t.To)
		}
		if hits := d.hitsIn(span{s.from, t.From}); len(hits) > 0 && hits[len(hits)-1].cue.any(noun) { // "parents' evening 4-7pm"
			t.From = min(max(t.From, hits[len(hits)-1].to), t.To)
		}
		s.marks = append(s.marks, span{t.From, t.To})
	}
	slices.SortFunc(s.marks, func(a, b span) int { return a.from - b.from })
}

// lead returns, in lower case, the text of s that comes before a position.
func (d *document) lead(s *sentence, at int) string {
	return strings.TrimRight(d.lower[min(s.from, at):at], " ")
}

// near returns the closest sentence to i that has a field, within the same block, or nil.
func (d *document) near(i int, f field) *sentence {
	const reach = 6
	steps := []int{1, -1}
	if f == titleField {
		steps = []int{-1, 1}
	}
	for _, sameParagraph := range []bool{true, false} {
		for _, step := range steps {
			for j := i + step; j > 0 && j < len(d.sentences) && (j-i)*step <= reach; j += step {
				s := &d.sentences[j]
				if sameParagraph && s.paragraph != d.sentences[i].paragraph || len(s.mentions) > 0 && s.field != f {
					break
				}
				if s.field == f && s.value < s.to && !d.headsTable(j) {
					return s
				}
			}
		}
	}
	return nil
}

// headsTable reports whether sentence i is a row of column names.
func (d *document) headsTable(i int) bool {
	s := &d.sentences[i]
	return s.header == 0 && strings.Count(d.text[s.from:s.to], " | ") > 1 && len(s.mentions)+len(s.times) == 0
}
