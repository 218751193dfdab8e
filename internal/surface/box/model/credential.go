package model

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"os/exec"
	"strings"
	"sync"
	"time"

	"github.com/argfence/argfence/internal/surface/box/clients"
)

// A credential gives the headers that prove who the user is.
type credential struct {
	fixed http.Header
	// renew returns the headers that change. It is nil for a plain key, and runs under mu.
	renew func(ctx context.Context, rejected http.Header) (http.Header, error)
	mu    *sync.Mutex
}

func (m *Model) credentialOf(name string, account clients.Account) credential {
	c := credential{fixed: account.Header, mu: new(sync.Mutex)}
	switch {
	case account.Helper != "":
		c.renew = (&helper{command: account.Helper, host: m.Host}).header
	case account.Login != "" && name == clients.ChatGPT:
		c.renew = (&login{file: account.Login, format: codexLogin{}, transport: m.Transport, log: m.Gate.Log}).header
	case account.Login != "":
		c.renew = (&login{file: account.Login, format: claudeLogin{}, transport: m.Transport, log: m.Gate.Log}).header
	}
	return c
}

// header returns the headers to add to a request. If the provider rejected earlier ones, pass those.
func (c credential) header(ctx context.Context, rejected http.Header) (http.Header, error) {
	if c.renew == nil {
		return c.fixed, nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	header, err := c.renew(ctx, rejected)
	if err != nil {
		return nil, err
	}
	maps.Copy(header, c.fixed)
	return header, nil
}

func (c credential) wait() {
	c.mu.Lock()
	defer c.mu.Unlock()
}

func sameToken(a, b http.Header) bool { return a.Get("Authorization") == b.Get("Authorization") }

// A helper is Claude Code's apiKeyHelper: the user's own command, which prints a key.
type helper struct {
	command string
	host    clients.Host
	key     string
	ran     time.Time
}

func (h *helper) header(ctx context.Context, rejected http.Header) (http.Header, error) {
	const lifetime = 5 * time.Minute // Claude Code keeps a key as long.
	if age := time.Since(h.ran); age > lifetime || rejected != nil && age > renewalGap {
		ctx, cancel := context.WithTimeout(ctx, time.Minute)
		defer cancel()
		command := exec.CommandContext(ctx, "/bin/sh", "-c", h.command)
		command.Dir = h.host.Home // In the workspace, it might run files that the box wrote.
		command.Env = h.host.Environ
		command.WaitDelay = time.Second
		output, err := command.Output()
		if err != nil {
			return nil, fmt.Errorf("your apiKeyHelper failed (%w)", err)
		}
		h.key = strings.TrimSpace(string(output))
		h.ran = time.Now()
	}
	return http.Header{"X-Api-Key": {h.key}, "Authorization": {"Bearer " + h.key}}, nil
}
