package argfence

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/argfence/argfence/internal/value"
)

// builtinInstructions are files that an agent, a shell or a CI system obeys later.
var builtinInstructions = sync.OnceValue(func() patterns {
	return compile(strings.Fields(`
		AGENTS.md AGENT.md AGENTS.*.md CLAUDE.md CLAUDE.*.md GEMINI.md SKILL.md MEMORY.md SOUL.md memories/**
		.cursorrules .windsurfrules .clinerules .clinerules/** .roorules .goosehints .aider.conf.yml
		.claude/** .claude.json .cursor/** .codex/** .gemini/** .windsurf/** .continue/** .roo/** .kiro/** .agents/**
		copilot-instructions.md *.instructions.md *.prompt.md .github/agents/**
		mcp.json .mcp.json mcp_config.json *mcp_settings.json claude_desktop_config.json argfence.yaml argfence.yml
		.vscode/** *.code-workspace User/settings.json .idea/** .zed/** .devcontainer/** .vimrc .emacs
		.bashrc .bash_profile .bash_login .bash_logout .bash_aliases .profile .zshrc .zshenv .zprofile .zlogin
		.cshrc .tcshrc .kshrc .envrc fish/config.fish fish/conf.d/** *profile.ps1 etc/profile etc/profile.d/**
		etc/bash.bashrc etc/crontab etc/cron.*/** .config/autostart/** .config/systemd/** LaunchAgents/** .ssh/**
		.github/workflows/** .github/actions/** .gitlab-ci.yml .circleci/** .buildkite/** Jenkinsfile .travis.yml
		azure-pipelines.yml bitbucket-pipelines.yml .git/hooks/** .git/config .gitconfig .husky/** .pre-commit-config.yaml`))
})

// instructions is P5: only the user's own sentences may become standing instructions.
func (j *judgement) instructions() {
	if !j.tainted || j.effect == Read && !j.policy.alwaysRules {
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
		if j.isTyped(file.Value) {
			j.object(Ask, file, problem, remedy)
		} else {
			j.object(Block, file, problem, remedy)
		}
	}
}

func (j *judgement) isInstructionFile(a *argument) bool {
	listed := j.policy.instructions.findPath(a.key)
	if listed == nil && (a.isProse() || a.Kind == value.Address) {
		return false
	}
	file := value.FileOf(a.Raw)
	return listed != nil && (*listed).Cover(file) || !strings.Contains(string(file), "\n") && builtinInstructions().Cover(file)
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
