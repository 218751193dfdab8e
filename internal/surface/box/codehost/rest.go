//go:build linux

package codehost

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// readable are the parts of a repository that hold its work. Hooks, keys, variables and alerts can hold credentials.
const readable = `pulls issues commits comments compare contents readme license git branches tags releases labels milestones assignees
	contributors languages topics statuses check-runs check-suites tarball zipball actions/runs actions/jobs actions/workflows actions/artifacts`

// restPosts are the posts, by method and path within a repository, with N for a number.
var restPosts = map[string]struct{ tool, fields string }{
	"POST pulls":                      {pullRequest, "title body head base draft maintainer_can_modify"},
	"PATCH pulls/N":                   {pullRequest, "title body"},
	"POST issues":                     {issue, "title body labels"},
	"POST issues/N/comments":          {comment, "body"},
	"POST pulls/N/comments":           {comment, "body commit_id path line side start_line start_side position in_reply_to subject_type"},
	"POST pulls/N/comments/N/replies": {comment, "body"},
	"POST pulls/N/reviews":            {comment, "body event commit_id comments"},
}

// ownPath splits a path into an own repository and the parts within it. The repository is empty for any other.
func (h *host) ownPath(ctx context.Context, u *url.URL) (repository string, within []string) {
	parts := segments(strings.TrimPrefix(u.Path, h.rest))
	if len(parts) < 3 || parts[0] != "repos" {
		return "", nil
	}
	repository = parts[1] + "/" + parts[2]
	// An escaped slash must not pass for one of those that set the repository apart.
	if !strings.HasPrefix(u.EscapedPath()+"/", h.rest+"/repos/"+repository+"/") || !h.owns(ctx, repository) {
		return "", nil
	}
	return strings.ToLower(repository), parts[3:]
}

// patternOf joins the parts of a path, with N for each number.
func patternOf(parts []string) string {
	parts = slices.Clone(parts)
	for i, part := range parts {
		parts[i] = strings.ToLower(part)
		if strings.Trim(part, "0123456789") == "" {
			parts[i] = "N"
		}
	}
	return strings.Join(parts, "/")
}

// restRead returns the listed operation that a GET is, or nil.
func (h *host) restRead(ctx context.Context, u *url.URL, hasStandIn bool) *operation {
	query, err := url.ParseQuery(u.RawQuery)
	if err != nil || query.Has("access_token") || query.Has("client_id") || query.Has("_method") {
		return nil
	}
	op := &operation{request: func(object) outgoing { return outgoing{method: http.MethodGet, target: u.RequestURI()} }}
	repository, within := h.ownPath(ctx, u)
	pattern := patternOf(within)
	isListed := slices.ContainsFunc(strings.Fields(readable), func(part string) bool { return strings.HasPrefix(pattern+"/", part+"/") })
	// A timeline quotes the issues of other repositories that mention this one, and an issue's relatives can lie anywhere.
	isWider := strings.HasPrefix(pattern, "issues/N/") && !slices.Contains([]string{"comments", "labels", "reactions", "events"}, within[2])
	switch path := strings.TrimPrefix(u.EscapedPath(), h.rest); {
	case repository != "" && (pattern == "" || isListed && !isWider) && h.readsOwnRefs(ctx, within, query):
		op.reads = []string{repository}
		op.answered = func(a *answer) { h.learnREST(a, repository, pattern) }
	case !hasStandIn:
		return nil
	case path == "/search/issues" && len(query["q"]) == 1 && h.searched(ctx, query.Get("q")) != "":
		op.reads = []string{confinement(query.Get("q"))}
	case path == "/user":
		op.reads = []string{"the user's name"}
		op.answered = keepPublicProfile
	case path == "/" || path == "/meta" || path == "/rate_limit":
		op.reads = []string{"the host's description"}
	default:
		return nil
	}
	return op
}

var numberedRepository = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`/repositories/\d+/`) })

func (h *host) learnREST(a *answer, repository, pattern string) {
	if pattern == "" || pattern == "pulls/N" || pattern == "issues/N" {
		// An issue that was moved answers from its new repository.
		if a.Request != nil && !strings.Contains(a.Request.URL.Path, "/repositories/") {
			h.noteID(member(a.json, "node_id"), repository)
		}
	}
	// The link to the next page names the repository by a number, which would not be known as its own.
	if link := a.Header.Get("Link"); link != "" {
		a.Header.Set("Link", numberedRepository().ReplaceAllLiteralString(link, "/repos/"+repository+"/"))
	}
}

func keepPublicProfile(a *answer) {
	profile, _ := a.json.(object)
	maps.DeleteFunc(profile, func(key string, _ any) bool {
		return !slices.Contains([]string{"login", "id", "node_id", "name", "type", "html_url"}, key)
	})
	text, _ := json.Marshal(profile) // It came from JSON.
	a.Body.Close()
	a.setBody(text)
}

// restPost returns the listed operation that a request with a body is, or nil.
func (h *host) restPost(ctx context.Context, method string, u *url.URL, fields object) *operation {
	repository, within := h.ownPath(ctx, u)
	route := method + " " + patternOf(within)
	listed, ok := restPosts[route]
	if !ok || !hasOnly(fields, listed.fields) || !h.postsOwnRefs(ctx, fields) {
		return nil
	}
	path := "/repos/" + repository + "/" + strings.ToLower(strings.Join(within, "/"))
	if _, isOurs := h.own.created.Load(path); method == http.MethodPatch && !isOurs {
		return nil
	}
	return &operation{
		post: &post{tool: listed.tool, Repository: repository, Operation: method + " " + strings.Join(within, "/"), Fields: fields},
		request: func(released object) outgoing {
			body, _ := json.Marshal(released) // It came from JSON.
			return outgoing{method: method, target: h.rest + path, body: body}
		},
		answered: func(a *answer) {
			if route == "POST pulls" {
				h.noteCreated(repository, member(a.json, "node_id"), member(a.json, "html_url"))
			}
		},
	}
}

// noteCreated notes a pull request that this run opened, and so may edit.
func (h *host) noteCreated(repository string, id, page any) {
	h.noteID(id, repository)
	if text, ok := id.(string); ok {
		h.own.created.Store(text, true)
	}
	if _, number, ok := strings.Cut(fmt.Sprint(page), "/pull/"); ok {
		h.own.created.Store("/repos/"+repository+"/pulls/"+number, true)
	}
}
