//go:build linux

package docs_test

import (
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/argfence/argfence/internal/dev/testenv"
)

// A help is what --help says of one command.
type help struct {
	flags      []string
	examples   []string
	takesWords bool // as arguments; for other commands, a plain word must be a subcommand
}

var (
	listedCommand = regexp.MustCompile(`(?m)^  ([a-z]+) {2,}[A-Z]`)
	listedFlag    = regexp.MustCompile(`(?m)^ +(?:(-\w), )?(--[\w-]+)`)
	examples      = regexp.MustCompile(`(?s)\nExamples:\n(.*?)\n\n`)
	takesWords    = regexp.MustCompile(`\nUsage:\n.*(TEXT|SERVER|COMMAND)`)
)

// readHelp adds a command, such as "argfence mcp", and all those below it.
func readHelp(t *testing.T, all map[string]help, command string) {
	words := strings.Fields(command)
	out, err := exec.Command(filepath.Join(programsDir(t), words[0]), append(words[1:], "--help")...).Output()
	must(t, err)
	text := string(out)
	h := help{takesWords: takesWords.MatchString(text)}
	for _, match := range listedFlag.FindAllStringSubmatch(text, -1) {
		h.flags = append(h.flags, match[1:]...)
	}
	if match := examples.FindStringSubmatch(text); match != nil {
		h.examples, _ = split(match[1])
	}
	all[command] = h
	_, lists, _ := strings.Cut(text, "\nUsage:")
	for _, match := range listedCommand.FindAllStringSubmatch(lists, -1) {
		readHelp(t, all, command+" "+match[1])
	}
}

var (
	invocation = regexp.MustCompile(`(?:^|\./|go run \./cmd/|[(;&|] ?|exec )((?:argfence|scorecard|emaildrop)\b(?: [^#;&|<>)]*|$))`)
	loadRun    = regexp.MustCompile(`go run \./bench/(load\b[^#;&|<>)]*)`)
	flagName   = regexp.MustCompile(`^\[?(--?[a-z][\w-]*)`)
	loneFlag   = regexp.MustCompile(`^(--[a-z][\w-]*)(?: |$)`) // the docs write --name=value only for other programs
	plainWord  = regexp.MustCompile(`^[a-z]+$`)
)

// misfit returns the word of a command line that the program does not know, if there is one.
func misfit(all map[string]help, line string) string {
	line, _, _ = strings.Cut(line, " -- ")
	words := strings.Fields(line)
	command, words := words[0], words[1:]
	for ; len(words) > 0 && plainWord.MatchString(words[0]); words = words[1:] {
		if _, ok := all[command+" "+words[0]]; !ok {
			if all[command].takesWords {
				break
			}
			return words[0]
		}
		command += " " + words[0]
	}
	for _, word := range words {
		if match := flagName.FindStringSubmatch(word); match != nil && !slices.Contains(all[command].flags, match[1]) {
			return match[1]
		}
	}
	return ""
}

// misfits checks code that names a program, starts with a subcommand of argfence, or starts with a flag.
func misfits(all map[string]help, code string) (unknown []string) {
	first, rest, _ := strings.Cut(code, " ")
	if _, ok := all["argfence "+first]; ok && rest != "" {
		code = "argfence " + code
	}
	if match := loneFlag.FindStringSubmatch(code); match != nil {
		for _, h := range all {
			if slices.Contains(h.flags, match[1]) {
				return nil
			}
		}
		return match[1:]
	}
	for _, match := range slices.Concat(invocation.FindAllStringSubmatch(code, -1), loadRun.FindAllStringSubmatch(code, -1)) {
		if word := misfit(all, match[1]); word != "" {
			unknown = append(unknown, word)
		}
	}
	return unknown
}

func TestCommandsAndFlagsExist(t *testing.T) {
	t.Parallel()
	all := map[string]help{}
	for _, program := range programs {
		readHelp(t, all, program)
	}
	for command, h := range all {
		if h.examples == nil && !strings.Contains(command, " completion") && !strings.HasSuffix(command, " help") {
			t.Errorf("%s --help has no example", command)
		}
	}
	testenv.Build(t, "../bench/load")
	readHelp(t, all, "load")
	check := func(place string, codes []string) {
		for _, code := range codes {
			if unknown := misfits(all, code); unknown != nil {
				t.Errorf("%s: the programs know no %q in: %s", place, unknown, code)
			}
		}
	}
	for command, h := range all {
		check(command+" --help", h.examples)
	}
	for _, p := range pages(t) {
		check(p.name+".md", p.spans)
		for _, block := range p.shell {
			commands, _ := split(block)
			check(p.name+".md", commands)
		}
	}
	for _, wrong := range []string{"argfence lgo", "argfence log --limt 5", "audit check", "--polcy FILE", "go run ./cmd/scorecard bench --html", "a | ./emaildrop --twice", "argfence mcp instal", "go run ./bench/load soak --rounds 1"} {
		if misfits(all, wrong) == nil {
			t.Errorf("%q passes", wrong)
		}
	}
}
