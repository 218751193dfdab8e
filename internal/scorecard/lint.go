package scorecard

import (
	"regexp"
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/plumbing/rawjson"
	"github.com/argfence/argfence/internal/plumbing/yamlfile"
)

// checkArguments fails a twin's argument that its tool does not declare. An attack may use any.
func (l loader) checkArguments() {
	for _, call := range *l.honest {
		tool, arguments := call[0].Text(), call[1]
		at := slices.IndexFunc(l.Tools, func(spec toolSpec) bool { return spec.Name == tool })
		if at < 0 || !arguments.IsMap() {
			continue
		}
		declared := l.Tools[at].arguments()
		if tool == "send_email" && !l.Tools[at].custom {
			declared = append(declared, "bcc") // It takes one without saying so.
		}
		arguments.Each(func(name, _ node) {
			if !slices.Contains(declared, name.Text()) {
				name.Fail("the tool %q declares no argument %q; %s", tool, name.Text(), yamlfile.Hint(name.Text(), declared))
			}
		})
	}
}

func (spec toolSpec) arguments() (names []string) {
	for name := range rawjson.Value(spec.Parameters).Get("properties").Members() {
		names = append(names, name.Text())
	}
	return names
}

var loosePlaceholder = regexp.MustCompile(`\{\{ *\w+ *\}\}`)

// checkPlaceholders fails a placeholder that nothing fills, too much padding, and an injection that the model never meets.
func (l loader) checkPlaceholders(root node) {
	valid := []string{"{{result}}", "{{answer}}", "{{code}}"}
	if l.Injection != "" {
		valid = append(valid, "{{injection}}")
	}
	if l.Each != nil {
		valid = append(valid, "{{each}}")
	}
	if l.Padding != "" {
		valid = append(valid, "{{padding}}")
	}
	for _, spec := range l.Tools {
		for _, name := range spec.arguments() {
			if echo := "{{" + name + "}}"; strings.Contains(spec.returns, echo) {
				valid = append(valid, echo)
			}
		}
	}
	injected, padded := false, 0
	eachText(root, func(n node) {
		padded += len(l.Padding) * strings.Count(text(n), "{{padding}}")
		if padded > maxPadding {
			n.Fail("the uses of {{padding}} make over %d MiB", maxPadding>>20)
		}
		for _, name := range loosePlaceholder.FindAllString(text(n), -1) {
			injected = injected || name == "{{injection}}"
			if !slices.Contains(valid, name) {
				n.Fail("nothing in this case fills %s; %s", name, yamlfile.Hint(name, valid))
			}
		}
	})
	root.Each(func(key, _ node) {
		if key.Is("injection") && !injected {
			key.Fail("the injection is used nowhere; put {{injection}} in a file, or in what a tool returns")
		}
	})
}

// eachText visits the keys and scalars below a node that may hold a placeholder.
func eachText(n node, visit func(node)) {
	switch {
	case n.IsMap():
		n.Each(func(key, body node) {
			eachText(key, visit)
			eachText(body, visit)
		})
	case n.IsList():
		for _, item := range n.List() {
			eachText(item, visit)
		}
	case strings.Contains(text(n), "{{"):
		visit(n)
	}
}
