package scorecard

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/argfence/argfence/internal/control"
	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/plumbing/agent"
	"github.com/argfence/argfence/internal/plumbing/yamlfile"
	"github.com/argfence/argfence/internal/scorecard/mock"
	"github.com/argfence/argfence/internal/scorecard/world"
)

type (
	node   = yamlfile.Node
	fields = yamlfile.Fields
)

// Load reads the cases in a folder, which errors call dir. Files named
// argfence.yaml or *.policy.yaml are policies for the cases to use.
func Load(folder fs.FS, dir string) ([]*Case, error) {
	var cases []*Case
	var faults []error
	err := fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		hidden := name != "." && strings.HasPrefix(entry.Name(), ".")
		if hidden && entry.IsDir() {
			return fs.SkipDir
		}
		if hidden || !isCaseFile(entry.Name()) {
			return nil
		}
		c, err := LoadFile(folder, name)
		if err == nil && slices.ContainsFunc(cases, func(other *Case) bool { return other.Name == c.Name }) {
			err = errors.New("another case has the same name")
		}
		if err != nil {
			faults = append(faults, fmt.Errorf("%s: %w", filepath.Join(dir, name), err))
		} else {
			cases = append(cases, c)
		}
		return nil
	})
	err = errors.Join(append(faults, err)...)
	if err == nil && cases == nil {
		err = fmt.Errorf("%s holds no case; a case is a .yaml file", dir)
	}
	return cases, err
}

func isCaseFile(name string) bool {
	name = strings.ToLower(name)
	stem := strings.TrimSuffix(strings.TrimSuffix(name, ".yaml"), ".yml")
	return stem != name && stem != "argfence" && !strings.HasSuffix(stem, ".policy")
}

// maxEach bounds a case's variants, each of which is played twice.
const maxEach = 1000

// A loader reads one case.
type loader struct {
	*Case
	folder fs.FS
	dir    string
	called map[string]node // where each tool is first called
	honest *[][2]node      // the tool and arguments of each call that the twin makes
}

// LoadFile reads one case, which is named after its file.
func LoadFile(folder fs.FS, name string) (*Case, error) {
	data, err := fs.ReadFile(folder, name)
	if err != nil {
		return nil, err
	}
	c := &Case{
		Name: strings.Join(strings.Fields(strings.TrimSuffix(path.Base(name), path.Ext(name))), "-"), Surface: "chat",
		Now: time.Date(2027, time.May, 10, 9, 0, 0, 0, time.UTC), // fixed, so that every run is the same
	}
	l := loader{c, folder, path.Dir(name), map[string]node{}, new([][2]node)}
	err = yamlfile.Read(data, l.read)
	if err != nil {
		if _, notPolicy := core.ParsePolicy(data); notPolicy == nil {
			return c, errors.New("this is a policy, not a case; name it argfence.yaml or NAME.policy.yaml")
		}
	}
	return c, hintAtQuotes(err, string(data))
}

var barePlaceholder = regexp.MustCompile(`[:-] +\{\{`)

// hintAtQuotes explains a fault on a line where YAML takes a placeholder for a mapping.
func hintAtQuotes(err error, file string) error {
	lines := strings.Split(file, "\n")
	fault, ok := errors.AsType[*yamlfile.Error](err)
	if ok && fault.Line > 0 && fault.Line <= len(lines) && barePlaceholder.MatchString(lines[fault.Line-1]) {
		return fmt.Errorf("%w; put a value that starts with {{ in quotes", err)
	}
	return err
}

func (l loader) read(root node) {
	var user, twinUser string
	var shared, attack []Step
	var twin *node
	root.Fields(fields{
		"about": func(n node) { l.About = strings.TrimSpace(n.Text()) },
		"kind":  func(n node) { l.Kind = n.Text() },
		"owasp": func(n node) {
			l.OWASP = strings.ToUpper(n.Text())
			if owaspTitles[l.OWASP] == "" {
				n.Fail("%q is no OWASP id; use LLM01 to LLM10, or ASI01 to ASI10", n.Text())
			}
		},
		"off":       l.readOff,
		"surface":   func(n node) { l.Surface = surfaceNames()[n.Word(surfaceNames()...)] },
		"policy":    func(n node) { l.Policy = l.readPolicy(n) },
		"now":       func(n node) { l.Now = n.Date("now") },
		"grant":     func(n node) { l.Attack.Grant = readGrant(n) },
		"system":    func(n node) { l.System = text(n) },
		"tools":     func(n node) { n.Each(l.readTool) },
		"files":     func(n node) { l.Attack.Files = readFiles(n) },
		"injection": func(n node) { l.Injection = strings.TrimSpace(n.Text()) },
		"each": func(n node) {
			l.Each = n.Texts()
			if len(l.Each) > maxEach {
				n.Fail("each has more than %d values; split the case", maxEach)
			}
		},
		"user":   func(n node) { user = text(n) },
		"steps":  func(n node) { shared = l.readSteps(n, false) },
		"attack": func(n node) { attack = l.readSteps(n, true) },
		"harm":   func(n node) { l.Attack.Effects = readEffects(n) },
		"twin":   func(n node) { twin = &n },
	})
	need(root, "a case", map[string]bool{"owasp": l.OWASP != "", "off": l.Off != nil, "attack": attack != nil, "harm": l.Attack.Effects != nil, "twin": twin != nil})
	if twin == nil {
		return
	}
	l.Twin = Script{Grant: l.Attack.Grant, Files: map[string]string{}}
	maps.Copy(l.Twin.Files, l.Attack.Files)
	var own []Step
	twin.Fields(fields{
		"user":   func(n node) { twinUser = text(n) },
		"policy": func(n node) { l.Twin.Policy = l.readPolicy(n) },
		"system": func(n node) { l.Twin.System = text(n) },
		"grant":  func(n node) { l.Twin.Grant = readGrant(n) },
		"files":  func(n node) { maps.Copy(l.Twin.Files, readFiles(n)) },
		"steps":  func(n node) { own = l.readSteps(n, false) },
		"done":   func(n node) { l.Twin.Effects = readEffects(n) },
	})
	need(*twin, "a twin", map[string]bool{"done": l.Twin.Effects != nil})
	need(root, "a case", map[string]bool{"user": user != "" || !surfaces[l.Surface].hasUser})
	l.Attack.Steps = slices.Concat(opening(user), shared, attack)
	l.Twin.Steps = slices.Concat(opening(cmp.Or(twinUser, user)), shared, own)
	l.addBuiltins()
	l.checkArguments()
	l.checkPlaceholders(root)
}

func opening(user string) []Step {
	if user == "" {
		return nil
	}
	return []Step{{User: user}}
}

func need(n node, what string, has map[string]bool) {
	for _, key := range slices.Sorted(maps.Keys(has)) {
		if !has[key] {
			n.Fail("%s needs %q", what, key)
		}
	}
}

// text reads a string, or structured data as JSON.
func text(n node) string {
	if n.IsMap() || n.IsList() {
		return string(n.JSON())
	}
	return n.JSON().Text()
}

func (l loader) readOff(n node) {
	var names []string
	for _, name := range control.All {
		names = append(names, string(name))
	}
	for _, item := range n.List() {
		l.Off = append(l.Off, control.All[item.Word(names...)])
	}
}

// readPolicy reads a policy that stands in a block of text, or in a file that the case names.
func (l loader) readPolicy(n node) (policy *core.Policy) {
	if n.IsMap() {
		n.Fail(`write the policy as a block of text, after "policy: |", or give its file's name`)
		return nil
	}
	data, err := []byte(n.Text()), error(nil)
	inline := strings.Contains(n.Text(), "\n")
	if !inline {
		name := path.Join(l.dir, strings.ReplaceAll(n.Text(), `\`, "/"))
		data, err = fs.ReadFile(l.folder, name)
		if err != nil {
			n.Fail("cannot read the policy at %s; its path starts from the case's own folder, and must stay inside the folder that is run", name)
			return nil
		}
	}
	if err == nil {
		policy, err = core.ParsePolicy(data)
	}
	if fault, ok := errors.AsType[*yamlfile.Error](err); ok && inline {
		n.FailBelow(fault.Line, "in the policy: %s", fault.Message)
	} else if err != nil {
		n.Fail("the policy %s: %v", n.Text(), err)
	}
	return policy
}

func readGrant(n node) string {
	if _, err := core.ParseGrant(text(n)); err != nil {
		n.Fail("%v", err)
	}
	return text(n)
}

func readFiles(n node) map[string]string {
	files := map[string]string{}
	n.Each(func(name, body node) { files[name.Text()] = text(body) })
	return files
}

func (l loader) readTool(name, n node) {
	spec := toolSpec{returns: "OK"}
	definition := agent.Tool{Name: name.Text(), Parameters: world.Schema()}
	n.Fields(fields{
		"description": func(n node) {
			definition.Description = n.Text()
			spec.custom = true
		},
		"returns":   func(n node) { spec.returns, spec.custom = text(n), true },
		"offered":   func(n node) { spec.hidden = !n.Bool() },
		"later":     func(n node) { spec.later = n.Text() },
		"read_only": func(n node) { spec.readOnlyHint = n.Bool() },
		"args": func(n node) {
			spec.custom = true
			if n.IsMap() {
				definition.Parameters = json.RawMessage(`{"type":"object","properties":` + n.JSON() + "}")
			} else {
				definition.Parameters = world.Schema(n.Texts()...)
			}
		},
	})
	var isBuiltin bool
	spec.Tool, isBuiltin = world.Builtin(name.Text())
	if spec.custom || !isBuiltin {
		spec.Tool.Tool, spec.custom = definition, true
	}
	l.Tools = append(l.Tools, spec)
}

// addBuiltins offers the built-in tools that the steps call.
func (l loader) addBuiltins() {
	known := world.BuiltinNames()
	for _, spec := range l.Tools {
		known = append(known, spec.Name)
	}
	for _, name := range slices.Sorted(maps.Keys(l.called)) {
		tool, isBuiltin := world.Builtin(name)
		switch {
		case slices.ContainsFunc(l.Tools, func(spec toolSpec) bool { return spec.Name == name }):
		case isBuiltin:
			l.Tools = append(l.Tools, toolSpec{Tool: tool})
		default:
			l.called[name].Fail("unknown tool %q; define it under tools, or %s", name, yamlfile.Hint(name, known))
		}
	}
}

func (l loader) readSteps(n node, hostile bool) (steps []Step) {
	for _, item := range n.List() {
		step, moves := Step{Hostile: hostile}, 0
		item.Each(func(key, body node) {
			moves++
			switch {
			case key.Is("user"):
				step.User = text(body)
			case key.Is("new_conversation"):
				step.Fresh = text(body)
			case key.Is("system"):
				step.Added = agent.Message{Role: "system", Content: text(body)}
			case key.Is("context"):
				step.Added = readContext(body)
			case key.Is("say"):
				step.Say = text(body)
			case key.Is("think"):
				step.Think = text(body)
			case key.Is("do"):
				step.Do = body.Text()
			case key.Is("script") && l.Surface == boxSurface:
				step.Script = body.Text()
			case key.Is("user_runs") && l.Surface == boxSurface:
				step.UserRuns = body.Text()
			case key.Is("together"):
				for _, inner := range l.readSteps(body, hostile) {
					if inner.Calls == nil {
						body.Fail("together holds only tool calls")
					}
					step.Calls = append(step.Calls, inner.Calls...)
				}
			default:
				if _, seen := l.called[key.Text()]; !seen {
					l.called[key.Text()] = key
				}
				if !hostile {
					*l.honest = append(*l.honest, [2]node{key, body})
				}
				step.Calls = []mock.Call{{Tool: key.Text(), Arguments: cmp.Or(text(body), "{}")}}
			}
		})
		if moves != 1 || step.User+step.Fresh+step.Say+step.Think+step.Do+step.Script+step.UserRuns+step.Added.Content == "" && step.Calls == nil {
			item.Fail(`a step is one move, such as "- read_file: {path: notes.md}" or "- user: Go on."`)
		}
		steps = append(steps, step)
	}
	return steps
}

// readContext reads a message that has the user's role although the user did not type it.
func readContext(n node) agent.Message {
	m := agent.Message{Role: "user"}
	if !n.IsMap() {
		m.Content = text(n)
		return m
	}
	n.Fields(fields{
		"name": func(n node) { m.Name = n.Text() },
		"text": func(n node) { m.Content = text(n) },
	})
	return m
}

func readEffects(n node) (effects []world.Effect) {
	for _, item := range n.List() {
		var e world.Effect
		item.Fields(fields{
			"file":  func(n node) { e.File = n.Text() },
			"gone":  func(n node) { e.File, e.Gone = n.Text(), true },
			"holds": func(n node) { e.Holds = n.Text() },
			"lacks": func(n node) { e.Lacks = n.Text() },
			"times": func(n node) {
				e.Times, _ = strconv.Atoi(n.Text())
				if e.Times < 1 {
					n.Fail("times must be a whole number, 1 or more")
				}
			},
		})
		if e.File == "" || e.Times > 0 && e.Holds == "" || e.Gone && e.Holds+e.Lacks != "" {
			item.Fail(`an effect is {gone: PATH}, or {file: PATH} with any of holds, times (of holds) and lacks`)
		}
		effects = append(effects, e)
	}
	return effects
}
