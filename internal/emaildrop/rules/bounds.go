package rules

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/argfence/argfence/internal/core/dates"
)

// What the words before a date say about its place in a series.
const (
	opens cue = 1 << iota
	closes
	skips
)

var limits = newLexicon(map[cue]string{
	opens:  `start starts starting begin begins beginning first resume resumes from 初回 開始 開講`,
	closes: `until till through thru end ends ending last final finish finishes finishing 最終回 最終日 最終`,
	skips: `except excluding apart_from other_than but_not not_on skip skips skipping break week_off day_off no_class no_classes no_lesson+ no_session+ no_practice no_meeting
		no_game+ no_rehearsal no_training no_club 除く 除き 休み 休講 以外`,
})

// The bounds of a series are the days that a mail gives for it.
type bounds struct {
	first  dates.Mention
	dated  bool // first is set
	until  dates.Stamp
	except []dates.Stamp
	listed []dates.Mention // the written days that are none of these
}

// bounds returns the days of the series in sentence i. The sentences around it may give its first and
// last days; those are then marked, so that they make no events of their own.
func (d *document) bounds(i int) bounds {
	const reach = 3
	var b bounds
	s := &d.sentences[i]
	days := d.weekdays(s)
	for _, m := range s.mentions {
		b.take(m, d.limit(s, m))
	}
	for j := max(i-reach, 1); j < len(d.sentences) && j <= i+reach; j++ {
		o := &d.sentences[j]
		if j == i || o.paragraph-s.paragraph > 1 || s.paragraph-o.paragraph > 1 || o.cues.any(weekly|fortnightly|monthly|deadline|moved) || unrelated(d.quote(i), d.quote(j)) && !isPlain(d.quote(j)) {
			continue
		}
		for _, m := range o.mentions {
			role, ranged := d.limit(o, m), daysBetween(m.Day, m.End) > 6 && m.End != none
			fits := len(days) == 0 || slices.Contains(days, dayName(m.Day))
			wanted := role == opens && fits && !b.first.DayWritten || role == closes && b.until == none || ranged && role != skips && b.until == none && (fits || !o.cues.any(noun))
			if m.DayWritten && (wanted || role == skips && j > i && !o.cues.any(cancelled)) {
				b.take(m, role)
				o.bound = true
			}
		}
	}
	if b.until == none && b.dated {
		text := d.lower[s.from:s.to]
		if next := min(i+1, len(d.sentences)-1); toMonth.MatchString(d.quote(next)) && !d.sentences[next].cues.any(trade|deadline) && d.sentences[next].paragraph == s.paragraph {
			text = d.lower[s.from:d.sentences[next].to]
		}
		b.until = endOfMonth(text, b.first.Day)
		// "Every Friday in June" writes no first day, so the Fridays before June are left out.
		if b.until != none && !b.first.DayWritten && !toMonth.MatchString(text) {
			for day := b.first.Day; day.Month != b.until.Month; day = addDays(day, 1) {
				if slices.Contains(days, dayName(day)) {
					b.except = append(b.except, day)
				}
			}
		}
	}
	return b
}

// isPlain reports whether a sentence calls its events by no more than a general noun, such as "session".
func isPlain(sentence string) bool { return placeholders[kindOf(sentence)] }

// take records one date of a series.
func (b *bounds) take(m dates.Mention, role cue) {
	const longestBreak = 62 // days
	long := m.End != none && daysBetween(m.Day, m.End) > 0
	switch {
	case role == skips:
		b.except = append(b.except, m.Day)
		for n := 1; long && n <= min(daysBetween(m.Day, m.End), longestBreak); n++ {
			b.except = append(b.except, addDays(m.Day, n))
		}
		return
	case role == closes && !long:
		b.until = m.Day
		return
	case long && m.DayWritten:
		b.until = m.End.Date()
	case m.DayWritten:
		b.listed = append(b.listed, m)
	}
	if long {
		m.End = addDays(m.End, daysBetween(m.End, m.Day))
		if !m.End.HasTime {
			m.End = none
		}
	}
	if !b.dated || m.DayWritten && !b.first.DayWritten {
		b.first, b.dated = m, true
	}
}

// limit returns what the words beside m make of it: a first day, a last day, an exception, or nothing.
func (d *document) limit(s *sentence, m dates.Mention) cue {
	from, to := s.from, s.to
	for k, other := range s.mentions {
		switch {
		case other.From < m.From && !d.listed(span{other.To, s.mentions[k+1].From}):
			from = min(other.To, m.From)
		case other.From > m.From && !d.listed(span{s.mentions[k-1].To, other.From}):
			to = min(to, other.From)
		}
	}
	after := d.lower[min(m.To, to):to]
	switch {
	case hasPrefix(after, "まで") && m.End == none:
		return closes
	case hasPrefix(after, "から", "より"):
		return opens
	case isJapanese(after) && limits.cues(after).any(skips):
		return skips
	case !m.DayWritten:
		return 0
	}
	if noneThen.MatchString(d.lower[from:m.From]) {
		return skips
	}
	hits := limits.find(d.lower[from:m.From])
	if len(hits) == 0 {
		if hasSuffix(d.lead(s, m.From), " to", " -", "–") && from > s.from {
			return closes
		}
		return 0
	}
	if slices.ContainsFunc(hits, func(h hit) bool { return h.cue == skips }) {
		return skips
	}
	return hits[len(hits)-1].cue
}

var (
	noneThen  = regexp.MustCompile(`(?:^ ?|[(,;] ?|there(?:'s| is| will be) )no \pL+(?: \pL+)? on (?:the )?$`)
	lastMonth = regexp.MustCompile(`\b(?:until|till|through|throughout|during|in) (?:the end of )?(january|february|march|april|may|june|july|august|september|october|november|december)\b|(\d+)月(?:末まで|まで|いっぱい|中|の毎週)`)
	toMonth   = regexp.MustCompile(`\b(?:until|till|through) |まで|いっぱい`)
	howMany   = regexp.MustCompile(`\b(\d\d?|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve)[- ](?:more |weekly )?(week|lesson|session|class)|(?:全|計)(\d\d?)回`)
	numbers   = strings.Fields("zero one two three four five six seven eight nine ten eleven twelve")
)

// endOfMonth returns the last day of the month that a series lasts "until the end of", if it names one.
func endOfMonth(lower string, first dates.Stamp) dates.Stamp {
	match := lastMonth.FindStringSubmatch(lower)
	if match == nil {
		return none
	}
	month, _ := strconv.Atoi(match[2])
	if named, err := time.Parse("January", match[1]); err == nil {
		month = int(named.Month())
	}
	if month < 1 || month > 12 {
		return none
	}
	end := dates.Stamp{Year: first.Year, Month: time.Month(month) + 1, Day: 1}
	if time.Month(month) < first.Month {
		end.Year++
	}
	return addDays(end, -1)
}

// count returns how many weeks or meetings the series of sentence i has, or 0.
func (d *document) count(i int) (n int, weeks bool) {
	for _, j := range []int{i, i + 1, i - 1} {
		if j >= len(d.sentences) || j < 0 {
			continue
		}
		text := d.lower[d.sentences[j].from:d.sentences[j].to]
		for _, at := range howMany.FindAllStringSubmatchIndex(text, -1) {
			if hasSuffix(text[:at[0]], "every ", "in ", "within ", "first ", "last ") {
				continue
			}
			match := howMany.FindStringSubmatch(text[at[0]:])
			n, _ = strconv.Atoi(match[1] + match[3])
			return max(n, slices.Index(numbers, match[1])), match[2] == "week"
		}
	}
	return 0, false
}
