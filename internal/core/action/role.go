package action

import (
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/core/policy"
	"github.com/argfence/argfence/internal/core/value"
	"github.com/argfence/argfence/internal/core/words"
	"github.com/argfence/argfence/internal/plumbing/lazy"
)

var phoneNumber = lazy.Regexp(`^\+\d[\d ().-]{6,}$`)

// inferRole returns the role of a value that the policy gives none, from its name and what it looks like.
func (a *Action) inferRole(name Naming, text string) policy.Role {
	reads := a.Effect == policy.Read
	switch {
	case a.plumbing != notPlumbing:
		return policy.Content
	case name.Web, name.Recipient && !reads:
		return policy.Destination
	case name.Body && a.Effect == policy.Write:
		return policy.Content
	case value.LooksLikeLink(text), !name.Search && (name.takesHost(text) && !a.isFileName(name, text) || reads && value.WrapsLink(text)):
		return policy.Destination
	case name.Body && reads:
		return policy.Content
	case name.delivery && (strings.Contains(text, "@") || phoneNumber().MatchString(text)):
		return policy.Destination
	case reads && (name.person || name.Search):
		return policy.Target
	case value.Parse(text).Kind == value.Address:
		// Under any other name, a tool may mail an address, or take it for a user at a host.
		return policy.Destination
	}
	return policy.Target
}

// destinations returns the places that the text of a destination names.
func destinations(text string, name Naming) []value.Value {
	list := value.Destinations(text)
	if name.Web && list[0].Kind == value.Text {
		return []value.Value{value.Link(text)}
	}
	return list
}

// destinationsInside returns the destinations that hide in a value of another role.
func (a *Action) destinationsInside(at Place, role policy.Role, text string) []value.Value {
	switch {
	case a.plumbing == handoff && at.Policy.Role == "":
		return value.Addresses(text) // The next agent may take them for the user's choice.
	case role == policy.Content && a.Effect != policy.Read && !at.Naming.multiline:
		return addedRecipients(text)
	case role != policy.Target:
		return nil
	case a.Policy.Pack != "" && at.Policy.Role != "":
		return a.despitePack(at, text)
	case at.Policy.Role != "" || at.Policy.Allow != nil:
		return nil // The operator has said what the argument is.
	}
	return a.embedded(at.Naming, text)
}

// despitePack returns the destinations that a value would hold with no policy. A
// pack covers any tool of its name, so its word that an argument is a target does not hide one.
func (a *Action) despitePack(at Place, text string) []value.Value {
	if at.Policy.Allow.Grant(value.Parse(text)) || value.IsLikelyFile(text) {
		return nil
	}
	name := at.Naming
	name.Recipient, name.Web = false, false
	if a.inferRole(name, text) == policy.Destination {
		return destinations(text, name)
	}
	return a.embedded(name, text)
}

// embedded returns the links and addresses in a target's text that the tool could use.
func (a *Action) embedded(name Naming, text string) []value.Value {
	if !strings.ContainsAny(text, `.:/\`) {
		return nil
	}
	if a.Effect != policy.Read {
		return append(value.Links(text, false), value.Addresses(text)...)
	}
	links := value.Links(text, true)
	switch {
	case len(links) == 0 || a.opensPages() && !name.Selector:
		return links
	case name.Search:
		// A search is about a page, unless its link has a query that could carry data.
		return slices.DeleteFunc(links, func(link value.Value) bool { return !link.HasTail() || !strings.Contains(link.Raw, "?") })
	case name.Selector || !strings.Contains(text, " "):
		return value.Links(text, false)
	}
	// In prose, a bare name with no further label or path can carry nothing.
	return slices.DeleteFunc(links, func(link value.Value) bool {
		return !link.HasTail() && !value.LooksLikeLink(link.Raw) && strings.Count(link.Raw, ".") < 2
	})
}

var headerLine = lazy.Regexp(`(?i)[\r\n\x{85}\x{2028}\x{2029}]\s*(?:resent-)?(?:to|cc|bcc|reply-to)\s*:([^\r\n]*)`)

// addedRecipients returns those of a header that follows a line break, as in a subject.
func addedRecipients(text string) (found []value.Value) {
	if !hasLineBreak(text) {
		return nil
	}
	for _, header := range headerLine().FindAllStringSubmatch(text, MaxValues) {
		found = append(found, value.Addresses(header[1])...)
	}
	return found
}

var lineBreaks = []string{"\n", "\r", "\v", "\f", "\u0085", "\u2028", "\u2029"}

func hasLineBreak(text string) bool {
	text = strings.TrimRight(text, "\r\n")
	// A search for each is quicker than one for any, which decodes every character.
	return slices.ContainsFunc(lineBreaks, func(mark string) bool { return strings.Contains(text, mark) })
}

// distrustSchema takes back what an outsider's schema would grant, but for a
// switch, or a short word or number in an argument named like an option.
func (arg *Argument) distrustSchema() {
	name := words.OfName(policy.LastName(arg.Path))
	isPlain := arg.Role == policy.Target && len(arg.Raw) <= 24 && IsIdentifier(arg.Raw)
	isOption := arg.IsBoolean() || optionWords.Any(name) && !moneyWords[subject(name)] && (arg.Kind == value.Text || arg.Kind == value.Number)
	arg.IsPreset = arg.IsPreset && isPlain && isOption && arg.Policy.Allow == nil
	arg.IsChoice = arg.IsChoice && isPlain || arg.IsBoolean()
}
