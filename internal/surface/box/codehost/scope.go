//go:build linux

package codehost

import (
	"slices"
	"strings"
)

// A scope says how much a query may select of an object. GitHub's objects all lead to
// one another, so only listed fields are followed, and the scope narrows where one leaves the repository.
type scope int

const (
	unlisted  scope = iota
	inside          // a part of an own repository
	nameplate       // a person, a team, or a repository or issue that may be another's: only what names it
	board           // a project that an issue is on
	schema          // the API's description of itself
)

// The fields that lead on from an object inside a repository.
const (
	listFields   = `nodes edges node pageInfo`
	insideFields = `pullRequest pullRequests issue issues issueOrPullRequest comment comments commentEdge reviews latestReviews latestOpinionatedReviews
		pullRequestReview reviewThreads thread replyTo reviewRequests commits commit originalCommit mergeCommit potentialMergeCommit parents history
		authors committer files statusCheckRollup status contexts checkRunCountsByState statusContextCountsByState checkSuite checkSuites checkRuns
		annotations steps workflowRun workflow label labels milestone milestones reactionGroups reactions autoMergeRequest mergeQueueEntry
		defaultBranchRef baseRef ref refs target object compare branchProtectionRule issueTemplates pullRequestTemplates
		release releases latestRelease subIssuesSummary issueDependenciesSummary licenseInfo primaryLanguage languages repositoryTopics topic codeOfConduct contactLinks fundingLinks`
	nameplateFields = `author editor user users owner actor assignees assignedActors assignableUsers suggestedActors mentionableUsers participants
		reactors mergedBy enabledBy resolvedBy requestedReviewer headRepositoryOwner watchers stargazers app issueType
		repository parent headRepository baseRepository templateRepository headRef
		closingIssuesReferences closedByPullRequestsReferences subIssues blockedBy blocking`
	boardFields = `projectCards projectItems`
)

// What may be selected beyond a repository.
const (
	pageLeaves      = `__typename totalCount hasNextPage hasPreviousPage endCursor startCursor cursor`
	nameplateLeaves = `id databaseId login name slug nameWithOwner number title state url sshUrl isPrivate isFork viewerPermission
		description color hasIssuesEnabled hasWikiEnabled mergeCommitAllowed rebaseMergeAllowed squashMergeAllowed`
	nameplateInner = `owner organization repository defaultBranchRef`
	boardLeaves    = `id name title optionId`
	boardInner     = `project column fieldValueByName`
)

// idHolders are the fields whose objects a post may name by id.
const idHolders = `repository pullRequest pullRequests issue issues issueOrPullRequest search label labels reviewThreads`

func isIn(list, name string) bool { return slices.Contains(strings.Fields(list), name) }

// after returns the scope of the object that a field leads to.
func (s scope) after(field string) scope {
	switch {
	case s == schema, isIn(listFields, field), s == inside && isIn(insideFields, field):
		return s
	case s == inside && isIn(nameplateFields, field), s == nameplate && isIn(nameplateInner, field):
		return nameplate
	case s == inside && isIn(boardFields, field), s == board && isIn(boardInner, field):
		return board
	}
	return unlisted
}

// shows reports whether a field that leads nowhere may be read.
func (s scope) shows(leaf string) bool {
	switch s {
	case inside:
		name := strings.ToLower(leaf)
		// An archive's address is signed, and the user's own mail addresses are private.
		isCredential := strings.Contains(name, "token") || strings.HasSuffix(name, "ballurl")
		return !isCredential && (!strings.HasPrefix(name, "viewer") || !strings.Contains(name, "email"))
	case nameplate:
		return isIn(pageLeaves, leaf) || isIn(nameplateLeaves, leaf)
	case board:
		return isIn(pageLeaves, leaf) || isIn(boardLeaves, leaf)
	}
	return s == schema
}

// allows reports whether all that is selected in a field stays within a scope.
func (s scope) allows(field *shape) bool {
	for _, child := range field.children {
		// With a name, this field of an owner leads to any of their repositories.
		if child.name == "repository" && slices.ContainsFunc(child.arguments, func(given object) bool { return len(given) > 0 }) {
			return false
		}
		if child.children == nil && !s.shows(child.name) {
			return false
		}
		if child.children != nil && !s.after(child.name).allows(child) {
			return false
		}
	}
	return s != unlisted
}

// idsIn finds the ids that an answer gives as those of objects inside the repository. It goes by the
// fields that were asked for, not by the answer's keys, which an alias can choose.
func idsIn(field *shape, answer any, holdsID bool, found func(id any)) {
	if list, ok := answer.([]any); ok {
		for _, item := range list {
			idsIn(field, item, holdsID, found)
		}
		return
	}
	for key, child := range field.children {
		switch value := member(answer, key); {
		case value == nil:
		case child.name == "id" && holdsID:
			found(value)
		case inside.after(child.name) == inside:
			idsIn(child, value, isIn(idHolders, child.name) || holdsID && isIn(listFields, child.name), found)
		}
	}
}

// hideTitles blanks, in an answer, the title of each related issue that it does not show to be in an own repository.
func (s scope) hideTitles(field *shape, answer any, owns func(repository string) bool) (hid bool) {
	if list, ok := answer.([]any); ok {
		for _, item := range list {
			hid = s.hideTitles(field, item, owns) || hid
		}
		return hid
	}
	found, _ := answer.(object)
	for key, child := range field.children {
		switch {
		case found[key] == nil:
		case child.children != nil:
			hid = s.after(child.name).hideTitles(child, found[key], owns) || hid
		case s == nameplate && child.name == "title":
			repository, _ := unaliased(field, found, "repository", "nameWithOwner").(string)
			if !owns(repository) {
				found[key] = "(hidden by argfence)"
				hid = true
			}
		}
	}
	return hid
}
