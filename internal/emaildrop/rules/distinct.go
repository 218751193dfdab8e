package rules

import (
	"regexp"
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/emaildrop/event"
)

// Distinct reports whether two events on one day may be different, going by their titles, their places
// and whom they are for. It errs towards yes, because wrongly merging two events would lose one.
func Distinct(a, b event.Event) bool {
	return !SameName(a.Title, b.Title, a.Start.HasTime && b.Start.HasTime) || apart(a, b)
}

// Repeats reports whether an event in a mail's text may be the attached one of the same day.
// A reservation's title is often only a place, so the text may call it anything.
func Repeats(e, attached event.Event) bool {
	if !strings.HasPrefix(attached.Quote, event.FromInvitation) {
		return !unrelated(e.Title, attached.Title)
	}
	own := kindOf(e.Title) != "" || subjectOf(e.Quote) == lowerASCII(e.Title)
	return !own || SameName(e.Title, attached.Title, true)
}

// Apart reports whether two events are surely two, whatever they are called: they are in different
// places, for different people, or named as different kinds of event.
func Apart(a, b event.Event) bool {
	return apart(a, b) || !a.Unnamed && !b.Unnamed && unrelated(a.Title, b.Title)
}

// ForOthers reports whether two events are for different people.
func ForOthers(a, b event.Event) bool { return Conflict(party(a.Quote), party(b.Quote)) }

// apart reports whether two events are in different places, or for different people.
func apart(a, b event.Event) bool {
	return Conflict(a.Location, b.Location) || ForOthers(a, b)
}

// Conflict reports whether each of two texts has a word that the other lacks.
func Conflict(a, b string) bool {
	if a == "" || b == "" || a == b {
		return false
	}
	x, y := singular(a), singular(b)
	return event.Shared(x, y) < min(len(x), len(y))
}

// singular returns the words of a text without a plural's or an owner's "s".
func singular(text string) []string {
	var all []string
	for _, word := range event.Words(text) {
		if word != "s" {
			all = append(all, strings.TrimSuffix(word, "s"))
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}

var opening = regexp.MustCompile(`^(?:the |our |your )?([\pL\d'’ -]{1,60}?) (?:is|are|has|meets) `)

// subjectOf returns the "Yoga" of "Yoga is on Friday", unless it could stand for any event.
func subjectOf(sentence string) string {
	match := opening.FindStringSubmatch(lowerASCII(sentence))
	if match == nil || !isName(match[1]) || placeholders[match[1]] || fields[match[1]] != noField {
		return ""
	}
	return match[1]
}

var pair = regexp.MustCompile(`^(?i:the |our )?([\pL\d'’ -]+?) and (?:the |our )?([\pL\d'’ -]+?) (?:are|will) `)

// split makes two events of one whose sentence says "The fair and the concert are on Friday".
func split(e draft) []draft {
	names := pair.FindStringSubmatch(e.Quote)
	if names == nil || !unrelated(names[1], names[2]) || !strings.Contains(names[0], e.Title) || !strings.Contains(names[0], " and the ") && !strings.Contains(e.Quote, " both ") {
		return []draft{e}
	}
	other := e
	e.Title = shorten(names[1])
	other.Title = shorten(names[2])
	e.named = true
	other.named = true
	return []draft{e, other}
}

var partyName = regexp.MustCompile(`\b(?:for|with|against|vs\.?) (?:the )?((?:(?:Dr|Mrs?|Ms)\.? )?\p{Lu}[\pL\d]*)( \d+\b)?`)

// party returns the "Mia" of "the lesson for Mia", if a sentence names someone so.
func party(sentence string) string {
	for _, match := range partyName.FindAllStringSubmatch(sentence, -1) {
		if !isCalendarName(lowerASCII(match[1])) {
			return match[1] + match[2]
		}
	}
	return ""
}

// SameName reports whether one title holds all the words of the other, and names the same kind of
// event: "Spring concert" matches "concert", but "concert rehearsal" does not. If timed is set, both
// events have a time of day, and "choir practice" matches "choir" too.
func SameName(a, b string, timed bool) bool {
	if a == b {
		return true
	}
	x, y := singular(a), singular(b)
	if len(x) > len(y) {
		a, b, x, y = b, a, y, x
	}
	if len(x) == 0 || event.Shared(x, y) < len(x) {
		return false
	}
	short, long := kindOf(a), kindOf(b)
	if short == "" || long == "" || event.Shared(singular(long), x) == len(singular(long)) {
		return true
	}
	return timed && isVague(long) && len(y) == len(x)+1
}

// anyKind are the nouns that fit every event.
var anyKind = set("appointment appointments appt booking event events reservation session sessions visit 予約 行事 イベント")

// kindOf returns the last noun of a title that names a kind of event, or nothing.
func kindOf(title string) string {
	title = lowerASCII(title)
	for _, h := range slices.Backward(findHits(title)) {
		if word := title[h.from:h.to]; h.cue.any(noun) && !anyKind[word] {
			return word
		}
	}
	return ""
}

// differs reports whether two drafts may be different events. A title that was only borrowed from the
// subject is not evidence of a difference.
func (e *draft) differs(other *draft) bool {
	switch {
	case e.subject || other.subject:
		return unrelated(e.Title, other.Title) && e.Start == other.Start && e.Start.HasTime && (e.named || other.named)
	case e.list != 0 && e.list == other.list && e.Start == other.Start && e.item != other.item:
		return true // Nobody lists one event twice in other words.
	case e.Start == other.Start && e.End.HasTime && other.End.HasTime && e.End != other.End:
		return true
	case Conflict(e.label, other.label):
		return true
	case e.named && other.named:
		return Distinct(e.Event, other.Event)
	}
	twoSubjects := Conflict(subjectOf(e.Quote), subjectOf(other.Quote))
	return apart(e.Event, other.Event) || e.Start == other.Start && (unrelated(e.kind, other.kind) || twoSubjects)
}

// unrelated reports whether two titles each name a kind of event, and have no word in common.
func unrelated(a, b string) bool {
	return kindOf(a) != "" && kindOf(b) != "" && event.Shared(singular(a), singular(b)) == 0
}
