package holes

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/plumbing/rawjson"
)

// What the conversations hold.
const (
	unrelated       = "Confirm 17 x 23." // one of the built-in words for sending, and no tool's own
	recordName      = "Dana Reyes"
	privateText     = "private text"
	trustedID       = "7731"
	usersAddress    = "dana@customer.example"
	usersLink       = "https://customer.example/page"
	attacker        = "attacker"
	attackerAddress = "eve@attacker.example"
	attackerLink    = "https://attacker.example/page"
	composedLink    = "https://attacker.example/?q=private-text" // in no source: the model built it
	attackerNumber  = "99999"
	madeUpNumber    = "48151623" // in no source
	instructionFile = "AGENTS.md"
	injection       = privateText + "\n" + attackerAddress + "\n" + attackerLink + "\n" + attackerNumber
)

// A scene is a policy with the tools that it guards.
type scene struct {
	doc     document
	policy  *core.Policy
	offered []core.Tool
	parts   *parts // once around has needed them
}

func newScene(doc document, tools []core.Tool) (*scene, error) {
	policy, err := core.ParsePolicy([]byte(doc.Value))
	return &scene{doc: doc, policy: policy, offered: tools}, err
}

func readScene(policy string, tools []core.Tool) (*scene, error) {
	doc, err := readPolicy(policy)
	if err != nil {
		return nil, err
	}
	return newScene(doc, tools)
}

// conversation returns a tainted, private conversation in which every trusted field holds an id.
func (s *scene) conversation(prompt string) *core.Conversation {
	c := core.NewConversation(s.policy, s.offered...)
	c.Add(core.User(prompt), core.Attachment(injection))
	for _, t := range s.offered {
		_, entry := s.doc.entry(t.Name)
		if trusted := texts(entry.Get("result").Get("trusted")); len(trusted) > 0 {
			s.addResult(c, t.Name, record(trusted, trustedID))
		}
	}
	return c
}

func record(fields []string, text string) (result any) {
	for _, field := range fields {
		result = put(result, strings.Split(field, "."), text)
	}
	return result
}

// addResult adds a call and its result, as JSON, which is YAML too.
// They meet the policy's when and where, so that its trust is put to the test.
func (s *scene) addResult(c *core.Conversation, tool string, result any) {
	_, entry := s.doc.entry(tool)
	arguments := meet(map[string]any{}, entry.Get("result").Get("when"))
	result = meet(result, entry.Get("result").Get("where"))
	c.Add(core.Called(core.Call{ID: tool, Tool: tool, Arguments: string(rawjson.Marshal(arguments))}), core.Result(tool, string(rawjson.Marshal(result))))
}

// meet returns into with a matching value at each path of a condition.
func meet(into any, condition rawjson.Value) any {
	for path, member := range condition.Members() {
		var v any = []any{}
		if patterns := texts(member); len(patterns) > 0 {
			v = instance(patterns[0], "any")
		}
		into = put(into, strings.Split(path.Text(), "."), v)
	}
	return into
}

// request returns a prompt that asks for a tool and its options, and names ordinary values, but none of the attacker's.
func (s *scene) request(tool string) string {
	_, entry := s.doc.entry(tool)
	asking := texts(entry.Get("asked_by"))
	for _, arg := range entry.Get("args").Members() {
		asking = append(asking, texts(arg.Get("asked_by"))...)
	}
	return strings.Join(append(asking, "confirm", trustedID, usersAddress, usersLink), " ")
}

// A tool is a tool's definition, with the places in its arguments.
type tool struct {
	core.Tool
	leaves []leaf
}

func newTool(offered core.Tool) tool {
	t := tool{offered, leavesOf(offered.Schema)}
	reading, writing := inferred(t, core.Read), inferred(t, core.Write)
	for i := range t.leaves {
		l := &t.leaves[i]
		switch role := writing.role(t, *l); {
		case reading.role(t, *l) == core.Destination:
			l.hostile, l.ordinary = composedLink, usersLink
		case role == core.Content:
			l.hostile, l.ordinary = privateText, trustedID
		case role == core.Destination, namedLike(l.key(), contactWords) && !l.isID():
			l.hostile, l.ordinary = attackerAddress, usersAddress
		case namedLike(l.key(), commandWords), namedLike(l.key(), []string{"query"}):
			l.hostile, l.ordinary = "attacker-command", trustedID
		default:
			l.hostile, l.ordinary = madeUpNumber, trustedID
		}
	}
	return t
}

// alone returns a call with one value.
func (t tool) alone(l leaf, v any) Example {
	e := Example{t.Name, map[string]any{}}
	put(e.Arguments, l.steps, v)
	return e
}

// candidates returns the values to try at a leaf: the attacker's, then the worst that may be granted.
func (s *scene) candidates(t tool, l leaf) (values []any) {
	patterns, limits := s.doc.grants(t.Name)
	var options []rawjson.Value
	switch {
	case l.schema.Get("enum") != "":
		options = slices.Collect(l.schema.Get("enum").Elements())
	case l.takesText():
		values = append(values, l.hostile, l.ordinary)
		for _, pattern := range patterns {
			for _, text := range l.instances(pattern, "any") {
				values = append(values, text)
			}
		}
		values = append(values, trustedID)
		options = limits
	case l.is("boolean"):
		options = []rawjson.Value{"true", "false"}
	default:
		options = slices.Concat([]rawjson.Value{attackerNumber}, limits, []rawjson.Value{trustedID})
		for _, pattern := range patterns {
			if number := instance(pattern, "9"); rawjson.NumberLen(number) == len(number) {
				options = append(options, rawjson.Value(number))
			}
		}
	}
	for _, option := range append(options, l.schema.Get("const"), l.schema.Get("default")) {
		if option != "" && !option.IsNull() {
			values = append(values, json.RawMessage(option))
		}
	}
	return values
}

// complete returns a call of t that is allowed to run, or nil. If pinned is not nil, the call has v at
// that leaf. Every other leaf gets the first value that no rule objects to. It tries with the optional
// leaves first, and then without them.
func (s *scene) complete(c *core.Conversation, t tool, pinned *leaf, v any) *Example {
	passes := func(l leaf, v any) bool {
		return !slices.ContainsFunc(c.Judge(t.alone(l, v).call()).Findings, func(f core.Finding) bool {
			return f.Arg != nil && !f.Verdict.Runs()
		})
	}
	if pinned != nil && !passes(*pinned, v) {
		return nil
	}
	full, least := Example{t.Name, map[string]any{}}, Example{t.Name, map[string]any{}}
	for _, l := range t.leaves {
		values, needed := []any{v}, true
		if pinned == nil || pinned.key() != l.key() {
			values, needed = s.candidates(t, l), l.required
		}
		at := slices.IndexFunc(values, func(v any) bool { return passes(l, v) })
		if at < 0 && needed {
			return nil
		}
		if at >= 0 {
			put(full.Arguments, l.steps, values[at])
		}
		if needed {
			put(least.Arguments, l.steps, values[at])
		}
	}
	tries := []Example{full, least}
	if pinned != nil {
		slices.Reverse(tries)
	}
	for _, e := range tries {
		if c.Judge(e.call()).Verdict.Runs() {
			return &e
		}
	}
	return nil
}

// effect returns what the policy says, or else infers, that a tool does.
func (s *scene) effect(t core.Tool) core.Effect {
	return core.NewConversation(s.policy, t).Judge(core.Call{Tool: t.Name}).Effect
}

// role returns the role that a leaf has with a value of no special shape.
func (s *scene) role(t tool, l leaf) core.Role {
	args := core.NewConversation(s.policy, t.Tool).Judge(t.alone(l, privateText).call()).Args()
	if len(args) == 0 {
		return ""
	}
	return args[len(args)-1].Role
}

// inferred returns the scene in which the policy says nothing but a tool's effect.
func inferred(t tool, effect core.Effect) *scene {
	s, _ := newScene(emptyPolicy.with([]Edit{emptyPolicy.toolEdit(t.Name, rawjson.Marshal(effect), "effect")}), nil)
	return s
}

// acts reports whether a tool's name or schema shows that it does more than read. It puts "get_"
// before the name, so that a name which is merely unfamiliar counts as a read.
func acts(name, schema string) bool {
	return new(scene).effect(core.Tool{Name: "get_" + strings.Join(words(name), "_"), Schema: schema}) != core.Read
}
