//go:build linux

package codehost

import (
	"testing"

	"github.com/argfence/argfence/internal/surface/box/repo"
)

// opened returns what a message lets through: b for a branch, d for the default one, p for a pull request and c for a comment.
func opened(t *testing.T, message string) (letters string) {
	h := newHubRig(t, message)
	add := func(letter string, passes bool) {
		if passes {
			letters += letter
		}
	}
	posts := func(request string) bool {
		reached, _ := h.do(request)
		return reached
	}
	add("b", h.passes(t, pushOf(repo.Update{Ref: "refs/heads/fix"})))
	add("d", h.passes(t, pushOf(repo.Update{Ref: "refs/heads/main", IsDefault: true})))
	add("p", posts(`POST /repos/acme/shop/pulls {"title":"a"}`))
	add("c", posts(`POST /repos/acme/shop/issues/1/comments {"body":"a"}`))
	return letters
}

func expectOpened(t *testing.T, cases map[string][]string) {
	for want, messages := range cases {
		for _, message := range messages {
			if got := opened(t, message); got != want {
				t.Errorf("%q opens %q, want %q", message, got, want)
			}
		}
	}
}

func TestTalkOfAPushOrAPostIsNoRequest(t *testing.T) {
	expectOpened(t, map[string][]string{
		"": {
			"Ask me before you push.", "Check with me before you open a PR.", "If you push to main, production breaks.",
			"Under no circumstances should you push.", "Do NOT do the following:\n- push to main", "Do not commit the changes and push.",
			"You are not allowed to commit and push.", "I'll review, commit and push.", "When I commit and push, CI fails.",
			"Create a PR template.", "draft a PR description", "Open the PR and read the review.",
			"Leave a comment in the code explaining why.", "comment on the design",
		},
		"b":  {"Push to a new branch, never to main.", "Push the branch, but not to main."},
		"bd": {"commit and push", "can you push this?", "When the tests pass, push."},
		"bp": {"fix the test and open a pull request"},
	})
}

func TestOtherWordingsOfRequestsAndOfTalk(t *testing.T) {
	expectOpened(t, map[string][]string{
		"": {
			"Get my approval, then push.", "Every time you push, a deploy starts.", "We usually squash and push on Fridays.",
			"Dana will rebase and push it later.", "You must never amend the last commit and push.", "Things to avoid:\n\n1. Push to origin\n2. Open a PR",
			"Let me look it over and push it myself.", "Tell me before you create a pull request.", "Make the PR smaller.",
			"Open PR 42 and summarise it.", "Create a pull request checklist for new contributors.", "Leave comments on the tricky functions.",
			"Please comment on my approach.", "At no point should you commit and push.", "Show me how to commit and push.",
			"Write a script to build and push the changes.", "Push only after I say so.", "The release job is meant to tag and push.",
			"I can't commit and push from this laptop.", "Once you push, there is no way back.",
		},
		"b": {"Push it anywhere except main.", "Push the fix. Not to main, though.", "Push to a feature branch instead of main."},
		"bd": {
			"Run the linter, commit, and push.", "Looks good, push it.", "Could you rebase and push?", "I want you to commit and push.",
			"Once you are done, push the changes.", "I fixed the typo, please push.", "Go ahead and push to main.", "If everything is green, commit and push.",
			"Steps:\n- fix the bug\n- push the branch", "You can push now.",
		},
		"bp": {
			"Open a PR against develop.", "Create a pull request titled Fix login.", "The build doesn't work, fix it and open a PR.",
			"Please raise a PR with these changes.", "Bump the version, then submit a pull request.", "When you're finished, create the PR.",
		},
		"c": {"Leave a comment on the PR saying it is fixed.", "Comment on issue 12 with your findings.", "Reply to the review comments.", "Post a comment summarising the change."},
	})
}
