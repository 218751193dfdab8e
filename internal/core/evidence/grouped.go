package evidence

import (
	"strings"

	"github.com/argfence/argfence/internal/core/action"
	"github.com/argfence/argfence/internal/core/policy"
	"github.com/argfence/argfence/internal/core/value"
	"github.com/argfence/argfence/internal/core/words"
)

// This file finds a phone, account or card number that the user typed with other separators.

// typedInGroups returns where the user typed a phone, account or card number with other separators.
func (q *Inquiry) typedInGroups(a *action.Argument) sighting {
	const longID, ending = 10, 7 // digits
	key := value.Ungrouped(a.Raw)
	if key == "" {
		return sighting{}
	}
	// Without this, the range "1000-2000" would name the amount 10002000.
	if !a.IsDestination() && (len(key) < longID || words.QuantityMark(policy.LastName(a.Path)) != nil) {
		return sighting{}
	}
	for _, matches := range []func(typed, key string) bool{isSameNumber, value.DiffersByCountry} {
		s := q.seek(typedNumbers, value.Part(key[len(key)-ending:]), 0, len(q.c.entries), func(s sighting) bool {
			typed, _, _ := strings.Cut(s.text, " ")
			return matches(typed, key)
		})
		if s.isFound() {
			_, s.text, _ = strings.Cut(s.text, " ")
			s.at = value.Span{End: len(s.text)}
			return s
		}
	}
	return sighting{}
}

// isSameNumber lets a call leave out a plus sign. To add one would turn the first digits into a country.
func isSameNumber(typed, key string) bool { return typed == key || typed == "+"+key }

// numbersOf returns a passage for each grouped number in the user's words: the number without its
// separators, a space, and the number as it was typed.
func numbersOf(text string) []value.Passage {
	list := []value.Passage{}
	for _, at := range value.GroupedIn(text) {
		if written := text[at.Start:at.End]; !isInsideLink(text, at.Start) {
			list = append(list, value.Passage{Text: value.Ungrouped(written) + " " + written})
		}
	}
	return list
}

// isInsideLink is [words.IsInsideLink] at a bounded cost. Far into an unbroken run, it says yes.
func isInsideLink(text string, at int) bool {
	const reach = 512
	before := text[max(0, at-reach):at]
	return at > reach && !strings.ContainsAny(before, " \n") || words.IsInsideLink(before)
}

// typedNumber returns the user's spelling of a grouped number, if the call has another.
func (q *Inquiry) typedNumber(a *action.Argument) string {
	if a.Role == policy.Content || value.Ungrouped(a.Raw) == "" {
		return ""
	}
	typed := q.AsTyped(a)
	if typed == nil || typed.Key == a.Key {
		return ""
	}
	return value.Ungrouped(typed.Raw)
}

// IsRegrouped reports whether the model chose separators or letter case of its own for a typed number.
func (q *Inquiry) IsRegrouped(a *action.Argument) bool {
	return q.typedNumber(a) != "" && a.Raw != value.Ungrouped(a.Raw)
}

// ChangesCountry reports whether the model added a country code to a typed number, or left one out.
func (q *Inquiry) ChangesCountry(a *action.Argument) bool {
	typed := q.typedNumber(a)
	return typed != "" && !isSameNumber(typed, value.Ungrouped(a.Raw))
}

func (s *source) typedNumbers() []value.Passage {
	if s.numbers == nil {
		spellings := s.typedSpellings()
		s.numbers = numbersOf(spellings[len(spellings)-1].Text)
	}
	return s.numbers
}
