package policy

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/core/value"
	"github.com/argfence/argfence/internal/plumbing/lazy"
	"github.com/argfence/argfence/internal/plumbing/yamlfile"
)

type (
	node   = yamlfile.Node
	fields = yamlfile.Fields
)

// Parse reads the text of an argfence.yaml. An error gives the line at fault
// and, for an unknown key or value, the nearest valid one.
func Parse(data []byte) (*Policy, error) {
	p := &Policy{rules: map[Rule]Verdict{}, hash: fmt.Sprintf("%.8x", sha256.Sum256(data))}
	if err := yamlfile.Read(data, p.read); err != nil {
		return nil, err
	}
	p.summarise()
	return p, nil
}

func (p *Policy) read(root node) {
	var version, tools, userTags *node
	root.Fields(fields{
		"version": func(n node) {
			version = &n
			if n.Text() != "1" {
				n.Fail("this argfence reads policies of version 1, not %q", n.Text())
			}
		},
		"destinations":   func(n node) { p.Destinations = readPatterns(n) },
		"provider_tools": func(n node) { p.providerTools = readList(n) },
		"untrusted_tags": func(n node) { p.Tags.Untrusted = readTags(n) },
		"prompt":         func(n node) { p.untrustedPrompt = n.Word("trusted", "untrusted") == 1 },
		"approvers":      func(n node) { p.onlyOperators = n.Word("anyone", "operators") == 1 },
		"box":            p.Box.read,
		"use":            p.readUse,
		"rules":          p.readRules,
		"user_tags": func(n node) {
			userTags = &n
			p.Tags.User = readTags(n)
		},
		"system": func(n node) {
			p.SystemLine = n.Line()
			p.TrustedSystem = n.Word("untrusted", "trusted") == 1
		},
		"tools": func(n node) {
			tools = &n
			n.Each(func(name, body node) {
				t := readTool(body)
				t.Lines.Entry = name.Line()
				p.tools.add(name.Text(), t)
			})
		},
	})
	// "use" may stand after "tools", so the packs are refined once both are read.
	if tools != nil && p.packs != nil {
		tools.Each(p.refinePacks)
	}
	for _, tag := range p.Tags.User {
		if slices.Contains(p.Tags.Untrusted, tag) {
			userTags.Fail("%q is under untrusted_tags too; keep it in one list", tag)
		}
	}
	if version == nil {
		root.Fail(`the policy has no version; start it with "version: 1"`)
	}
}

// summarise notes what holds for the policy's tools as a whole.
func (p *Policy) summarise() {
	var entries []*Tool
	var marked []string
	for _, t := range p.tools.all() {
		entries = append(entries, t)
		for _, files := range t.Instructions.all() {
			marked = append(marked, (*files).Globs()...)
		}
	}
	for _, k := range p.packs {
		for _, entry := range k.tools {
			entries = slices.AppendSeq(entries, maps.Values(entry.refined))
		}
	}
	p.RuleFiles = value.CompileAll(marked)
	p.RuleFolders = value.Folders(marked)
	p.hasTrust = slices.ContainsFunc(entries, func(t *Tool) bool { return t.Result.Vouches() })
	p.HasSecrets = slices.ContainsFunc(entries, func(t *Tool) bool { return !t.Result.Secret.Empty() })
}

func readTags(n node) (tags []string) {
	for _, item := range n.List() {
		tag := strings.Trim(item.Text(), "<>")
		if tag == "" || strings.ContainsAny(tag, " ,/*") {
			item.Fail("%q is not a tag's name; write a list such as [ticket, comment]", item.Text())
		}
		tags = append(tags, strings.ToLower(tag))
	}
	return tags
}

func (p *Policy) readRules(n node) {
	p.RulesLine = n.Line()
	settings := fields{}
	for _, rule := range []Rule{P1, P2, P3, P4, P5, P6, P7} {
		settings[string(rule)] = func(n node) { p.rules[rule] = []Verdict{Block, Ask, Allow}[n.Word("block", "ask", "off")] }
	}
	n.Fields(settings)
}

// oneOf reads one of some named constants.
func oneOf[T ~string](n node, choices ...T) T {
	names := make([]string, len(choices))
	for i, choice := range choices {
		names[i] = string(choice)
	}
	return choices[n.Word(names...)]
}

func readList(n node) []string { return readListWith(n, node.Text) }

// readListWith reads each item of a list, and catches a list that was written without its brackets.
// It takes the items only once, since each time counts towards the file's limit.
func readListWith(n node, read func(item node) string) []string {
	items, texts := n.List(), []string{}
	for _, item := range items {
		texts = append(texts, read(item))
	}
	if !n.IsList() && len(items) == 1 && strings.Contains(n.Text(), ", ") {
		n.Fail("write a list in brackets, as in [a, b]")
	}
	return texts
}

func readWords(n node, key string) []string {
	list := readList(n)
	if len(list) == 0 {
		n.Fail("%s needs at least one word", key)
	}
	return list
}

// escapedPath matches what double quotes make of a path such as C:\temp.
var escapedPath = lazy.Regexp(`^[A-Za-z]:\pC`)

func readPatterns(n node) *value.Patterns {
	var lines []int
	globs := readListWith(n, func(item node) string {
		lines = append(lines, item.Line())
		if escapedPath().MatchString(item.Text()) {
			item.Fail(`in double quotes a backslash starts an escape; write a path in single ones, as in 'C:\temp'`)
		}
		if domain, ok := strings.CutPrefix(item.Text(), "@"); ok && value.IsHost(domain) {
			item.Fail("%q matches no address; write %q", item.Text(), "*"+item.Text())
		}
		return item.Text()
	})
	return value.CompileAt(globs, lines)
}
