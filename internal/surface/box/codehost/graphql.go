//go:build linux

package codehost

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"

	"github.com/vektah/gqlparser/v2/ast"
)

// mutations are the posts, each with its input's type, the field that names its target, and the input's other fields.
var mutations = map[string]struct{ tool, input, target, fields string }{
	"createPullRequest":               {pullRequest, "CreatePullRequestInput", "repositoryId", "title body baseRefName headRefName draft maintainerCanModify"},
	"updatePullRequest":               {pullRequest, "UpdatePullRequestInput", "pullRequestId", "title body labelIds"},
	"createIssue":                     {issue, "CreateIssueInput", "repositoryId", "title body labelIds issueTemplate"},
	"addComment":                      {comment, "AddCommentInput", "subjectId", "body"},
	"addPullRequestReview":            {comment, "AddPullRequestReviewInput", "pullRequestId", "body event"},
	"addPullRequestReviewThreadReply": {comment, "AddPullRequestReviewThreadReplyInput", "pullRequestReviewThreadId", "body"},
}

// graphQLOperation returns the listed operation that a GraphQL request is, or nil.
func (h *host) graphQLOperation(ctx context.Context, request object) *operation {
	d := parse(request)
	switch {
	case d == nil:
		return nil
	case d.operation.Operation == ast.Query:
		return h.query(ctx, d)
	case d.operation.Operation == ast.Mutation:
		return h.mutation(ctx, d)
	}
	return nil
}

func (h *host) outgoingOf(d *document) outgoing {
	body, _ := json.Marshal(d.request()) // Its values came from JSON or GraphQL.
	return outgoing{method: http.MethodPost, target: h.graphQL, body: body}
}

func (h *host) query(ctx context.Context, d *document) *operation {
	op := &operation{request: func(object) outgoing { return h.outgoingOf(d) }}
	repositories := map[string]string{} // by key
	for key, field := range d.root.children {
		within, repository := h.rootScope(ctx, field.name, field.arguments[0])
		for _, arguments := range field.arguments[1:] {
			if _, other := h.rootScope(ctx, field.name, arguments); other != repository {
				return nil
			}
		}
		if !within.allows(field) || !h.selectsAtHome(ctx, field) {
			return nil
		}
		if repository == "" {
			op.reads = append(op.reads, field.name)
			continue
		}
		repositories[key] = repository
		op.reads = append(op.reads, repository)
	}
	slices.Sort(op.reads)
	op.answered = func(a *answer) {
		for key, repository := range repositories {
			idsIn(d.root.children[key], member(a.json, "data", key), true, func(id any) { h.noteID(id, repository) })
			h.hideTitles(ctx, a, key, d.root.children[key])
		}
	}
	return op
}

// hideTitles keeps the titles of other repositories' issues out of one field of an answer.
func (h *host) hideTitles(ctx context.Context, a *answer, key string, field *shape) {
	owns := func(repository string) bool { return h.owns(ctx, repository) }
	if inside.hideTitles(field, member(a.json, "data", key), owns) {
		text, _ := json.Marshal(a.json) // It came from JSON.
		a.setBody(text)
	}
}

// rootScope returns the scope of a field at a query's root, and the own repository that it reads, if any.
func (h *host) rootScope(ctx context.Context, field string, arguments object) (_ scope, repository string) {
	text := func(name string) string {
		value, _ := arguments[name].(string)
		return value
	}
	switch field {
	case "__typename", "__type", "__schema", "rateLimit":
		return schema, ""
	case "viewer":
		return nameplate, ""
	case "node":
		repository = h.ownerOf(ctx, arguments["id"])
	case "search":
		if isIn("ISSUE ISSUE_ADVANCED", text("type")) {
			repository = h.searched(ctx, text("query"))
		}
	case "repository":
		if named := text("owner") + "/" + text("name"); h.owns(ctx, named) {
			repository = named
		}
	}
	if repository == "" {
		return unlisted, ""
	}
	return inside, repository
}

func (h *host) mutation(ctx context.Context, d *document) *operation {
	if len(d.operation.SelectionSet) != 1 {
		return nil
	}
	field, isField := d.operation.SelectionSet[0].(*ast.Field)
	if !isField {
		return nil
	}
	selected := d.root.children[field.Alias]
	listed, isListed := mutations[field.Name]
	input, isObject := selected.arguments[0]["input"].(object)
	if !isListed || !isObject || !hasOnly(input, listed.target+" "+listed.fields+" clientMutationId") || !inside.allows(selected) {
		return nil
	}
	if !h.selectsAtHome(ctx, selected) || !h.postsOwnRefs(ctx, input) {
		return nil
	}
	target := input[listed.target]
	repository := h.ownerOf(ctx, target)
	if _, isOurs := h.own.created.Load(fmt.Sprint(target)); repository == "" || field.Name == "updatePullRequest" && !isOurs {
		return nil
	}
	return &operation{
		post: &post{tool: listed.tool, Repository: repository, Operation: field.Name, Fields: input},
		request: func(released object) outgoing {
			// However the input was written, it leaves as one variable, as it was released.
			field.Arguments = ast.ArgumentList{{Name: "input", Value: &ast.Value{Kind: ast.Variable, Raw: "input"}}}
			d.operation.VariableDefinitions = ast.VariableDefinitionList{{Variable: "input", Type: ast.NonNullNamedType(listed.input, nil)}}
			d.variables = object{"input": released}
			return h.outgoingOf(d)
		},
		answered: func(a *answer) {
			payload := member(a.json, "data", field.Alias)
			idsIn(selected, payload, false, func(id any) { h.noteID(id, repository) })
			h.hideTitles(ctx, a, field.Alias, selected)
			if field.Name == "createPullRequest" {
				h.noteCreated(repository, unaliased(selected, payload, "pullRequest", "id"), unaliased(selected, payload, "pullRequest", "url"))
			}
		},
	}
}

// unaliased returns what lies at a path in an answer, if each key there is its field's own name.
func unaliased(field *shape, answer any, path ...string) any {
	for _, name := range path {
		field = field.children[name]
		if field == nil || field.name != name {
			return nil
		}
	}
	return member(answer, path...)
}
