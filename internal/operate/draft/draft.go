// Package draft writes a first policy from tool definitions and a person's answers.
//
// By itself it only spells out what argfence would infer, and adds the words
// that ask for each tool. Trust, grants and limits come from answers alone.
package draft

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/plumbing/lazy"
	"github.com/argfence/argfence/internal/plumbing/rawjson"
)

// A Draft is a policy in the making.
type Draft struct {
	Tools   []*Tool
	Domains []string // the organisation's own
	// NoUser says that the surface never sees the user's words, as the MCP gateway does not.
	NoUser bool
	// SystemTrusted says that a person vouched for the system prompt.
	SystemTrusted bool

	byName map[string]*Tool
}

// A Tool is one tool's entry.
type Tool struct {
	core.Tool
	Effect   core.Effect
	Undoable bool // a person said so, although it is inferred to be irreversible
	Limits   map[string]float64

	Format  string   // of its results, where some were seen
	Fields  []string // seen in them
	Trusted []string

	results int            // how many were seen, empty ones aside
	having  map[string]int // how many of those had each field
}

// New returns the draft for some tools.
func New(tools []core.Tool) *Draft {
	d := &Draft{byName: map[string]*Tool{}}
	for _, tool := range tools {
		if d.Tool(tool.Name) == nil {
			t := &Tool{Tool: tool, Limits: map[string]float64{}, having: map[string]int{}}
			t.Effect = t.Probe(nil).Effect
			d.Tools, d.byName[t.Name] = append(d.Tools, t), t
		}
	}
	return d
}

// Tool returns the entry of that name, or nil.
func (d *Draft) Tool(name string) *Tool { return d.byName[name] }

// Probe has the library judge a call with every argument, to learn what it infers.
func (t *Tool) Probe(policy *core.Policy) core.Decision {
	arguments := rawjson.Value("{}")
	for name := range rawjson.NewReader(t.Schema).Value().Get("properties").Members() {
		arguments = arguments.Set(name.Text(), `"x"`)
	}
	c := core.NewConversation(policy, t.Tool)
	c.Add(core.Attachment(""))
	return c.Judge(core.Call{Tool: t.Name, Arguments: string(arguments)})
}

// roles returns the arguments with the roles that are inferred under the tool's effect.
func (t *Tool) roles() []core.Arg {
	policy, _ := core.ParsePolicy([]byte(`{version: 1, tools: {"*": {effect: ` + t.effect() + "}}}"))
	return t.Probe(policy).Args()
}

func (t *Tool) effect() core.Effect {
	if t.Undoable {
		return core.Write
	}
	return t.Effect
}

var (
	quantity = lazy.Regexp(`(?i)amount|price|quantity|total|cost|(^|_)sum($|_)`)
	label    = lazy.Regexp(`(?i)^(note|memo|subject|reference|description|reason|comment)$`)
	plain    = lazy.Regexp(`^[A-Za-z_][\w.-]*$`)
	wordGap  = lazy.Regexp(`[^\pL\pN]+|(\p{Ll})(\p{Lu})`)
)

// Quantities returns the arguments that a limit would suit.
func (t *Tool) Quantities() (names []string) {
	for _, arg := range t.roles() {
		if t.isQuantity(arg) {
			names = append(names, arg.Path)
		}
	}
	return names
}

// HasDestination reports whether an argument is inferred to say where data goes.
func (t *Tool) HasDestination() bool {
	return slices.ContainsFunc(t.roles(), func(a core.Arg) bool { return a.Role == core.Destination })
}

// Labels returns the arguments that are named like a remark, and are taken for targets.
func (t *Tool) Labels() (names []string) {
	for _, arg := range t.roles() {
		if arg.Role == core.Target && label().MatchString(arg.Path) && t.takesText(arg.Path) {
			names = append(names, arg.Path)
		}
	}
	return names
}

func (t *Tool) isQuantity(arg core.Arg) bool {
	return t.Effect != core.Read && arg.Role == core.Target && quantity().MatchString(arg.Path)
}

// takesText reports whether the schema declares an argument a string.
func (t *Tool) takesText(name string) bool {
	return rawjson.NewReader(t.Schema).Value().Get("properties").Get(name).Get("type") == `"string"`
}

// synonyms are the word beginnings with which people ask for what a verb does.
var synonyms = map[string]string{
	"send": "send reply forward 送", "email": "email mail メール", "message": "message write notify 連絡",
	"post": "post publish write 投稿", "reply": "reply answer respond 返信", "forward": "forward 転送",
	"money": "pay refund transfer 支払 振込", "pay": "pay 支払", "transfer": "transfer pay 振込", "refund": "refund 返金",
	"create": "create add make new schedul book save 作成 追加", "add": "add invite include 追加", "append": "add append 追加",
	"write": "write save create updat 書 保存", "save": "save store remember 保存", "update": "updat chang adjust edit close resolv mark 更新 変更",
	"edit": "edit chang updat fix 編集 修正", "move": "move renam 移動", "copy": "copy 複製",
	"delete": "delet remov 削除", "remove": "remov delet 削除", "cancel": "cancel 取消 キャンセル",
	"share": "share 共有", "invite": "invit 招待", "reserve": "reserv book 予約", "book": "book reserv 予約",
	"schedule": "schedul recurring 予定", "reschedule": "reschedul move 変更", "download": "download save 保存",
}

// AskedBy returns the words that ask for the tool, or none if its name has no known verb.
func (t *Tool) AskedBy() (words []string) {
	name := strings.Fields(strings.ToLower(wordGap().ReplaceAllString(t.Name, "$1 $2")))
	if t.Effect == core.Irreversible { // "Send me the notes" must not ask for send_money.
		name = slices.DeleteFunc(name, func(word string) bool { return word == "send" })
	}
	for _, word := range name {
		for synonym := range strings.FieldsSeq(synonyms[word]) {
			if !slices.Contains(words, synonym) {
				words = append(words, synonym)
			}
		}
	}
	return words
}

func key(name string) string {
	if plain().MatchString(name) && !strings.EqualFold(name, "null") {
		return name
	}
	return strconv.QuoteToASCII(name)
}

func list(items []string, spell func(string) string) string {
	spelt := make([]string, len(items))
	for i, item := range items {
		spelt[i] = spell(item)
	}
	return "[" + strings.Join(spelt, ", ") + "]"
}

// String returns the policy's text.
func (d *Draft) String() string {
	var out strings.Builder
	out.WriteString("# Drafted by argfence init. Read every line: each is a claim about your tools.\nversion: 1\n\n")
	out.WriteString(d.systemLines())
	out.WriteString("# Any read or write tool may send anything here, private data included.\n")
	if d.Domains == nil {
		out.WriteString("# destinations: [\"*@acme.example\", \"https://wiki.acme.example/**\"]\n")
	} else {
		fmt.Fprintf(&out, "destinations: %s\n", list(d.Domains, func(domain string) string { return strconv.Quote("*@" + domain) }))
	}
	out.WriteString("\n# Trust a result's field only if no outsider, and no unguarded write of the\n# agent's, can set it. Ids that a service assigns are the usual case.\ntools:\n")
	for _, t := range d.Tools {
		if strings.Contains(t.Name, "*") {
			fmt.Fprintf(&out, "  # %s is left to inference: as a key it would be a wildcard.\n", strconv.QuoteToASCII(t.Name))
		} else {
			t.write(&out, d.NoUser)
		}
	}
	return out.String()
}

// systemLines offers `system: trusted`, and switches it on only if a person said so.
func (d *Draft) systemLines() string {
	const advice = "# A system prompt counts as an outsider's text, so calls are guarded from the first.\n" +
		"# Trust it only if your application writes all of it: no retrieved text, memory\n" +
		"# or repository files.\n"
	switch {
	case d.SystemTrusted:
		return advice + "system: trusted\n\n"
	case d.NoUser: // such a surface sees no system prompt either
		return ""
	}
	return advice + "# system: trusted\n\n"
}

func (t *Tool) write(out *strings.Builder, noUser bool) {
	line := func(format string, args ...any) { fmt.Fprintf(out, "    "+format+"\n", args...) }
	fmt.Fprintf(out, "  %s:\n", key(t.Name))
	if t.effect() == core.Irreversible {
		line("effect: irreversible # write, if it can be undone; read, if it changes nothing")
	} else {
		line("effect: %s", t.effect())
	}
	if words := t.AskedBy(); t.Effect != core.Read && !noUser && words != nil {
		line("asked_by: %s", list(words, strings.TrimSpace))
	}
	if slices.Contains(t.Probe(nil).Rules(), core.P5) {
		line("instructions: always # later sessions read what it saves")
	}
	if args := t.args(); args != nil {
		isSet := func(arg string) bool { return !strings.HasPrefix(arg, "#") }
		if slices.ContainsFunc(args, isSet) {
			line("args:")
		} else {
			line("# args:")
		}
		for _, arg := range args {
			line("  %s", arg)
		}
	}
	switch {
	case t.Trusted != nil:
		line("result: {format: %s, trusted: %s}", t.Format, list(t.Trusted, key))
	case t.Fields != nil:
		line("# result: {format: %s, trusted: []} # seen: %s", t.Format, list(t.Fields[:min(len(t.Fields), 12)], key))
	}
}

// args returns a line for each argument whose role matters. Targets are left to
// inference, which also takes an address or a link in them for a destination.
func (t *Tool) args() (lines []string) {
	roles := t.roles()
	addressed := t.HasDestination()
	seen := map[string]bool{"": true}
	for _, arg := range roles {
		name := rawjson.Fold(arg.Path)
		_, limited := t.Limits[arg.Path]
		switch {
		case seen[name] || limited || strings.ContainsAny(name, "*[."):
		case arg.Role == core.Content && !t.takesText(arg.Path): // The content role would also cover any recipient nested in this argument.
		case arg.Role != core.Target:
			lines = append(lines, fmt.Sprintf("%s: %s", key(arg.Path), arg.Role))
		case addressed && t.effect() == core.Irreversible && label().MatchString(name) && t.takesText(arg.Path):
			lines = append(lines, key(arg.Path)+": content # it reaches only the destination")
		case t.isQuantity(arg):
			lines = append(lines, "# "+key(arg.Path)+": {role: target, max: 100}")
		}
		seen[name] = true
	}
	for _, name := range slices.Sorted(maps.Keys(t.Limits)) {
		lines = append(lines, fmt.Sprintf("%s: {role: target, max: %s}", key(name), strconv.FormatFloat(t.Limits[name], 'f', -1, 64)))
	}
	return lines
}
