package rules

import (
	"cmp"
	"regexp"
	"strings"
)

// daysOff are the words for a day on which a school or an office is shut.
var daysOff = newLexicon(map[cue]string{1: `days_off day_off no_school closures school_holidays non-school_days half_days 休業日 休校日 休園日`})

// audiences follow "no school for", and are no reason.
var audiences = set("pupils students children all everyone")

// shut are the verbs that say so.
var shut = []string{" will be closed", " is closed", " are closed", " will close", " closed", " will be shut off", " will be shut", " is shut"}

var japaneseClosure = regexp.MustCompile(`休[校園館診]`)

// closure returns the title of a sentence such as "School will be closed on Friday for staff training".
func (d *document) closure(s *sentence, date span) string {
	c := d.clause(s, date)
	lower, name := d.lower[c.from:c.to], ""
	if turn := d.turningPoint(s, date); turn != "" {
		return turn
	}
	if word := japaneseClosure.FindString(lower); word != "" && !s.line {
		if cause, _, found := strings.Cut(d.text[min(date.to, c.to):c.to], "のため"); found {
			return word + "：" + strings.Trim(cause, "は、")
		}
		return ""
	}
	if at := strings.Index(lower, " reopen"); at >= 0 && c.from+at < date.from {
		verb := d.text[c.from+at : wordEnd(d.lower, c.from+at+1)]
		if verb == " reopen" && strings.Contains(lower, "will reopen") {
			verb = " will reopen"
		}
		return strings.TrimSpace(cmp.Or(openingName(d.text[s.from:c.from+at]), d.sender) + verb)
	}
	if at := strings.Index(lower, "no school"); at >= 0 && !s.line {
		name = d.text[c.from+at : c.from+at+len("no school")]
	}
	for _, verb := range shut {
		if at := strings.Index(lower, verb); at > 0 && name == "" && !s.line {
			end := c.from + at
			who := strings.TrimSpace(d.text[d.nameStart(c.from, end):end])
			if who == "" {
				who = d.sender
			}
			name = strings.TrimSpace(who + strings.NewReplacer(" will be", "", " is", "", " are", "").Replace(verb))
		}
	}
	if name == "" {
		return ""
	}
	for _, piece := range d.pieces(s, c) {
		for _, link := range []string{" for ", " due to ", " because of ", " in observance of ", " owing to "} {
			_, reason, _ := strings.Cut(piece, link)
			reason = openingName(strings.TrimPrefix(reason, "a "))
			if reason != "" && !audiences[lowerASCII(reason)] {
				return name + ": " + reason
			}
		}
	}
	return name
}

// turning matches the start or the end of a term, or of something like one.
var turning = regexp.MustCompile(`\b(?:(?:spring|summer|autumn|fall|winter|half|next) )?(?:term|semester|school|classes|season|registration|enroll?ment|holidays|break) ` +
	`(?:begins?|starts?|resumes?|opens|ends?|finish(?:es)?|breaks up)(?: on)?$`)

// turningPoint returns the "Term ends" that stands before a date, if there is one.
func (d *document) turningPoint(s *sentence, date span) string {
	const reach = 48
	lead := d.lead(s, date.from)
	if !hasSuffix(strings.TrimSuffix(lead, " on"), "s", "begin", "start", "resume", "end", "finish", "up") {
		return ""
	}
	from := max(len(lead)-reach, 0)
	at := turning.FindStringIndex(lead[from:])
	if at == nil {
		return ""
	}
	return strings.TrimSuffix(d.text[s.from+from+at[0]:s.from+from+at[1]], " on")
}

// underDaysOff returns the words by which the heading of line i's list calls its dates days off, if it does.
func (d *document) underDaysOff(i int) string {
	const reach = 12
	for j := i - 1; j > 0 && i-j <= reach; j-- {
		s := &d.sentences[j]
		if len(s.mentions) > 0 || !s.line {
			continue
		}
		if hits := daysOff.find(d.lower[s.from:s.to]); len(hits) > 0 {
			return d.text[s.from+hits[0].from : s.from+hits[0].to]
		}
		break
	}
	return ""
}

// isDayOff reports whether the words around a date say that a school or an office is shut on it.
func (d *document) isDayOff(s *sentence, date span) bool {
	c := d.clause(s, date)
	text := d.lower[c.from:c.to]
	return strings.Contains(text, "no school") || strings.Contains(text, "休") && japaneseClosure.MatchString(text)
}
