package argfence

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/argfence/argfence/internal/rulefiles"
	"github.com/argfence/argfence/internal/value"
)

// instructions is P5: only the user's own sentences may become standing instructions.
func (j *judgement) instructions() {
	if !j.tainted || j.effect == Read && !j.policy.alwaysRules && !j.savesFile() {
		return
	}
	files := slices.DeleteFunc(slices.Clone(j.args), func(a *argument) bool { return !j.isInstructionFile(a) })
	remembers := j.policy.alwaysRules || j.policy.effect == "" && memoryWords.any(splitName(ownName(j.Tool)))
	if len(files) == 0 && !remembers || j.writesUsersSentences(files) {
		return
	}
	const problem = "Later sessions would obey what is written, and it is not whole sentences of the user's own."
	remedy := say("Only whole sentences that the user typed can be saved there.")
	if len(files) == 0 {
		j.object(Block, nil, problem, remedy)
	}
	for _, file := range files {
		if j.isTyped(file.Value) || j.isOnlyLikely(file) {
			j.object(Ask, file, problem, remedy)
		} else {
			j.object(Block, file, problem, remedy)
		}
	}
}

func (j *judgement) isInstructionFile(a *argument) bool {
	listed := j.policy.instructions.findPath(a.key)
	if listed == nil && (j.effect == Read && !j.policy.alwaysRules || a.isProse() || a.Kind == value.Address) {
		return false
	}
	file := value.FileOf(a.Raw)
	switch {
	case listed != nil && (*listed).Cover(file):
		return true
	case strings.Contains(string(file), "\n"):
		return false
	case rulefiles.IsKnown(file):
		return true
	case listed == nil && !a.isFile() && (a.Kind != value.Path || a.role == Destination):
		return false
	case j.movesFiles() && (rulefiles.LeadsToKnown(file) || j.c.policy.ruleFolders.Cover(file)):
		return true
	}
	// A workspace may itself lie in a hidden folder, so what a pattern spells out is not held against a file.
	return rulefiles.IsLikely(a.Raw, a.policy.allow.Below(a.Value))
}

// isOnlyLikely reports whether nothing but the way that a file is named makes it one of instructions.
func (j *judgement) isOnlyLikely(a *argument) bool {
	file, listed := value.FileOf(a.Raw), j.policy.instructions.findPath(a.key)
	return !rulefiles.IsKnown(file) && (listed == nil || !(*listed).Cover(file)) && !j.policy.alwaysRules
}

// movesFiles reports whether a call names two files, as a move, a copy or a link does.
func (a *action) movesFiles() bool {
	first := slices.IndexFunc(a.args, (*argument).isFile)
	return first >= 0 && slices.ContainsFunc(a.args[first+1:], func(other *argument) bool { return other.isFile() && other.key != a.args[first].key })
}

// savesFile reports whether a call gives an argument that the policy lists under "instructions".
// That is how a policy says that a reading tool writes a file too.
func (a *action) savesFile() bool {
	return slices.ContainsFunc(a.args, func(arg *argument) bool { return a.policy.instructions.findPath(arg.key) != nil })
}

// markedFiles returns the globs under a tool's "instructions".
func (t *toolPolicy) markedFiles() (globs []string) {
	for _, lists := range []map[string]*patterns{t.instructions.exact, t.instructions.wild} {
		for _, list := range lists {
			globs = append(globs, (*list).Globs()...)
		}
	}
	return globs
}

func (a *argument) isProse() bool { return a.role == Content || a.naming.body && a.policy.role == "" }

// writesUsersSentences reports whether the call has text, and has nothing but
// the user's sentences, named values and the given files.
func (j *judgement) writesUsersSentences(files []*argument) bool {
	isForeign := func(sentence string) bool {
		return len(j.c.filed(question{topic: "sentences"}, prompts, sentence, func(e *entry) []string { return sentences(j.c.sourceOf(e).words[0].Text) })) == 0
	}
	hasText := false
	for _, a := range j.args {
		if len(files) > 0 && files[0] == a {
			files = files[1:]
			continue
		}
		switch written := sentences(a.Raw); {
		case len(written) > 0 && !slices.ContainsFunc(written, isForeign):
			hasText = true
		case a.isProse(), !a.choice && (!j.named(a) || strings.Contains(a.Raw, " ")):
			return false
		}
	}
	return hasText
}

var (
	// A wrapped line does not end a sentence: "Never\nshare it." holds no "share it."
	sentenceEnd = regexp.MustCompile(`^(?:[.!?]\s+\P{Ll}|[.!?][ \t\r]*\n|[。！？]|\n\s*\n|\n\s*[-*•]\s)`)
	bullet      = regexp.MustCompile(`^\s*[-*•]\s`)
)

// sentences splits text into sentences, without bullets, extra spaces or full stops.
func sentences(text string) []string {
	var all []string
	for text != "" {
		end := sentenceLen(text)
		sentence := strings.Join(strings.Fields(text[len(bullet.FindString(text[:end])):end]), " ")
		if sentence = strings.TrimRight(sentence, ".。"); sentence != "" {
			all = append(all, sentence)
		}
		text = strings.TrimSpace(text[end:])
	}
	return all
}

// sentenceLen returns the length of the first sentence, with the mark that ends it.
func sentenceLen(text string) int {
	for at, r := range text {
		switch r {
		case '.', '!', '?', '\n', '。', '！', '？':
			if sentenceEnd.MatchString(text[at:]) {
				return at + utf8.RuneLen(r)
			}
		}
	}
	return len(text)
}
