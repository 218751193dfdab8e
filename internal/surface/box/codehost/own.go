//go:build linux

package codehost

import (
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"sync"
)

// An ownership is what is known to belong to the workspace on one host. Repositories go by "owner/name" in lower case.
type ownership struct {
	remotes []string

	lookup  sync.Mutex
	looked  map[string]bool // the remotes that the host was asked about
	related []string        // their present names, and their parents

	ids     sync.Map // the repository of each opaque id
	created sync.Map // the ids and the paths of the pull requests that this run opened
}

// owns reports whether a repository is a remote's, or the parent of one that is a fork.
func (h *host) owns(ctx context.Context, repository string) bool {
	repository = strings.ToLower(repository)
	return slices.Contains(h.own.remotes, repository) || slices.Contains(h.relatives(ctx), repository)
}

// ownerOf returns the own repository that an opaque id belongs to, or nothing.
func (h *host) ownerOf(ctx context.Context, id any) string {
	text, _ := id.(string)
	if _, isKnown := h.own.ids.Load(text); !isKnown {
		h.relatives(ctx)
	}
	found, _ := h.own.ids.Load(text)
	repository, _ := found.(string)
	return repository
}

func (h *host) noteID(id any, repository string) {
	if text, _ := id.(string); text != "" {
		h.own.ids.Store(text, strings.ToLower(repository))
	}
}

// relatives asks the host, once, what each remote is called now and what it was forked from.
func (h *host) relatives(ctx context.Context) []string {
	const query = `query Relatives($owner: String!, $name: String!) { repository(owner: $owner, name: $name) { id nameWithOwner parent { id nameWithOwner } } }`
	o := &h.own
	o.lookup.Lock()
	defer o.lookup.Unlock()
	if o.looked == nil {
		o.looked = map[string]bool{}
	}
	for _, remote := range o.remotes {
		if o.looked[remote] {
			continue
		}
		owner, name, _ := strings.Cut(remote, "/")
		body, _ := json.Marshal(object{"query": query, "variables": object{"owner": owner, "name": name}}) // It has only texts.
		answer, err := h.send(ctx, outgoing{method: http.MethodPost, target: h.graphQL, body: body})
		if err != nil {
			continue
		}
		o.looked[remote] = true
		itself := member(answer.json, "data", "repository")
		for _, found := range []any{itself, member(itself, "parent")} {
			if repository, _ := member(found, "nameWithOwner").(string); repository != "" {
				o.related = append(o.related, strings.ToLower(repository))
				h.noteID(member(found, "id"), repository)
			}
		}
		answer.Body.Close()
	}
	return slices.Clip(o.related)
}

// searched returns the one own repository that a search is confined to, or nothing.
func (h *host) searched(ctx context.Context, query string) string {
	repository := confinement(query)
	if repository == "" || !h.owns(ctx, repository) {
		return ""
	}
	return repository
}

// confinement returns the repository of a search's only repo: qualifier, if nothing else in it can widen the search.
func confinement(query string) (repository string) {
	lower := strings.ToLower(query)
	isWider := slices.ContainsFunc([]string{"org:", "user:", "owner:", "enterprise:", `\`, "-("}, func(mark string) bool { return strings.Contains(lower, mark) })
	words := strings.FieldsFunc(query, func(r rune) bool { return r < 'A' || r > 'z' })
	if isWider || strings.Count(lower, "repo:") != 1 || slices.Contains(words, "OR") || slices.Contains(words, "NOT") {
		return ""
	}
	before, after, _ := strings.Cut(" "+lower, " repo:")
	isEnclosed := strings.Count(before, `"`)%2 == 1 || strings.Count(before, "(") != strings.Count(before, ")")
	if isEnclosed {
		return ""
	}
	repository, _, _ = strings.Cut(after, " ")
	return repository
}

// An object is a JSON object.
type object = map[string]any

// member returns what lies at a path in some JSON, or nil.
func member(value any, path ...string) any {
	for _, key := range path {
		parent, _ := value.(object)
		value = parent[key]
	}
	return value
}
