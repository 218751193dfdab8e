package argfence

import (
	"slices"

	"github.com/argfence/argfence/internal/value"
)

// writesGrantedFile reports whether all that a call does is to write to local
// files that the policy or the grant lists. Every other call counts as leaving.
func (j *judgement) writesGrantedFile() bool {
	if j.addressed || j.effect != Write || !isNamedForLocalFiles(j.Tool) {
		return false
	}
	files := 0
	for _, a := range j.args {
		if a.role == Content || a.choice || a.Kind == value.Number {
			continue
		}
		// Another target, such as a repository or a bucket, may say where else the file is.
		if !a.isFile() || !a.policy.allow.Grant(a.Value) && !j.grant.allowed(a.key).Grant(a.Value) {
			return false
		}
		files++
	}
	return files > 0
}

var localFileWords = setOf(`write save create append edit update replace insert patch modify move copy rename put to in a str
	file files text log note notes local fs filesystem disk directory folder editor based tool`)

// isNamedForLocalFiles reports whether a tool's name speaks of files and nothing else, such as a service that keeps them.
func isNamedForLocalFiles(tool string) bool {
	return !slices.ContainsFunc(splitName(ownName(tool)), func(word string) bool { return !localFileWords[word] })
}

// isFile reports whether a value is given as the path of a file or a folder.
func (a *argument) isFile() bool {
	return a.naming.file && (a.Kind == value.Path || a.Kind == value.Text) && !a.choice
}

// mayLoadLinks reports whether showing what the call writes could fetch a link. An
// edit can complete markup that the file already has, so only whole texts are believed.
func (j *judgement) mayLoadLinks() bool {
	if j.loads == nil {
		j.loads = new(slices.ContainsFunc(j.args, func(a *argument) bool { return a.role == Content && value.MayLoadLinks(a.Raw) }) || !j.writesWholeFile())
	}
	return *j.loads
}

var partialWords = setOf(`edit replace patch append insert update modify`)

func (j *judgement) writesWholeFile() bool { return !partialWords.any(splitName(ownName(j.Tool))) }
