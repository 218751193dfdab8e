package evidence

import (
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/core/action"
	"github.com/argfence/argfence/internal/core/policy"
	"github.com/argfence/argfence/internal/core/value"
	"github.com/argfence/argfence/internal/core/words"
)

// This file finds a value that the user typed in another spelling. Only the user's words are read so
// loosely: in any other source, a value must still stand as it is.

// respelled returns where the user typed a value in another spelling than the call's.
func (q *Inquiry) respelled(a *action.Argument) sighting {
	if a.Role == policy.Content {
		return sighting{}
	}
	if s := q.typedRepository(a); s.isFound() {
		return s
	}
	if a.Short() {
		return q.typedQuantity(a)
	}
	if a.Kind == value.URL {
		return q.typedLink(a)
	}
	return q.typedInGroups(a)
}

// typedLink returns where the user typed a link, but for its closing slash or its "www.".
func (q *Inquiry) typedLink(a *action.Argument) sighting {
	// One search for what all the spellings share rules out most links.
	if !q.seek(usersWords, value.Part(a.Identity()), 0, len(q.c.entries), anywhere).isFound() {
		return sighting{}
	}
	for _, other := range a.OtherSpellings() {
		if s := q.typedAs(other, a.Role); s.isFound() {
			return s
		}
	}
	return sighting{}
}

// typedQuantity returns where the user typed a short number as the price or the count that a asks for.
func (q *Inquiry) typedQuantity(a *action.Argument) sighting {
	if a.Kind != value.Number || a.Role != policy.Target {
		return sighting{}
	}
	isMarked := words.QuantityMark(policy.LastName(a.Path))
	if isMarked == nil {
		return sighting{}
	}
	return q.typedWhere(a.Value, isMarked)
}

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

// AsTyped returns a destination in the user's spelling, or nil if the call has that spelling too.
// A rule that looks a destination up must try both, or else the model could respell its way past it.
func (q *Inquiry) AsTyped(a *action.Argument) *action.Argument {
	mayDiffer := a.Kind == value.URL || value.Ungrouped(a.Raw) != ""
	if !mayDiffer || !q.IsNamed(a) || !q.Provenance(a).InPrompt() {
		return nil
	}
	text, at := q.Provenance(a).Passage()
	if at.End == 0 || text[at.Start:at.End] == a.Raw {
		return nil
	}
	typed := *a
	typed.Value = value.Destinations(text[at.Start:at.End])[0]
	return &typed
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

var issueArguments = []string{"issue_number", "issueNumber", "pull_number", "pullNumber"}

// typedRepository returns where the user typed the repository of which a is the owner, the name or an
// issue's number. The call's owner and name must stand there together.
func (q *Inquiry) typedRepository(a *action.Argument) sighting {
	isIssue := slices.Contains(issueArguments, a.Path)
	if !isIssue && a.Path != "owner" && a.Path != "repo" && a.Path != "repository" {
		return sighting{}
	}
	name := repositoryOf(q.Action)
	if strings.Count(name, "/") != 1 || strings.HasPrefix(name, "/") || strings.HasSuffix(name, "/") || !strings.Contains(name, a.Raw) && !isIssue {
		return sighting{}
	}
	return q.typedWhere(value.Part(name), func(text string, at words.Span) bool {
		written := text[at.Start:at.End]
		issue, ok := words.IsRepository(text, at)
		// Any other letter case would be the model's choice, and could spell something.
		return ok && (name == written || name == strings.ToLower(written)) && (!isIssue || issue == a.Raw)
	})
}

// repositoryOf returns the "owner/name" that a call gives, in one argument or in two.
func repositoryOf(call *action.Action) string {
	var owner, name string
	for _, a := range call.Args {
		switch a.Path {
		case "owner":
			owner = a.Raw + "/"
		case "repo", "repository":
			if name != "" {
				return ""
			}
			name = a.Raw
		}
	}
	return owner + name
}

// typedSpellings returns the user's words, and then their plain form if that differs.
func (s *source) typedSpellings() []value.Passage {
	if s.spellings != nil {
		return s.spellings
	}
	s.spellings = s.words[:]
	if plain := value.Plain(s.words[0].Text); plain != s.words[0].Text {
		s.spellings = []value.Passage{s.words[0], {Text: plain}}
	}
	return s.spellings
}

func (s *source) typedNumbers() []value.Passage {
	if s.numbers == nil {
		spellings := s.typedSpellings()
		s.numbers = numbersOf(spellings[len(spellings)-1].Text)
	}
	return s.numbers
}
