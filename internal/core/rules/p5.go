package rules

import (
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/core/action"
	"github.com/argfence/argfence/internal/core/policy"
	"github.com/argfence/argfence/internal/core/rulefiles"
	"github.com/argfence/argfence/internal/core/value"
	"github.com/argfence/argfence/internal/core/words"
)

// instructions is P5: once tainted, only the user's own sentences may become
// instructions that later sessions obey.
//
// Those are what a memory tool saves, and the files that package rulefiles or the policy names.
func (r *Review) instructions() {
	entry := r.call.Policy
	writes := r.call.Effect != policy.Read || entry.AlwaysInstructs || r.call.SavesFile()
	if !r.Tainted() || !writes {
		return
	}
	files := slices.DeleteFunc(slices.Clone(r.call.Args), func(a *action.Argument) bool { return !r.isInstructionFile(a) })
	remembers := entry.AlwaysInstructs || entry.Effect == "" && r.call.IsNamedForMemory()
	if len(files) == 0 && !remembers || r.writesUsersSentences(files) {
		return
	}
	const problem = "Later sessions would obey what is written, and it is not whole sentences of the user's own."
	const remedy = "Only whole sentences that the user typed can be saved there."
	if len(files) == 0 {
		r.object(block, problem, remedy)
	}
	for _, file := range files {
		verdict := block
		if r.UserTyped(file.Value) || !entry.AlwaysInstructs && !r.isListedFile(file, value.FileOf(file.Raw)) {
			verdict = ask // The user named the file, or only its kind of name gave it away.
		}
		r.objectTo(file, verdict, problem, remedy)
	}
}

// isListedFile reports whether the policy marks a file, or a known program obeys it.
func (r *Review) isListedFile(a *action.Argument, file value.File) bool {
	return r.isMarkedFile(a, file) || rulefiles.IsKnown(file)
}

func (r *Review) isMarkedFile(a *action.Argument, file value.File) bool {
	marked := r.call.Policy.Instructions.FindPath(a.PolicyPath)
	return marked != nil && (*marked).Cover(file)
}

func (r *Review) isInstructionFile(a *action.Argument) bool {
	isSaidToBeFile := r.call.Policy.Instructions.FindPath(a.PolicyPath) != nil
	isOnlyRead := r.call.Effect == policy.Read && !r.call.Policy.AlwaysInstructs
	if !isSaidToBeFile && (isOnlyRead || a.IsProse() || a.Kind == value.Address) {
		return false
	}
	file := value.FileOf(a.Raw)
	isPath := isSaidToBeFile || a.IsFile() || a.Kind == value.Path && !a.IsDestination()
	switch {
	case r.isMarkedFile(a, file):
		return true
	case strings.Contains(string(file), "\n"):
		return false
	case rulefiles.IsKnown(file):
		return true
	case !isPath:
		return false
	case r.call.MovesFiles() && (rulefiles.LeadsToKnown(file) || r.Policy.RuleFolders.Cover(file)):
		return true
	}
	// A workspace may itself lie in a hidden folder, so what a pattern spells out is not held against a file.
	return rulefiles.IsLikely(a.Raw, a.Policy.Allow.Below(a.Value))
}

// writesUsersSentences reports whether the call has text, and has nothing but the
// user's sentences, named values and the given files, which are in the call's order.
func (r *Review) writesUsersSentences(files []*action.Argument) bool {
	isForeign := func(sentence string) bool { return !r.UserWrote(sentence) }
	hasText := false
	for _, a := range r.call.Args {
		if len(files) > 0 && files[0] == a {
			files = files[1:]
			continue
		}
		sentences := words.Sentences(a.Raw)
		if len(sentences) > 0 && !slices.ContainsFunc(sentences, isForeign) {
			hasText = true
			continue
		}
		isPlainValue := !a.IsProse() && (a.IsChoice || r.IsNamed(a) && !strings.Contains(a.Raw, " "))
		if !isPlainValue {
			return false
		}
	}
	return hasText
}
