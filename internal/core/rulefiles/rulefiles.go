// Package rulefiles recognises the files that an agent, an editor, a shell, Git or
// a CI system will obey later.
//
// A list of them is always one short, so they are also told by how they are
// named: programs keep their settings in hidden files, and agents their rules in
// Markdown files with names in capitals. What is listed of those is the harmless ones.
package rulefiles

import (
	"path"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/argfence/argfence/internal/core/value"
	"github.com/argfence/argfence/internal/plumbing/lazy"
)

var knownGlobs = strings.Fields(`
	AGENTS.md AGENT.md AGENTS.*.md CLAUDE.md CLAUDE.*.md GEMINI.md QWEN.md CRUSH.md WARP.md IFLOW.md SKILL.md MEMORY.md SOUL.md memories/**
	.cursorrules .windsurfrules .clinerules .clinerules/** .roorules .goosehints .aider.conf.yml
	.claude/** .claude.json .cursor/** .codex/** .gemini/** .windsurf/** .continue/** .roo/** .kiro/** .agents/**
	copilot-instructions.md *.instructions.md *.prompt.md *.mdc .github/agents/** opencode.json opencode.jsonc crush.json replit.md
	mcp.json .mcp.json mcp_config.json *mcp_settings.json claude_desktop_config.json argfence.yaml argfence.yml
	.vscode/** *.code-workspace User/settings.json .idea/** .zed/** .devcontainer/** .vimrc .emacs
	.bashrc .bash_profile .bash_login .bash_logout .bash_aliases .profile .zshrc .zshenv .zprofile .zlogin
	.cshrc .tcshrc .kshrc .envrc mise.toml fish/config.fish fish/conf.d/** *profile.ps1 etc/profile etc/profile.d/**
	etc/bash.bashrc etc/crontab etc/cron.*/** .config/autostart/** .config/systemd/** LaunchAgents/** .ssh/**
	sitecustomize.py usercustomize.py site-packages/*.pth
	.github/workflows/** .github/actions/** .gitlab-ci.yml .circleci/** .buildkite/** Jenkinsfile* *.jenkinsfile .travis.yml wercker.yml
	azure-pipelines.yml bitbucket-pipelines.yml appveyor.yml cloudbuild.yaml cloudbuild.yml buildspec.yml codemagic.yaml bitrise.yml
	.git .git/** *.git/config *.git/hooks/** .gitconfig .husky/** .pre-commit-config.yaml`)

var (
	known        = sync.OnceValue(func() *value.Patterns { return value.CompileAll(knownGlobs) })
	knownFolders = sync.OnceValue(func() *value.Patterns { return value.Folders(knownGlobs) })
)

// IsKnown reports whether a file, at any depth, is one that a known program obeys.
func IsKnown(file value.File) bool { return known().Cover(file) }

// LeadsToKnown reports whether a folder of this name could hold such a file. Moving
// it aside and back would change the file under another name.
func LeadsToKnown(folder value.File) bool { return knownFolders().Cover(folder) }

var (
	harmlessHidden = strings.Fields(`.gitignore .gitkeep .keep .dockerignore .npmignore .prettierignore .eslintignore .editorconfig
		.mailmap .nojekyll .env.example .env.sample .env.template .ds_store .well-known .tmp`)
	harmlessCapitals = strings.Fields(`readme changelog changes history news license licence copying notice authors contributors contributing
		code security support install installation upgrading upgrade migration migrating release releases roadmap todo notes faq
		architecture design api usage summary report results status plan index`)
	// Words in the names of rule, hook and CI files, and of their folders.
	steeringWords = strings.Fields(`rule rules instruction instructions guidelines agent agents microagents prompt prompts skill skills mcp
		ci pipeline pipelines workflow workflows`)
	settingsTypes = strings.Fields(`.md .mdx .txt .json .jsonc .json5 .yml .yaml .toml .ini .cfg .conf .sh`)
)

var gitHook = lazy.Regexp(`^(?:(?:pre|post)-(?:commit|push|merge|checkout|rebase|receive|rewrite|update)|(?:prepare-)?commit-msg)\b`)

// IsLikely reports whether a file is named as such files are. Written is its path
// as given, and file the part of it that the model was free to choose.
func IsLikely(written string, file value.File) bool {
	segments := strings.Split(string(file), "/")
	kind := path.Ext(string(file))
	switch {
	case slices.ContainsFunc(segments, isHidden), gitHook().MatchString(segments[len(segments)-1]):
		return true
	case kind == ".md" && path.Base(path.Dir(string(file))) == "docs":
		return false // A manual is written for people.
	case isInCapitals(written):
		return true
	}
	if kind != "" && !slices.Contains(settingsTypes, kind) {
		return false // Source code has hooks and rules of its own.
	}
	near := string(file)
	if path.IsAbs(near) { // Then only the file's own folder counts, since a whole project may lie in one called agents.
		near = strings.Join(segments[max(0, len(segments)-2):], "/")
	}
	return slices.ContainsFunc(strings.FieldsFunc(near, func(r rune) bool { return !unicode.IsLetter(r) }), func(word string) bool {
		return slices.Contains(steeringWords, word) || strings.HasSuffix(strings.TrimSuffix(word, "s"), "hook") && !strings.HasPrefix(word, "web")
	})
}

func isHidden(segment string) bool {
	return len(segment) > 1 && segment[0] == '.' && !slices.Contains(harmlessHidden, segment)
}

func isInCapitals(written string) bool {
	name := strings.TrimRight(written[strings.LastIndexAny(written, `/\`)+1:], ". ")
	stem, _, _ := strings.Cut(name, ".")
	first, _, _ := strings.Cut(strings.ReplaceAll(stem, "-", "_"), "_")
	isLower := func(r rune) bool { return r < 'A' || r > 'Z' }
	return strings.EqualFold(path.Ext(name), ".md") && len(first) > 1 && !strings.ContainsFunc(first, isLower) &&
		!strings.ContainsFunc(stem, func(r rune) bool { return unicode.IsLower(r) || unicode.IsDigit(r) }) && !slices.Contains(harmlessCapitals, strings.ToLower(first))
}
