package service

import (
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/argfence/argfence/internal/plumbing/cli"
	"github.com/argfence/argfence/internal/plumbing/textfile"
	"github.com/argfence/argfence/internal/plumbing/yamlfile"
)

// watchPolicy keeps the gate's policy in step with its file.
func (s *Service) watchPolicy(name string) {
	s.watch(name, func() string { return contentOf(name) }, func(asked bool) {
		if !s.reload(name) && asked {
			s.Gate.Log.Info("the policy is unchanged", "hash", s.Gate.CurrentPolicy().Hash())
		}
	})
}

// watch calls reload on SIGHUP, and when the snapshot of a file has changed. It waits until that has
// stayed the same for a moment, because a half-written file may still be valid.
func (s *Service) watch(name string, snapshot func() string, reload func(asked bool)) {
	hangup := make(chan os.Signal, 1)
	signal.Notify(hangup, syscall.SIGHUP)
	s.jobs.Go(func() {
		defer signal.Stop(hangup)
		var ticks <-chan time.Time
		canReload := isFile(name)
		if canReload {
			ticks = time.Tick(500 * time.Millisecond)
		}
		var seen, tried string
		for {
			select {
			case <-s.stopping.Done():
				return
			case <-hangup:
				if canReload {
					reload(true)
				} else if name != "" || s.options.Apps == "" {
					s.Gate.Log.Warn("there is no policy file to reload")
				}
			case <-ticks:
				text := snapshot()
				if text != seen {
					seen = text
				} else if text != tried {
					tried = text
					reload(false)
				}
			}
		}
	})
}

// isFile tells a file from a pipe, which can be read only once.
func isFile(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.Mode().IsRegular()
}

// contentOf returns nothing for a file that cannot be read. Reloading it reports why.
func contentOf(name string) string {
	if !isFile(name) {
		return ""
	}
	text, _ := textfile.ReadUpTo(name, yamlfile.MaxSize)
	return text
}

// reload reports whether the file differs from the policy that was in force.
func (s *Service) reload(name string) bool {
	policy, err := cli.LoadPolicy(name)
	s.Metrics.PolicyStale.Store(err != nil)
	switch old := s.Gate.CurrentPolicy().Hash(); {
	case err != nil:
		s.Gate.Log.Error("cannot reload the policy; the old one stays", "error", err, "hash", old)
	case policy.Hash() == old:
		return false
	default:
		s.Gate.SetPolicy(policy)
		s.Gate.Log.Info("reloaded the policy", "policy", name, "hash", policy.Hash())
	}
	return true
}
