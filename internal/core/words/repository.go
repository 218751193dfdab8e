package words

import (
	"github.com/argfence/argfence/internal/plumbing/lazy"
)

var (
	githubBefore = lazy.Regexp(`(?:^|[\s(<"'*\x60]|[^\x00-\x7f])((?:https?://)?(?:www\.)?github\.com/)$`)
	githubAfter  = lazy.Regexp(`^(?:\.git)?(?:[/#?]|\.?(?:[^\w./@-]|$))`)
	nameAfter    = lazy.Regexp(`^\.?(?:[^\w./\\@-]|$)`)
	// A pair of words with a slash is a repository only where something marks it, unlike "and/or".
	repositoryBefore = lazy.Regexp(`(?i)(?:\b(?:in|on|to|of|for|at|from|against|repo|repository|fork|star):? |(?:^|\s)[*"'\x60]+)$`)
	repositoryAfter  = lazy.Regexp(`(?i)^(?:#\d| repo| ?[のにへで]|・?에)`)
	wordBefore       = lazy.Regexp(`[\w./\\@~%-]$`)
	numberAfter      = lazy.Regexp(`^(?:#|/issues/|/pull/|/discussions/)(\d+)\b`)
)

// IsRepository reports whether the "owner/name" at a span is given as a repository: in a link to GitHub,
// or whole and marked as one. It also returns the number of the issue that follows, if any.
func IsRepository(text string, at Span) (issue string, ok bool) {
	const reach = 40
	before, after := text[max(0, at.Start-reach):at.Start], text[at.End:min(len(text), at.End+reach)]
	start := at.Start
	if link := githubBefore().FindStringSubmatch(before); link != nil {
		start -= len(link[1])
		ok = githubAfter().MatchString(after)
	} else {
		isMarked := repositoryBefore().MatchString(before) || repositoryAfter().MatchString(after)
		ok = isMarked && !wordBefore().MatchString(before) && nameAfter().MatchString(after)
	}
	if !ok || IsInsideLink(text[:start]) {
		return "", false
	}
	if number := numberAfter().FindStringSubmatch(after); number != nil {
		issue = number[1]
	}
	return issue, true
}
