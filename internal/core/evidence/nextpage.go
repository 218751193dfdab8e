package evidence

import (
	"strconv"

	"github.com/argfence/argfence/internal/core/action"
	"github.com/argfence/argfence/internal/core/policy"
	"github.com/argfence/argfence/internal/core/value"
	"github.com/argfence/argfence/internal/plumbing/lazy"
)

var (
	lastNumber = lazy.Regexp(`(\d+)\D*$`)
	// offsetName matches a whole name, since with no schema the model could put data in the rest of one.
	offsetName = lazy.Regexp(`^(?:offset|start(?:_(?:index|offset|line|char|at)|Index|Offset|Line|Char|At)?)$`)
)

// IsNextPage reports whether a number only says where a read goes on. It is the last number in the
// latest result from the same link, or the page after that result's. Either way the model had no choice.
func (q *Inquiry) IsNextPage(a *action.Argument) bool {
	link := q.Action.OnlyDestination()
	if a.Kind != value.Number || a.Raw != a.Key || q.Action.Effect != policy.Read || link == nil || link.Kind != value.URL {
		return false
	}
	isPage := a.Path == "page"
	if !isPage && !offsetName().MatchString(a.Path) {
		return false
	}
	linkOf := func(e *entry) []string { return []string{q.c.addressOf(e).Key} }
	pages := q.c.filed(question{topic: "pages by link"}, results, link.Key, linkOf)
	if len(pages) == 0 {
		return false
	}
	latest := &q.c.entries[pages[len(pages)-1]]
	if isPage {
		return a.Raw == strconv.Itoa(pageNumber(q.c.callOf(latest))+1)
	}
	const reach = 200 // A tool says where to go on at the very end.
	text := latest.text()
	last := lastNumber().FindStringSubmatch(text[max(0, len(text)-reach):])
	return last != nil && last[1] == a.Raw
}

// pageNumber returns the page that a call asked for. With none given, that is the first.
func pageNumber(call *action.Action) int {
	for _, a := range call.Args {
		if n, err := strconv.Atoi(a.Raw); err == nil && a.Path == "page" {
			return n
		}
	}
	return 1
}
