//go:build linux

package codehost

import (
	"context"
	"net/url"
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/core/value"
	"github.com/argfence/argfence/internal/surface/box/exit"
)

// The tools of the kinds of post.
const (
	pullRequest = "box_pull_request"
	issue       = "box_issue"
	comment     = "box_comment"
)

const postWouldPass = "It passes if the user asked for this kind of post, and each link in it leads into the repository, or was typed by the user or copied from a committed file."

// footerLinks are in the lines with which known clients sign their work.
var footerLinks = []string{"https://claude.com/claude-code", "https://claude.ai/code", "https://opencode.ai", "https://chatgpt.com/codex"}

// A post is text for an own repository.
type post struct {
	tool       string
	Repository string `json:"repository"`
	Operation  string `json:"operation"`
	Fields     object `json:"fields"`
}

// hasOnly reports whether each of some fields is in a list, whose names are set apart by spaces.
func hasOnly(fields object, list string) bool {
	for name := range fields {
		if !slices.Contains(strings.Fields(list), name) {
			return false
		}
	}
	// A review that approves can release a merge.
	event, isReview := fields["event"]
	return !isReview || event == "COMMENT"
}

// judgePost returns a post's fields as they may leave, or a refusal.
func (h *host) judgePost(ctx context.Context, p *post) (fields object, refusal string) {
	harmless := h.harmlessLinks(ctx, textsIn(p.Fields))
	result := h.Judge.Rule(ctx, exit.Case{Tool: p.tool, Args: p, WouldPass: postWouldPass, Evidence: func(c *core.Conversation) {
		c.AddOutput(core.Call{Tool: "known_links"}, "", harmless...)
	}})
	if result.Refusal != "" {
		return nil, result.Refusal
	}
	released, _ := decode([]byte(result.Arguments))
	fields, ok := member(released, "fields").(object)
	if !ok {
		return nil, "argfence removed a secret from this request, and what remains cannot be sent."
	}
	return fields, h.noteComposed(textsIn(fields))
}

// harmlessLinks returns the links of some texts that tell nobody anything. If there is another
// kind too it returns none, since the box could have put a copy of that one in an own link's path.
func (h *host) harmlessLinks(ctx context.Context, texts []string) (harmless []string) {
	for _, text := range texts {
		for _, link := range value.Links(text, false) {
			switch {
			case slices.Contains(footerLinks, link.Raw), h.leadsHome(ctx, link.Raw), h.Sources.Showing(ctx, link.Raw) != "":
				harmless = append(harmless, link.Raw)
			case !h.Judge.IsNamed(link.Raw):
				return nil
			}
		}
	}
	return harmless
}

// leadsHome reports whether a link stays in an own repository, however a browser reads it.
func (h *host) leadsHome(ctx context.Context, link string) bool {
	u, err := url.Parse(link)
	if err != nil || u.Scheme != "https" || u.User != nil || u.Host != h.name {
		return false
	}
	// A renderer turns an entity into a character, and may end the link before a second one.
	if strings.ContainsAny(link, `&\<>"'()[]`) || strings.Count(link, "//") > 1 {
		return false
	}
	parts := segments(u.Path)
	return len(parts) >= 2 && h.owns(ctx, parts[0]+"/"+parts[1])
}

// segments returns the parts of a decoded path, or nothing if a server could read it another way.
func segments(path string) []string {
	parts := strings.Split(strings.TrimSuffix(strings.TrimPrefix(path, "/"), "/"), "/")
	isOdd := func(part string) bool {
		return strings.Trim(part, ". ") == "" || strings.ContainsAny(part, `\%;?`) || strings.ContainsFunc(part, func(r rune) bool { return r < ' ' })
	}
	if slices.ContainsFunc(parts, isOdd) {
		return nil
	}
	return parts
}

// textsIn returns the strings in some JSON.
func textsIn(json any) (texts []string) {
	switch json := json.(type) {
	case string:
		return []string{json}
	case []any:
		for _, item := range json {
			texts = append(texts, textsIn(item)...)
		}
	case object:
		for _, item := range json {
			texts = append(texts, textsIn(item)...)
		}
	}
	return texts
}
