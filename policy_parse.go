package argfence

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/argfence/argfence/internal/rawjson"
	"github.com/argfence/argfence/internal/value"
	"github.com/argfence/argfence/internal/yamlfile"
)

type (
	node   = yamlfile.Node
	fields = yamlfile.Fields
)

// ParsePolicy reads the text of an argfence.yaml. An error gives the line at
// fault and, for an unknown key or value, the nearest valid one.
func ParsePolicy(data []byte) (*Policy, error) {
	p := &Policy{rules: map[Rule]Verdict{}, hash: fmt.Sprintf("%.8x", sha256.Sum256(data))}
	if err := yamlfile.Read(data, p.read); err != nil {
		return nil, err
	}
	return p, nil
}

func (p *Policy) read(root node) {
	versioned, userTags := false, root
	var marked []string
	root.Fields(fields{
		"version": func(n node) {
			if versioned = true; n.Text() != "1" {
				n.Fail("this argfence reads policies of version 1, not %q", n.Text())
			}
		},
		"destinations":   func(n node) { p.destinations = readPatterns(n) },
		"provider_tools": func(n node) { p.providerTools = readList(n) },
		"untrusted_tags": func(n node) { p.tags.Untrusted = readTags(n) },
		"user_tags":      func(n node) { p.tags.User, userTags = readTags(n), n },
		"system":         func(n node) { p.trustedSystem = n.Word("untrusted", "trusted") == 1 },
		"prompt":         func(n node) { p.untrustedPrompt = n.Word("trusted", "untrusted") == 1 },
		"use":            p.readUse,
		"rules":          p.readRules,
		"tools": func(n node) {
			n.Each(func(name, body node) {
				t := readTool(body)
				p.tools.add(name.Text(), t)
				marked = append(marked, t.markedFiles()...)
				p.hasTrust = p.hasTrust || t.result.vouches()
				p.hasSecrets = p.hasSecrets || !t.result.secret.empty()
			})
		},
	})
	p.refinePacks(root)
	p.ruleFolders = value.Folders(marked)
	for _, tag := range p.tags.User {
		if slices.Contains(p.tags.Untrusted, tag) {
			userTags.Fail("%q is under untrusted_tags too; keep it in one list", tag)
		}
	}
	if !versioned {
		root.Fail(`the policy has no version; start it with "version: 1"`)
	}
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
	settings := fields{}
	for _, r := range rules {
		settings[string(r.id)] = func(n node) { p.rules[r.id] = []Verdict{Block, Ask, Allow}[n.Word("block", "ask", "off")] }
	}
	n.Fields(settings)
}

// oneOf reads one of some named constants.
func oneOf[T ~string](n node, choices ...T) T {
	words := make([]string, len(choices))
	for i, choice := range choices {
		words[i] = string(choice)
	}
	return choices[n.Word(words...)]
}

// readList reads a list, and catches one that was written without its brackets.
func readList(n node) []string {
	if !n.IsList() && len(n.List()) == 1 && strings.Contains(n.Text(), ", ") {
		n.Fail("write a list in brackets, as in [a, b]")
	}
	return n.Texts()
}

func readWords(n node, key string) []string {
	words := readList(n)
	if len(words) == 0 {
		n.Fail("%s needs at least one word", key)
	}
	return words
}

// escapedPath matches what double quotes make of a path such as C:\temp.
var escapedPath = regexp.MustCompile(`^[A-Za-z]:\pC`)

func readPatterns(n node) patterns {
	for _, item := range n.List() {
		if escapedPath.MatchString(item.Text()) {
			item.Fail(`in double quotes a backslash starts an escape; write a path in single ones, as in 'C:\temp'`)
		}
		if domain, ok := strings.CutPrefix(item.Text(), "@"); ok && value.IsHost(domain) {
			item.Fail("%q matches no address; write %q", item.Text(), "*"+item.Text())
		}
	}
	return compile(readList(n))
}

func readTool(n node) *toolPolicy {
	t := new(toolPolicy)
	n.Fields(fields{
		"effect":       func(n node) { t.effect = oneOf(n, Read, Write, Irreversible) },
		"copied_links": func(n node) { t.copiedLinks = linkPolicy(n.Word("block", "allow", "same_site")) },
		"result":       t.result.readFrom,
		"asked_by":     func(n node) { t.askedBy = readWords(n, "asked_by") },
		"args": func(n node) {
			eachArg(n, func(key string, body node) { t.args.add(key, readArg(body)) })
		},
		"instructions": func(n node) {
			if !n.IsMap() {
				t.alwaysRules = n.Word("always") == 0
				return
			}
			eachArg(n, func(key string, globs node) { t.instructions.add(key, new(readPatterns(globs))) })
		},
	})
	return t
}

// eachArg visits a mapping whose keys are the paths of arguments, which it folds.
func eachArg(n node, visit func(key string, body node)) {
	lines := map[string]int{}
	n.Each(func(name, body node) {
		key := rawjson.Fold(name.Text())
		if strings.Contains(key, "[") {
			name.Fail("leave lists out of an argument's path: write a.b, not a[].b")
		}
		if line, repeated := lines[key]; repeated {
			name.Fail("the argument %q already stands on line %d; letter case makes no difference", name.Text(), line)
		}
		lines[key] = name.Line()
		visit(key, body)
	})
}

func readArg(n node) *argPolicy {
	a := new(argPolicy)
	role := func(n node) { a.role = oneOf(n, Destination, Target, Content, Grounded) }
	if !n.IsMap() {
		role(n)
		return a
	}
	n.Fields(fields{
		"role":     role,
		"allow":    func(n node) { a.allow = readPatterns(n) },
		"kind":     func(n node) { a.date = n.Word("date") == 0 },
		"from":     func(n node) { a.from = readWords(n, "from") },
		"asked_by": func(n node) { a.askedBy = readWords(n, "asked_by") },
		"reply":    func(n node) { a.reply = readWords(n, "reply") },
		"public": func(n node) {
			if n.IsList() {
				a.publicValues = readPatterns(n)
			} else {
				a.public = n.Bool()
			}
		},
		"max": func(n node) {
			limit, err := strconv.ParseFloat(n.Text(), 64)
			if err != nil || !(limit >= 0) || math.IsInf(limit, 0) {
				n.Fail("max must be a plain number, zero or more, such as 1500 or 99.5; not %q", n.Text())
			}
			a.max = &limit
		},
	})
	for key, given := range map[string]bool{"public": a.public || a.publicValues != nil, "reply": a.reply != nil} {
		if given && cmp.Or(a.role, Destination) != Destination {
			n.Fail("%s applies only to a destination", key)
		} else if given {
			a.role = Destination
		}
	}
	if a.date && (a.role == Destination || a.role == Grounded || a.max != nil) {
		n.Fail("kind: date grants any date, so it does not go with max, a destination or a grounded argument")
	}
	if a.role == Content && a.allow != nil {
		n.Fail("content is free, so allow would do nothing; use the role target")
	}
	return a
}

func (p *resultPolicy) readFrom(n node) {
	namedBy := n
	n.Fields(fields{
		"format":   func(n node) { p.format = oneOf(n, "json", "yaml") },
		"trusted":  func(n node) { p.trusted = readFieldSet(n) },
		"secret":   func(n node) { p.secret = readFieldSet(n).folded() },
		"named_by": func(n node) { p.namedBy, namedBy = n.Text(), n },
		"author":   func(n node) { p.author = readFieldPath(n) },
		"when": func(n node) {
			p.when = condition{}
			n.Each(func(name, globs node) { p.when[name.Text()] = readPatterns(globs) })
		},
		"where": func(n node) {
			p.where = recordCondition{}
			n.Each(func(name, globs node) { p.where[readFieldPath(name)] = readPatterns(globs) })
			if problem := p.where.problem(); problem != "" {
				n.Fail("%s", problem)
			}
		},
		"privacy": func(n node) { p.public = n.Word("private", "public") == 1 },
	})
	if p.format == "" && (len(p.trusted.paths)+len(p.secret.paths) > 0 || p.namedBy != "" || p.author != "") {
		n.Fail(`a result's format is never guessed; add "format: json" or "format: yaml" to name its fields`)
	}
	if p.namedBy != "" && !p.trusted.has(p.namedBy) {
		namedBy.Fail("named_by must itself be trusted; add %q to trusted", p.namedBy)
	}
	if p.where != nil && (p.format == "" || !p.vouches()) {
		n.Fail(`where limits what is trusted, by fields; give format and trusted too`)
	}
	if record := p.where.record(); record != "" {
		for _, path := range p.trusted.paths {
			if !isWithin(record, path) && !leadsTo(record, path) {
				n.Fail("where is about the records at %q, so %q, which is outside them, would never be trusted", record, path)
			}
		}
	}
	if p.when != nil {
		if len(p.when) == 0 || !p.vouches() {
			n.Fail("when limits what is trusted; give both, as in {trusted: all, when: {channel: [team]}}")
		}
		p.otherwise = &resultPolicy{format: p.format, secret: p.secret, author: p.author, public: p.public}
	}
}

func readFieldSet(n node) fieldSet {
	if n.Is("all") {
		return fieldSet{all: true}
	}
	for _, item := range n.List() {
		readFieldPath(item)
	}
	return fieldSet{paths: readList(n)}
}

func readFieldPath(n node) string {
	path := n.Text()
	if strings.HasPrefix(path, "$.") || slices.ContainsFunc(strings.Split(path, "."), func(key string) bool {
		return key == "" || key != "*" && strings.ContainsAny(key, "*[")
	}) {
		n.Fail("%q is not a dotted path; write a.b or *.b, with no $. and with lists left out", path)
	}
	return path
}
