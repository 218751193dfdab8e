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

// watchPolicy reloads the policy on SIGHUP, and when its file has changed. It waits until the file has
// stayed the same for a moment, because a half-written policy may still be valid.
func (s *Service) watchPolicy(name string) {
	hangup := make(chan os.Signal, 1)
	signal.Notify(hangup, syscall.SIGHUP)
	s.jobs.Go(func() {
		defer signal.Stop(hangup)
		var ticks <-chan time.Time
		info, err := os.Stat(name)
		isFile := err == nil && info.Mode().IsRegular() // a pipe can be read only once
		if isFile {
			ticks = time.Tick(500 * time.Millisecond)
		}
		var seen, tried string
		for {
			select {
			case <-s.stopping.Done():
				return
			case <-hangup:
				if !isFile {
					s.Gate.Log.Warn("there is no policy file to reload")
				} else if !s.reload(name) {
					s.Gate.Log.Info("the policy is unchanged", "hash", s.Gate.CurrentPolicy().Hash())
				}
			case <-ticks:
				text, _ := textfile.ReadUpTo(name, yamlfile.MaxSize) // reload reports a file that cannot be read
				if text != seen {
					seen = text
				} else if text != tried {
					tried = text
					s.reload(name)
				}
			}
		}
	})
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
