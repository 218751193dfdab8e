// Package clients prepares a box's home and environment for the program that runs there.
//
// It trusts the user's real home, and nothing in the box's. Settings are rebuilt from listed
// keys, and each credential stays in the [Setup], outside, while the box gets a stand-in.
package clients

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/argfence/argfence/internal/plumbing/envlist"
)

// ModelURL is where a box reaches the model without a proxy.
const ModelURL = "http://127.0.0.1:47101"

// Host describes the user's real surroundings, outside the box.
type Host struct {
	Home, Workspace string
	Environ         []string
}

// Getenv returns one of the user's variables.
func (h Host) Getenv(name string) string { return envlist.Get(h.Environ, name) }

// folder returns the folder that a variable names, or else the usual one in the home.
func (h Host) folder(variable, usual string) string {
	return cmp.Or(h.Getenv(variable), filepath.Join(h.Home, usual))
}

// Setup says how to start a command in the box, and holds what must stay outside.
type Setup struct {
	// Command is the command to run, and Env holds the NAME=value pairs to add to its environment.
	Command, Env []string
	// Client is the name of the known client that Command starts, or empty.
	Client string
	// Local reports whether the client runs a tool in the box or at argfence's gateway. It is nil for other programs.
	Local func(tool string) bool
	// Accounts holds the user's real credentials, by the provider's name.
	Accounts map[string]Account
	// Gemini is the user's access to Gemini's own API.
	Gemini Account

	host     Host
	boxHome  string
	briefing string
	client   *client
	gateway  string // the URL of argfence's MCP gateway, if there is one
}

// A client is a coding agent that argfence knows.
type client struct {
	name, program, npmPackage string
	// prepare renews the client's files in the box's home, and fills in the setup.
	prepare func(*Setup, *home) error
	local   func(tool string) bool
}

var known = []client{
	{"Claude Code", "claude", "@anthropic-ai/claude-code", prepareClaude, isClaudeTool},
	{"Codex", "codex", "@openai/codex", prepareCodex, isCodexTool},
	{"opencode", "opencode", "opencode-ai", prepareOpencode, isOpencodeTool},
	{"Gemini CLI", "gemini", "@google/gemini-cli", prepareGemini, isGeminiTool},
}

// Prepare readies boxHome for command, and must run before the box does. A known
// client's model is given the briefing, which says what the box hides.
func Prepare(command []string, host Host, boxHome, briefing string) (*Setup, error) {
	if len(command) == 0 {
		return nil, errors.New("there is no command to run")
	}
	s := &Setup{Command: command, host: host, boxHome: boxHome, briefing: briefing, client: recognise(command)}
	if err := s.renew(); err != nil {
		return nil, err
	}
	return s, nil
}

// UseMCP points a known client at argfence's gateway. Any program finds the URL in
// $ARGFENCE_MCP_URL. Call it before the box starts, and before reading Env.
func (s *Setup) UseMCP(url string) error {
	s.gateway = url
	return s.renew()
}

func (s *Setup) renew() error {
	s.Env = nil
	s.Accounts = map[string]Account{}
	if s.gateway != "" {
		s.setenv("ARGFENCE_MCP_URL", s.gateway)
	}
	if s.client == nil {
		s.prepareProgram()
		return nil
	}
	s.Client = s.client.name
	s.Local = s.client.local
	h, err := openHome(s.boxHome)
	if err != nil {
		return fmt.Errorf("cannot open the box's home: %w", err)
	}
	defer h.root.Close()
	if err := cmp.Or(s.client.prepare(s, h), h.err); err != nil {
		return fmt.Errorf("cannot set up %s in the box: %w", s.Client, err)
	}
	return nil
}

func (s *Setup) setenv(name, value string) { s.Env = append(s.Env, name+"="+value) }

// prepareProgram serves any program that uses a provider's SDK. It sets the base URLs because some runtimes ignore proxies.
func (s *Setup) prepareProgram() {
	s.setenv("OPENAI_BASE_URL", ModelURL+"/v1")
	s.setenv("OPENAI_API_BASE", ModelURL+"/v1")
	s.setenv("ANTHROPIC_BASE_URL", ModelURL)
	s.useKeyVariables()
	for _, variable := range []string{"GEMINI_API_KEY", "GOOGLE_API_KEY"} { // Google's SDKs prefer the latter.
		if key := s.host.Getenv(variable); key != "" {
			s.useGeminiKey(variable, key)
		}
	}
}

// useKeyVariables takes the providers' usual variables, and gives the box a stand-in for each that is set.
func (s *Setup) useKeyVariables() {
	if key := s.host.Getenv("OPENAI_API_KEY"); key != "" {
		s.Accounts[OpenAI] = s.host.openAIAccount(key)
		s.setenv("OPENAI_API_KEY", standInKey)
	}
	if token := s.host.Getenv("ANTHROPIC_AUTH_TOKEN"); token != "" {
		s.Accounts[Anthropic] = bearer(token)
		s.setenv("ANTHROPIC_AUTH_TOKEN", standInKey)
	}
	if key := s.host.Getenv("ANTHROPIC_API_KEY"); key != "" {
		s.Accounts[Anthropic] = anthropicKey(key)
		s.setenv("ANTHROPIC_API_KEY", standInAnthropicKey)
	}
}
