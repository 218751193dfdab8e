package mcpconfig

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"strings"

	"github.com/argfence/argfence/internal/plumbing/lazy"
)

// A scope gives the variables of one file their values.
type scope struct {
	home, workspace string
	dir             string // where servers start; empty for the gateway's own folder
	literal         bool   // the file's client has no variables
	strict          bool   // no program comes after that could fill in an unset variable
}

func newScope(file string) (s scope, err error) {
	file, err = filepath.Abs(file)
	if err != nil {
		return s, err
	}
	s.home, _ = os.UserHomeDir() // expand reports a missing one
	s.literal = filepath.Base(file) == desktopFile
	s.workspace = projectOf(file, s.home)
	if s.workspace == "" {
		s.workspace, err = filepath.Abs(os.Getenv("CLAUDE_PROJECT_DIR"))
	} else if filepath.Base(file) != ".mcp.json" {
		s.dir = s.workspace
	}
	return s, err
}

// projectOf returns the folder of the project that a file belongs to, or "" for a user's own file.
func projectOf(file, home string) string {
	dir := filepath.Dir(file)
	switch folder := filepath.Base(dir); {
	case filepath.Base(file) == ".mcp.json":
		return dir
	case folder == ".vscode", folder == ".cursor" && filepath.Dir(dir) != home:
		return filepath.Dir(dir)
	}
	return ""
}

var (
	variable       = lazy.Regexp(`\$\{([^{}]+)\}`)
	editorVariable = lazy.Regexp(`^(?:(?:input|config|command|workspaceFolder):[^-].*|workspaceFolder(?:Basename)?)$`)
	notInName      = lazy.Regexp(`\W`)
)

// relayName names the environment variable in which an editor hands the gateway
// the value of one of its own variables. The checksum keeps api-key and api_key apart.
func relayName(variable string) string {
	return fmt.Sprintf("ARGFENCE_%s_%08X", strings.ToUpper(notInName().ReplaceAllString(variable, "_")), crc32.ChecksumIEEE([]byte(variable)))
}

// expand fills in variables. It does not look for further variables in their values.
func (s scope) expand(text string) (_ string, err error) {
	if s.literal {
		return text, nil
	}
	return variable().ReplaceAllStringFunc(text, func(written string) string {
		value, fault := s.value(written)
		err = cmp.Or(err, fault)
		return value
	}), err
}

func (s scope) value(written string) (string, error) {
	key := written[len("${") : len(written)-len("}")]
	if value, ok := os.LookupEnv(relayName(key)); ok && value != written {
		return value, nil
	}
	switch key {
	case "workspaceFolder":
		return s.workspace, nil
	case "workspaceFolderBasename":
		return filepath.Base(s.workspace), nil
	case "userHome":
		return os.UserHomeDir()
	case "pathSeparator", "/":
		return string(filepath.Separator), nil
	}
	if editorVariable().MatchString(key) {
		return "", fmt.Errorf("only the editor can fill in %s; run argfence mcp install on the editor's file, which passes it on, or use ${env:NAME}", written)
	}
	key, fallback, hasFallback := strings.Cut(key, ":-")
	key, emptyIfUnset := strings.CutPrefix(key, "env:")
	switch value, set := os.LookupEnv(key); {
	case set:
		return value, nil
	case hasFallback || emptyIfUnset:
		return fallback, nil
	case s.strict:
		return "", fmt.Errorf("the environment variable %s is not set", key)
	}
	return written, nil // A shell or the server may fill it in later.
}

func (s scope) untilde(path string) string {
	if rest, ok := strings.CutPrefix(filepath.ToSlash(path)+"/", "~/"); ok && s.home != "" {
		return filepath.Join(s.home, rest)
	}
	return path
}

// path makes a path absolute, from the workspace.
func (s scope) path(path string) string {
	path = s.untilde(path)
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(s.workspace, path)
}
