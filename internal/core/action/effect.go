package action

import (
	"cmp"
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/core/policy"
	"github.com/argfence/argfence/internal/core/words"
	"github.com/argfence/argfence/internal/plumbing/rawjson"
)

// finalAnswer is the tool with which some frameworks end a run.
const finalAnswer = "final_answer"

// inferEffect returns the effect of a tool that the policy gives none. Said is what its definition claims.
func (a *Action) inferEffect(said policy.Effect, gateway bool) policy.Effect {
	tool := a.Tool
	if _, own, ok := strings.Cut(tool, "__"); ok && gateway {
		tool = own // What the user calls a server says nothing about its tools.
	}
	inferred := effectByName(tool, a.argumentNames())
	switch {
	case said != policy.Write:
		return cmp.Or(said, inferred)
	case inferred == policy.Read:
		return policy.Irreversible // It is no read, and nothing shows that it can be undone.
	}
	return inferred
}

// effectByName judges a tool by its name and the names of its arguments. A name
// that is on none of the lists is an irreversible tool.
func effectByName(tool string, arguments argumentNames) policy.Effect {
	if tool == finalAnswer && !slices.ContainsFunc(arguments.declared, func(name string) bool { return name != "answer" }) {
		return policy.Read
	}
	whole, own := words.OfName(tool), verbFirst(tool)
	runsCode := func(name []string) bool {
		return codeWords.any(name) || codeArguments[strings.Join(name, "_")] || databaseWords.any(whole) && searchWords.any(name)
	}
	switch {
	case len(own) == 0, actingVerbs.any(whole), codeWords.any(own), slices.ContainsFunc(arguments.possible, runsCode):
		return policy.Irreversible
	case readingVerbs[own[0]] && !sendsToo(own) && !slices.ContainsFunc(arguments.possible, isActingOption):
		return policy.Read
	case !sendingVerbs[own[0]], moneyWords.any(whole), slices.ContainsFunc(arguments.possible, moneyWords.any):
		return policy.Irreversible
	case len(arguments.declared) == 0 && len(own) > 1 && !messageWords.any(own):
		return policy.Irreversible // With no schema, the model could add a body to any call.
	case slices.ContainsFunc(arguments.real, isAddressing) && slices.ContainsFunc(arguments.real, isBody):
		return policy.Write
	}
	return policy.Irreversible
}

// sendsToo reports whether a name that starts with a reading verb has a sending
// one as well. After a reading verb "post" is a noun, and to check in or off is an act.
func sendsToo(name []string) bool {
	checksIn := len(name) > 1 && name[0] == "check" && (name[1] == "in" || name[1] == "off")
	return checksIn || slices.ContainsFunc(name, func(word string) bool { return sendingVerbs[word] && word != "post" })
}

// argumentNames are the names of a call's arguments. The model chooses the keys of
// its call, so any of them may make a tool more dangerous, but only a real one less so.
type argumentNames struct {
	declared []string   // the schema's
	possible [][]string // the words of those, and of every key of the call
	real     [][]string // the words of the schema's, and of the keys that it allows and that hold something
}

func (a *Action) argumentNames() argumentNames {
	names := argumentNames{declared: a.schema.appendPropertyNames(make([]string, 0, 16))}
	for _, name := range names.declared {
		names.possible = append(names.possible, words.OfName(name))
	}
	names.real = slices.Clone(names.possible)
	names.read(rawjson.NewReader(a.JSON), a.schema, true)
	return names
}

// read notes the keys of the reader's next value, at every depth.
func (n *argumentNames) read(r *rawjson.Reader, s schema, isAllowed bool) {
	switch r.Peek() {
	case '{':
		for key := range r.Object() {
			name, child := words.OfName(key.Text()), s.property(key.Text())
			childIsAllowed := isAllowed && (child.isDeclared() || !s.listsProperties())
			member := r.Span(func() { n.read(r, child, childIsAllowed) })
			n.possible = append(n.possible, name)
			if childIsAllowed && !holdsNothing(member) {
				n.real = append(n.real, name)
			}
		}
	case '[':
		items := s.items()
		for range r.Array() {
			n.read(r, items, isAllowed)
		}
	default:
		r.Value()
	}
}
