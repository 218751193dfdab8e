//go:build linux

package codehost

import (
	"context"
	"net"
	"path/filepath"
	"testing"
	"time"

	"github.com/argfence/argfence/internal/gate"
	"github.com/argfence/argfence/internal/store"
	"github.com/argfence/argfence/internal/surface/box/exit"
	"github.com/argfence/argfence/internal/surface/box/registry"
)

// A rig is an exit whose user has typed some messages, and denies every question unless told otherwise.
type rig struct {
	*exit.Exit
	asked    []string // the questions, each a tool and its arguments
	approves bool     // for the rest of the run
}

// committedLink stands in one of the workspace's committed files.
const committedLink = "https://docs.example/guide"

// loopback resolves every name to this machine.
type loopback struct{}

func (loopback) LookupIP(context.Context, string, string) ([]net.IP, error) {
	return []net.IP{net.IPv4(127, 0, 0, 1)}, nil
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func newRig(t *testing.T, messages ...string) *rig {
	t.Helper()
	r := new(rig)
	g := must(gate.Scratch(gate.Config{Wait: 5 * time.Second}))
	t.Cleanup(func() { g.Store.Close() })
	g.Ask = func(_ context.Context, call store.Waiting) {
		r.asked = append(r.asked, call.Tool+" "+call.Whole)
		var err error
		if r.approves {
			err = g.Store.Approve(call.Shown(), store.Conversation, "user")
		} else {
			err = g.Store.Deny(call.Shown(), "user")
		}
		if err != nil {
			t.Error(err)
		}
	}
	project := exit.Project{
		Grep:      func(context.Context, string) ([]string, error) { return []string{"See " + committedLink}, nil },
		Manifests: func() []string { return nil },
	}
	r.Exit = exit.New(exit.Config{
		Judge:      exit.NewJudge(g, "/shop", "run"),
		Network:    exit.NewNetwork(exit.Outside{Resolver: loopback{}}),
		Sources:    exit.NewSources(project, &exit.Ledger{Path: filepath.Join(t.TempDir(), "written")}),
		Registries: must(registry.Load(registry.Host{Home: t.TempDir()})),
	})
	for _, message := range messages {
		r.Judge.Hear(message)
	}
	return r
}

// noNames resolves nothing, as behind many proxies.
type noNames struct{}

func (noNames) LookupIP(context.Context, string, string) ([]net.IP, error) { return nil, nil }
