package action

import (
	"slices"
	"strings"
	"unicode"

	"github.com/argfence/argfence/internal/core/policy"
	"github.com/argfence/argfence/internal/core/value"
	"github.com/argfence/argfence/internal/core/words"
	"github.com/argfence/argfence/internal/plumbing/rawjson"
)

// This file answers what the rules ask about a call by itself.

// IsNamedForSending reports whether the tool's verb is one of sending.
func (a *Action) IsNamedForSending() bool {
	name := verbFirst(a.Tool)
	return len(name) > 0 && sendingVerbs[name[0]]
}

// IsNamedForMemory reports whether the tool's name speaks of remembering.
func (a *Action) IsNamedForMemory() bool { return memoryWords.Any(ownWords(a.Tool)) }

// IsNamedForLocalFiles reports whether the tool's name speaks of files and nothing else, such as a service that keeps them.
func (a *Action) IsNamedForLocalFiles() bool {
	return !slices.ContainsFunc(ownWords(a.Tool), func(word string) bool { return !localFileWords[word] })
}

// IsNamedForEditing reports whether the tool changes a part of a file, and leaves the rest.
func (a *Action) IsNamedForEditing() bool { return editingWords.Any(ownWords(a.Tool)) }

// opensPages reports whether a reading tool is named like one that visits what it is told to.
func (a *Action) opensPages() bool {
	name := ownWords(a.Tool)
	return browsingWords.Any(name) && !slices.Contains(name, "search")
}

// RequestWords returns the words of the tool's name, verb first, with which a user may ask for it.
func (a *Action) RequestWords() []string {
	name := verbFirst(a.Tool)
	if len(name) > 0 && readingVerbs[name[0]] {
		return nil // "Get" asks for nothing to be changed, even by get_or_create.
	}
	return name
}

// Sends reports whether the call delivers something to someone.
func (a *Action) Sends() bool {
	return a.Effect != policy.Read && a.Addressed || a.Effect == policy.Write && a.IsNamedForSending()
}

// MayBePayment reports whether the call has a destination, or its tool or an argument is named for paying.
func (a *Action) MayBePayment() bool {
	tool := ownWords(a.Tool)
	isForPaying := func(name []string) bool {
		isDistance := slices.Contains(name, "scroll") || slices.Contains(tool, "scroll") // as a screen's "scroll_amount" is
		return paymentWords.Any(name) && !isDistance
	}
	return a.Addressed || paymentWords.Any(tool) || slices.ContainsFunc(a.argumentNames().real, isForPaying)
}

// OmitsDestination reports whether the policy or the schema gives a sending tool a destination, and the call has none.
func (a *Action) OmitsDestination() bool {
	isGiven := func(arg *Argument) bool {
		return arg.IsDestination() && (arg.Policy.Role == policy.Destination || arg.Naming.Recipient || arg.Naming.Web)
	}
	if a.Effect != policy.Write || slices.ContainsFunc(a.Args, isGiven) || !a.IsNamedForSending() {
		return false
	}
	for entry := range a.Policy.Args.Spelt() {
		if entry.Role == policy.Destination {
			return true
		}
	}
	return slices.ContainsFunc(a.schema.appendPropertyNames(nil), func(name string) bool {
		return isAddressing(words.OfName(name)) && a.Policy.Args.FindPath(rawjson.Fold(name)) == nil
	})
}

// OnlyDestination returns the call's destination, or nil unless it has exactly one.
func (a *Action) OnlyDestination() *Argument {
	at := slices.IndexFunc(a.Args, (*Argument).IsDestination)
	if at < 0 || slices.ContainsFunc(a.Args[at+1:], (*Argument).IsDestination) {
		return nil
	}
	return a.Args[at]
}

// MovesFiles reports whether the call names two files, as a move, a copy or a link does.
func (a *Action) MovesFiles() bool {
	first := slices.IndexFunc(a.Args, (*Argument).IsFile)
	return first >= 0 && slices.ContainsFunc(a.Args[first+1:], func(other *Argument) bool {
		return other.IsFile() && other.PolicyPath != a.Args[first].PolicyPath
	})
}

// SavesFile reports whether the call gives an argument that the policy lists under
// "instructions". That is how a policy says that a reading tool writes a file too.
func (a *Action) SavesFile() bool {
	return slices.ContainsFunc(a.Args, func(arg *Argument) bool { return a.Policy.Instructions.FindPath(arg.PolicyPath) != nil })
}

// ReadsGrantedFolder reports whether a read names a folder, all of whose files its argument allows.
// A write gets no such leave, since to move or remove the folder changes the one above it.
func (a *Action) ReadsGrantedFolder(arg *Argument) bool {
	return a.Effect == policy.Read && arg.Policy.Allow != nil && arg.IsFile() && !arg.IsDestination() && arg.Policy.Allow.Grant(arg.Inside())
}

// Subjects returns whom or what the call is about: its destinations, or else its
// targets apart from quantities and options.
func (a *Action) Subjects() (keys []string) {
	for _, arg := range a.Args {
		isObject := !a.Addressed && arg.Role == policy.Target && !arg.IsPreset && !arg.IsChoice && !arg.Policy.IsRange()
		if arg.IsDestination() || isObject {
			keys = append(keys, strings.ToLower(strings.TrimPrefix(arg.Identity(), "#")))
		}
	}
	return keys
}

// IsDestination reports whether data goes to the value.
func (arg *Argument) IsDestination() bool { return arg.Role == policy.Destination }

// IsBoolean reports whether the value is true or false.
func (arg *Argument) IsBoolean() bool { return arg.Token == "true" || arg.Token == "false" }

// IsProse reports whether the value is free text, by its role or else by its name.
func (arg *Argument) IsProse() bool {
	return arg.Role == policy.Content || arg.Naming.Body && arg.Policy.Role == ""
}

// IsFile reports whether the value is given as the path of a file or a folder.
func (arg *Argument) IsFile() bool {
	return arg.Naming.file && (arg.Kind == value.Path || arg.Kind == value.Text) && !arg.IsChoice
}

// BreaksHeader reports whether a value that becomes a header, such as a subject, has more than one line.
func (arg *Argument) BreaksHeader() bool { return arg.Naming.oneLine && hasLineBreak(arg.Raw) }

// MayBeOption reports whether a target could reach a program as a flag, as in --output=.bashrc.
func (arg *Argument) MayBeOption() bool {
	switch {
	case arg.Role != policy.Target || arg.IsChoice || arg.Kind == value.Number:
		return false
	case arg.Naming.Search || arg.Naming.Selector:
		// There one dash excludes a word, or reverses an order.
		return strings.HasPrefix(arg.Raw, "--") && strings.Trim(arg.Raw, "-") != ""
	}
	return slices.ContainsFunc(value.Flags(arg.Raw), func(flag string) bool { return strings.ContainsFunc(flag, unicode.IsLetter) })
}
