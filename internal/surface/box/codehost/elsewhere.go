//go:build linux

package codehost

import (
	"context"
	"net/url"
	"slices"
	"strings"
)

// refArguments take a ref, which may name another fork, as in "owner:branch".
const refArguments = `head base headRef headRefName baseRefName qualifiedName ref sha`

// staysHome reports whether an argument names no repository, owner or node but an own one. It goes by
// the kind of the argument's name, so that it also holds for fields that the host adds later.
func (h *host) staysHome(ctx context.Context, name string, value any) bool {
	switch value := value.(type) {
	case nil, bool:
		return true
	case []any:
		return !slices.ContainsFunc(value, func(item any) bool { return !h.staysHome(ctx, name, item) })
	case object:
		for inner, item := range value {
			if !h.staysHome(ctx, inner, item) {
				return false
			}
		}
	}
	switch {
	case name == "id", name == "ids", strings.HasSuffix(name, "Id"), strings.HasSuffix(name, "Ids"):
		return h.ownerOf(ctx, value) != ""
	case isIn(refArguments, name):
		ref, isText := value.(string)
		return isText && h.ownsRef(ctx, ref)
	}
	isKind := func(kind string) bool { return strings.Contains(strings.ToLower(name), kind) }
	return !slices.ContainsFunc([]string{"repo", "owner", "org", "login", "enterprise"}, isKind)
}

// selectsAtHome reports whether each argument below a field stays home.
func (h *host) selectsAtHome(ctx context.Context, field *shape) bool {
	leaves := func(arguments object) bool { return !h.staysHome(ctx, "", arguments) }
	for _, child := range field.children {
		if slices.ContainsFunc(child.arguments, leaves) || !h.selectsAtHome(ctx, child) {
			return false
		}
	}
	return true
}

// ownsRef reports whether a ref names no fork, or an own one, as in "owner:branch" and "owner:repository:branch".
func (h *host) ownsRef(ctx context.Context, ref string) bool {
	end := strings.LastIndex(ref, ":")
	if end < 0 {
		return true
	}
	fork := strings.ReplaceAll(strings.ToLower(ref[:end]), ":", "/")
	if strings.Contains(fork, "/") {
		return h.owns(ctx, fork)
	}
	return slices.ContainsFunc(h.own.remotes, func(remote string) bool { return strings.HasPrefix(remote, fork+"/") })
}

// postsOwnRefs reports whether the refs among a post's fields are own ones.
func (h *host) postsOwnRefs(ctx context.Context, fields object) bool {
	for name, value := range fields {
		if isIn(refArguments, name) && !h.staysHome(ctx, name, value) {
			return false
		}
	}
	return true
}

// readsOwnRefs is postsOwnRefs for a GET's query, and for its path within a repository.
func (h *host) readsOwnRefs(ctx context.Context, within []string, query url.Values) bool {
	refs := slices.Concat(query["ref"], query["sha"])
	if len(within) > 1 && !isIn("contents readme labels issues", within[0]) { // There a colon is a part of a name.
		both := strings.ReplaceAll(strings.Join(within[1:], "/"), "...", "..")
		refs = append(refs, strings.Split(both, "..")...)
	}
	return !slices.ContainsFunc(refs, func(ref string) bool { return !h.ownsRef(ctx, ref) })
}
