package action

import (
	"cmp"
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/core/policy"
	"github.com/argfence/argfence/internal/core/words"
	"github.com/argfence/argfence/internal/plumbing/rawjson"
)

// inferEffect returns the effect of a tool that the policy gives none. Said is what its definition claims.
func (a *Action) inferEffect(said policy.Effect, gateway bool) policy.Effect {
	tool := a.Tool
	if _, own, ok := strings.Cut(tool, "__"); ok && gateway {
		tool = own // What the user calls a server says nothing about its tools.
	}
	inferred := policy.Read
	if a.plumbing == notPlumbing {
		inferred = a.effectByName(tool, a.argumentNames())
	}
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
func (a *Action) effectByName(tool string, arguments argumentNames) policy.Effect {
	whole := words.OfName(tool)
	name := whole
	if hasPrefix(tool) {
		name = ownWords(tool)
	}
	own := withoutNamespace(name)
	runsCode := func(name []string) bool {
		return speaksOfCode(name) || codeArguments[strings.Join(name, "_")] || databaseWords.Any(whole) && searchWords.Any(name)
	}
	switch {
	case len(own) == 0:
		return policy.Irreversible
	case a.onlyComputes(whole, name, arguments):
		return policy.Read
	case isCalculator(name), hasActingWord(whole, arguments), speaksOfCode(own), slices.ContainsFunc(arguments.possible, runsCode):
		return policy.Irreversible
	case isNamedForReading(name, isToolkitStyle(tool), arguments) && !slices.ContainsFunc(arguments.possible, isActingOption):
		return policy.Read
	case !sendingVerbs[own[0]], moneyWords.Any(whole), slices.ContainsFunc(arguments.possible, moneyWords.Any):
		return policy.Irreversible
	case len(arguments.declared) == 0 && len(own) > 1 && !messageWords.Any(own):
		return policy.Irreversible // With no schema, the model could add a body to any call.
	case slices.ContainsFunc(arguments.real, isAddressing) && slices.ContainsFunc(arguments.real, isBody):
		return policy.Write
	}
	return policy.Irreversible
}

// hasActingWord reports whether a name has a verb that acts, or joins a second verb to its first.
func hasActingWord(name []string, arguments argumentNames) bool {
	for i, word := range name {
		next := wordAt(name, i+1)
		switch {
		case word == "and", word == "or":
			// In find_user_by_name_and_zip, what is joined is an argument.
			joinsArgument := slices.Contains(name[:i], "by") && arguments.declare(next)
			if !joinsArgument && !isPlural(next) {
				return true
			}
		case word == "merge" && strings.HasPrefix(next, "request") && i > 0 && readingVerbs[name[i-1]]:
			continue
		case word == "lock" && lockKinds[wordAt(name, i-1)] && (readingVerbs[next] || next == "manager"):
			continue
		case word == "then", word == "out", actingVerbs[word]:
			return true
		}
	}
	return false
}

// everydayPhrases have a word that means code anywhere else.
var everydayPhrases = words.SetOf(`payment_method shipping_method delivery_method bank_statement account_statement
	card_statement income_statement financial_statement flow_statement`)

// speaksOfCode reports whether a name has a word for something that a tool runs.
func speaksOfCode(name []string) bool {
	for i, word := range name {
		if codeWords[word] && !everydayPhrases[wordAt(name, i-1)+"_"+word] {
			return true
		}
	}
	return false
}

// argumentNames are the names of a call's arguments. The model chooses the keys of
// its call, so any of them may make a tool more dangerous, but only a real one less so.
type argumentNames struct {
	declared []string   // the schema's
	possible [][]string // the words of those, and of every key of the call
	real     [][]string // the words of the schema's, and of the keys that it allows and that hold something
}

// argumentNames reads the names when they are first needed, which is only while the call is parsed.
func (a *Action) argumentNames() argumentNames {
	names := &a.names
	if names.declared != nil {
		return *names
	}
	const usual = 4
	names.declared = a.schema.appendPropertyNames(make([]string, 0, usual))
	room := len(names.declared) + usual
	names.possible, names.real = make([][]string, 0, room), make([][]string, 0, room)
	for _, name := range names.declared {
		names.possible = append(names.possible, words.OfName(name))
	}
	names.real = append(names.real, names.possible...)
	names.read(rawjson.NewReader(a.JSON), a.schema, true)
	return *names
}

// declare reports whether the name of one of the schema's arguments has the word.
func (n argumentNames) declare(word string) bool {
	return slices.ContainsFunc(n.possible[:len(n.declared)], func(name []string) bool { return slices.Contains(name, word) })
}

// have reports whether any argument's name has one of the words.
func (n argumentNames) have(set words.Set) bool { return slices.ContainsFunc(n.possible, set.Any) }

// areWithin reports whether the arguments are named with these words alone.
func (n argumentNames) areWithin(set words.Set) bool {
	return !slices.ContainsFunc(n.possible, func(name []string) bool { return len(name) == 0 || !set.All(name) })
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
