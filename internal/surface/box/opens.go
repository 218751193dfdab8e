//go:build linux

package box

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/plumbing/hostpath"
	"github.com/argfence/argfence/internal/surface/box/sandbox"
)

// opensOf joins what the flags, the policy and an earlier --remember open.
func opensOf(c Config, p place) (core.Box, error) {
	remembered, err := remember(c, p)
	if err != nil {
		return core.Box{}, err
	}
	policy := cmp.Or(c.Gate.CurrentPolicy(), new(core.Policy)).Box
	all := core.Box{
		Share:   slices.Concat(policy.Share, remembered.Share, c.Opens.Share),
		Publish: union(policy.Publish, remembered.Publish, c.Opens.Publish),
		Reach:   union(policy.Reach, remembered.Reach, c.Opens.Reach),
		Env:     union(policy.Env, remembered.Env, c.Opens.Env),
	}
	for _, port := range slices.Concat(all.Publish, all.Reach) {
		switch {
		case port < 1 || port > 65535:
			return all, fmt.Errorf("%d is not a port; write a number from 1 to 65535", port)
		case proxyPort <= port && port <= servicePort:
			return all, fmt.Errorf("argfence itself uses port %d inside the box; choose another", port)
		case slices.Contains(all.Publish, port) && slices.Contains(all.Reach, port):
			return all, fmt.Errorf("port %d cannot be both published and reached", port)
		}
	}
	for _, name := range all.Env {
		if strings.Contains(name, "=") {
			name, _, _ = strings.Cut(name, "=")
			return all, fmt.Errorf("--env takes only a name; set %s in your shell, and write --env %[1]s", name)
		}
	}
	return all, nil
}

func union[T cmp.Ordered](lists ...[]T) []T {
	all := slices.Concat(lists...)
	slices.Sort(all)
	return slices.Compact(all)
}

// remember returns what earlier runs were told to remember, or replaces that with this run's flags.
func remember(c Config, p place) (opens core.Box, err error) {
	file := filepath.Join(p.state, "opens.json")
	if c.Remember {
		text, _ := json.MarshalIndent(c.Opens, "", "  ") // It has only texts and numbers.
		return opens, os.WriteFile(file, text, 0o600)
	}
	text, err := os.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		return opens, nil
	}
	if err == nil {
		err = json.Unmarshal(text, &opens)
	}
	if err != nil {
		return opens, fmt.Errorf("cannot read %s; give --remember to replace it: %w", file, err)
	}
	return opens, nil
}

// sharesOf returns the mounts of some shares. Of two for one path, the later holds.
func sharesOf(shares []string, p place) (mounts []sandbox.Mount, err error) {
	for _, share := range shares {
		path, writable := strings.CutSuffix(share, ":rw")
		if !writable {
			path = strings.TrimSuffix(path, ":ro")
		}
		if rest, ok := strings.CutPrefix(path+"/", "~/"); ok {
			path = filepath.Join(p.home, rest)
		}
		if !filepath.IsAbs(path) {
			path = filepath.Join(p.workspace, path)
		}
		path = filepath.Clean(path)
		resolved, err := filepath.EvalSymlinks(path)
		if err != nil {
			return nil, fmt.Errorf("cannot share %s; write an existing PATH or PATH:rw: %w", share, err)
		}
		// A box could have made the link, and a writable share there would go round the airlock.
		if hostpath.IsIn(path, p.workspace) && resolved != path {
			return nil, fmt.Errorf("cannot share %s, which is a link in the workspace; share %s if you mean that", share, resolved)
		}
		// Under another name, nothing would cover the user's own folder.
		holdsWorkspace := hostpath.IsIn(p.workspace, resolved)
		leadsIntoWorkspace := hostpath.IsIn(resolved, p.workspace)
		if resolved != path && (holdsWorkspace || leadsIntoWorkspace) {
			return nil, fmt.Errorf("cannot share %s, since a link there leads to the workspace; share %s if you mean that", share, resolved)
		}
		if resolved == p.workspace || resolved == hostpath.Resolve(p.home) || resolved == "/" {
			return nil, fmt.Errorf("cannot share all of %s, since the box has its own; share a folder in it", resolved)
		}
		mounts = slices.DeleteFunc(mounts, func(m sandbox.Mount) bool { return m.Path == path })
		mounts = append(mounts, sandbox.Mount{Host: resolved, Path: path, Writable: writable})
	}
	return mounts, nil
}
