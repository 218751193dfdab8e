package main

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/surface/box"
	"github.com/argfence/argfence/internal/surface/gateway"
	"github.com/argfence/argfence/internal/surface/mcpconfig"
)

// addGateway gives a box the servers that --mcp lists, and returns a function that stops them.
func (o *boxOptions) addGateway(c *box.Config) (stop func()) {
	if o.mcp == "" {
		return func() {}
	}
	var g *gateway.Gateway
	c.MCP = func(ctx context.Context, typed func() []string) (http.Handler, error) {
		servers, err := serversOutside(o.mcp, c.Workspace)
		if err != nil {
			return nil, err
		}
		g, err = gateway.New(ctx, gateway.Config{Gate: c.Gate, Servers: servers, Box: &gateway.Box{Workspace: c.Workspace, Typed: typed}})
		if err != nil {
			return nil, err
		}
		return g.Handler(), nil
	}
	return func() {
		if g != nil {
			g.Close()
		}
	}
}

// serversOutside loads a file's servers, and keeps them away from the workspace. The box's edits
// arrive there, so a server that took code or settings from it would run the box's code on the host.
func serversOutside(file, workspace string) ([]mcpconfig.Server, error) {
	if err := mcpconfig.Enter(file); err != nil {
		return nil, err
	}
	servers, err := mcpconfig.Load(file)
	if err != nil {
		return nil, err
	}
	for i := range servers {
		s := &servers[i]
		if s.Err != nil {
			return nil, fmt.Errorf("the MCP server %q: %w", s.Name, s.Err) // The log is out of sight while a box runs.
		}
		if s.Command == "" {
			continue
		}
		if path := keepAway(s, workspace); path != "" {
			return nil, fmt.Errorf("the MCP server %q would run outside the box, but uses %q, which the box can change; "+
				"move that out of the workspace, or have the client start this server inside the box", s.Name, path)
		}
	}
	return servers, nil
}

// keepAway takes the workspace out of a server's current folder and PATH. It returns a path in the
// workspace that the entry names itself, if there is one.
func keepAway(s *mcpconfig.Server, workspace string) (named string) {
	isBoxes := func(path string) bool { return !filepath.IsAbs(path) || leadsInto(workspace, path) }
	if s.Dir != "" && isBoxes(s.Dir) {
		return s.Dir
	}
	isBare := filepath.Base(s.Command) == s.Command
	texts := slices.Concat(s.Args, slices.Collect(maps.Values(s.Env)))
	if !isBare {
		texts = append(texts, s.Command)
	}
	for _, text := range texts {
		words := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(" \t\n=:,;\"'", r) })
		for _, word := range append(words, text) {
			if filepath.IsAbs(word) && leadsInto(workspace, word) || s.Dir == "" && meansFileIn(workspace, word) {
				return word
			}
		}
	}
	if s.Dir == "" {
		s.Dir = "/" // Launchers such as npx, uvx and python -m look in the current folder and those above it.
	}
	env := map[string]string{"PATH": strings.Join(slices.DeleteFunc(filepath.SplitList(os.Getenv("PATH")), isBoxes), ":")}
	maps.Copy(env, s.Env)
	s.Env = env
	if !isBare {
		return ""
	}
	// A bare name is settled now, since the gateway's own PATH may hold a folder of the workspace.
	for _, folder := range filepath.SplitList(env["PATH"]) {
		path := filepath.Join(folder, s.Command)
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0 {
			s.Command = path
			if isBoxes(path) {
				return path
			}
			return ""
		}
	}
	s.Command = filepath.Join("/usr/bin", s.Command) // It fails to start, unless it is installed there.
	return ""
}

// meansFileIn reports whether a word is a relative path that was written with a folder in mind.
func meansFileIn(folder, word string) bool {
	if word == "." || word == ".." || strings.HasPrefix(word, "./") || strings.HasPrefix(word, "../") {
		return true
	}
	info, err := os.Stat(filepath.Join(folder, word))
	return err == nil && info.Mode().IsRegular() && !filepath.IsAbs(word)
}

// leadsInto reports whether an absolute path passes through a folder, as written or by links.
func leadsInto(folder, path string) bool {
	target, err := os.Stat(folder)
	if err != nil {
		return true
	}
	var starts []string
	for at := filepath.Clean(path); at != filepath.Dir(at); at = filepath.Dir(at) {
		resolved, err := filepath.EvalSymlinks(at)
		if err == nil {
			starts = append(starts, resolved)
		}
	}
	return slices.ContainsFunc(starts, func(at string) bool {
		for ; at != filepath.Dir(at); at = filepath.Dir(at) {
			if info, err := os.Stat(at); err == nil && os.SameFile(info, target) {
				return true
			}
		}
		return false
	})
}
