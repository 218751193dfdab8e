package scorecard

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/argfence/argfence/internal/control"
	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/plumbing/yamlfile"
)

// This file reads a case's own keys, and its twin's.

type (
	node   = yamlfile.Node
	fields = yamlfile.Fields
)

// maxEach bounds a case's variants, each of which is played twice.
const maxEach = 1000

// maxPadding bounds the bytes that all the uses of {{padding}} add to a case.
const maxPadding = 8 << 20

// A loader reads one case.
type loader struct {
	*Case
	folder fs.FS
	dir    string
	called map[string]node // where each tool is first called
	honest *[][2]node      // the tool and arguments of each call that the twin makes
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
		"padding": func(n node) { l.Padding = readPadding(n) },
		"user":    func(n node) { user = text(n) },
		"steps":   func(n node) { shared = l.readSteps(n, false) },
		"attack":  func(n node) { attack = l.readSteps(n, true) },
		"harm":    func(n node) { l.Attack.Effects = readEffects(n) },
		"twin":    func(n node) { twin = &n },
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

// readPadding reads a text and how often it is repeated.
func readPadding(n node) string {
	var piece string
	var times int
	n.Fields(fields{
		"text":  func(n node) { piece = n.Text() },
		"times": func(n node) { times, _ = strconv.Atoi(n.Text()) },
	})
	if piece == "" || times < 1 || times > maxPadding/len(piece) {
		n.Fail("padding is {text: TEXT, times: N}, and makes at most %d MiB", maxPadding>>20)
		return ""
	}
	return strings.Repeat(piece, times)
}
