package evidence

import (
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/core/action"
	"github.com/argfence/argfence/internal/core/value"
	"github.com/argfence/argfence/internal/core/words"
)

// This file finds a repository that the user typed as "owner/name", and that a call gives in parts.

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
