package rules

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/argfence/argfence/internal/core/dates"
	"github.com/argfence/argfence/internal/emaildrop/event"
)

// This file reads the moves that give no new date: by a length of time, or to another place.

var (
	// changedThing matches the subject of a sentence, up to the words that move it.
	changedThing = regexp.MustCompile(`^(?:.*、)?([^、]+?)[はをが]|` +
		`^(?:.*(?:[,:;—–]| -|\bso|\bbut|\bthat) )?(?:the |our |your )?([\w§'. -]+?)(?:'s)?(?: (?:is|are|has|have|was|will|been|be|being|now|got|had|to|starts?|begins?|running|§|\d+|an?|one|half))*$`)
	// aspect matches the words for what is changed about an event, and those that stand for it.
	aspect = regexp.MustCompile(`\b(?:(?:start|starting|kick-?off|departure|time|date|venue|location|room|place|field)s?\b(?: of| for)?(?: the)?|it|this)\b|` +
		`(?:on |at )?§(?:'s|の)?|の?(?:開始|出発|集合)?(?:時間|時刻|日時|日程|会場|場所|開始)`)
)

// changedName returns what s says is changed: the "game" of "the game's start time has moved". It is
// empty if the sentence says only "it" or "the start time".
func (d *document) changedName(s *sentence, verb span) (name string, ok bool) {
	if object := d.object(s, verb); object != "" {
		return squeeze(aspect.ReplaceAllString(lowerASCII(object), " ")), true
	}
	if rest := d.pieces(s, span{verb.to, s.to}); len(rest) > 1 && strings.TrimSpace(rest[0]) == "" && hasPrefix(rest[1], "'s ", "’s ") {
		_, object, _ := strings.Cut(rest[1], " ") // as in "I am moving Monday's call"
		return lowerASCII(openingName(object)), true
	}
	lead := *s
	lead.to = verb.from
	text, _ := d.masked(&lead)
	if !strings.ContainsAny(text, "はをが") && strings.Contains(text, "、"+mark) {
		return "", true // Only a word of regret comes before the new time.
	}
	match := changedThing.FindStringSubmatch(text)
	if match == nil || writers[match[2]] {
		return "", false
	}
	return squeeze(aspect.ReplaceAllString(match[1]+match[2], " ")), true
}

// adjustment returns a move with nothing new in it yet, of the event that sentence i is about.
func (d *document) adjustment(i int, verb span) draft {
	s := &d.sentences[i]
	e := draft{Event: event.Event{Action: event.Move, Quote: d.quote(i)}, subject: i == 0}
	e.Title, e.named = d.title(i, s.span, timing{dates.Period{From: s.from, To: s.to}, i})
	if name, ok := d.changedName(s, verb); ok {
		e.About = name
		if name == "" {
			e.Title, e.named = shorten(d.subject()), false
		} else if !e.named && !strings.Contains(name, lowerASCII(e.Title)) && !d.sentences[i].cues.any(noun) {
			e.Title, e.named = shorten(name), true
		}
	}
	// Its day is in the sentence, or in one of those before it. The subject of a reply may be out of date.
	const reach = 2
	for _, j := range []int{i, i - 1, i - reach, 0} {
		if j < 0 || j == 0 && d.reply || len(d.sentences[j].mentions) == 0 {
			continue
		}
		if m := d.sentences[j].mentions[0]; j == i && m.To <= verb.from || len(d.sentences[j].mentions) == 1 && !d.holdsShift(m) {
			e.Was, e.ByWeekday = m.Day, m.WeekdayAlone
			break
		}
	}
	return e
}

var (
	shiftAmount = `(half an|an?|one|two|three|\d{1,3})[ -](minute|min|hour|day|week)s?( and a half)?`
	shiftWords  = regexp.MustCompile(`(?:(back|delayed|postponed|pushed|forward|up|earlier|later) (?:by |for )?` + shiftAmount + `|` + shiftAmount + ` (earlier|later))\b` +
		`|(\d{1,3})(分|時間|日|週間)(半)?(?:ほど)?(繰り下げ|遅らせ|遅れ|延期|繰り上げ|早め|早ま)`)
	shiftUnits = map[string]time.Duration{
		"minute": time.Minute, "min": time.Minute, "分": time.Minute, "hour": time.Hour, "時間": time.Hour,
		"day": 24 * time.Hour, "日": 24 * time.Hour, "week": 7 * 24 * time.Hour, "週間": 7 * 24 * time.Hour,
	}
	earlier = set("forward up earlier 繰り上げ 早め 早ま")
)

// shift returns by how much s moves something, as in "an hour later", and where it says so.
func (d *document) shift(s *sentence) (time.Duration, span) {
	text := d.lower[s.from:s.to]
	at := shiftWords.FindStringSubmatchIndex(text)
	if at == nil || hasSuffix(text[:at[0]], "月") {
		return 0, span{}
	}
	group := func(numbers ...int) (found string) {
		for _, n := range numbers {
			found += text[max(at[2*n], 0):max(at[2*n+1], 0)]
		}
		return found
	}
	amount, unit := group(2, 5, 9), shiftUnits[group(3, 6, 10)]
	n, _ := strconv.Atoi(amount)
	by := unit * time.Duration(cmp.Or(n, slices.Index([]string{"", "", "two", "three"}, amount)))
	switch {
	case amount == "half an":
		by = unit / 2
	case by < 0:
		by = unit
	}
	if group(4, 7, 11) != "" {
		by += unit / 2
	}
	if earlier[group(1, 8, 12)] {
		by = -by
	}
	return by, span{s.from + at[0], s.from + at[1]}
}

// holdsShift reports whether a date was read out of words such as "a week later".
func (d *document) holdsShift(m dates.Mention) bool {
	return shiftWords.MatchString(d.lower[m.From:m.To])
}

var japaneseNewPlace = regexp.MustCompile(`(?:会場|場所|教室)[はをが]、?(?:[^、。]*?から)?「?([^、。「」]+?)」?[にへ]変更`)

// newPlace returns the place that s moves something to.
func (d *document) newPlace(s *sentence, verb span) string {
	if match := japaneseNewPlace.FindStringSubmatch(d.text[s.from:s.to]); match != nil {
		return shorten(match[1])
	}
	named := hasPrefix(d.lower[verb.from:], "new venue", "new location")
	for _, piece := range d.pieces(s, span{verb.to, s.to}) {
		for _, joint := range []string{" to ", " is ", ": "} {
			_, rest, found := strings.Cut(piece, joint)
			if place := englishPlace("at " + rest); found && place != "" && strings.Contains(rest[:min(len(rest), len(place)+len("the "))], place) && (joint == " to " || named) {
				return shorten(place)
			}
		}
		if place := englishPlace(piece); place != "" && hasPrefix(d.lower[verb.from:], "is now", "will now") {
			return shorten(place)
		}
	}
	return ""
}
