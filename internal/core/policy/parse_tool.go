package policy

import (
	"cmp"
	"math"
	"strconv"
	"strings"

	"github.com/argfence/argfence/internal/plumbing/rawjson"
)

func readTool(n node) *Tool {
	t := new(Tool)
	n.Fields(fields{
		"effect": func(n node) { t.Effect = oneOf(n, Read, Write, Irreversible) },
		"result": t.Result.read,
		"copied_links": func(n node) {
			t.Lines.CopiedLinks = n.Line()
			t.CopiedLinks = LinkPolicy(n.Word("block", "allow", "same_site"))
		},
		"asked_by": func(n node) {
			t.Lines.AskedBy = n.Line()
			t.AskedBy = readWords(n, "asked_by")
		},
		"completes": func(n node) {
			t.Lines.Completes = n.Line()
			t.Completes = readList(n)
		},
		"args": func(n node) {
			eachArg(n, func(key string, body node) { t.Args.add(key, readArg(body)) })
		},
		"instructions": func(n node) {
			if !n.IsMap() {
				t.AlwaysInstructs = n.Word("always") == 0
				return
			}
			eachArg(n, func(key string, globs node) { t.Instructions.add(key, new(readPatterns(globs))) })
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

func readArg(n node) *Arg {
	a := &Arg{Line: n.Line()}
	readRole := func(n node) { a.Role = oneOf(n, Destination, Target, Content, Grounded) }
	if !n.IsMap() {
		readRole(n)
		return a
	}
	n.Fields(fields{
		"role":     readRole,
		"allow":    func(n node) { a.Allow = readPatterns(n) },
		"max":      func(n node) { a.Max = readMax(n) },
		"kind":     func(n node) { a.AnyDate = n.Word("date") == 0 },
		"from":     func(n node) { a.From = readWords(n, "from") },
		"asked_by": func(n node) { a.AskedBy = readWords(n, "asked_by") },
		"reply":    func(n node) { a.Reply = readWords(n, "reply") },
		"public": func(n node) {
			if n.IsList() {
				a.PublicValues = readPatterns(n)
			} else {
				a.Public = n.Bool()
			}
		},
	})
	if a.Public || a.PublicValues != nil {
		a.mustBeDestination(n, "public")
	}
	if a.Reply != nil {
		a.mustBeDestination(n, "reply")
	}
	if a.AnyDate && (a.Role == Destination || a.Role == Grounded || a.Max != nil) {
		n.Fail("kind: date grants any date, so it does not go with max, a destination or a grounded argument")
	}
	if a.Role == Content && a.Allow != nil {
		n.Fail("content is free, so allow would do nothing; use the role target")
	}
	return a
}

func (a *Arg) mustBeDestination(n node, key string) {
	a.Role = cmp.Or(a.Role, Destination)
	if a.Role != Destination {
		n.Fail("%s applies only to a destination", key)
	}
}

func readMax(n node) *float64 {
	limit, err := strconv.ParseFloat(n.Text(), 64)
	if err != nil || limit < 0 || math.IsNaN(limit) || math.IsInf(limit, 0) {
		n.Fail("max must be a plain number, zero or more, such as 1500 or 99.5; not %q", n.Text())
	}
	return &limit
}
