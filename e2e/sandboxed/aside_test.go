//go:build linux

package sandboxed_test

import "testing"

func TestWhatIsSetAsideIsListedAndNeverLost(t *testing.T) {
	u := newUser(t)
	const kept = "cat ~/.local/state/argfence/box/*/airlock/aside/*/AGENTS.md | sort | tr -d '\n'"
	u.wantNotIn(u.agent("", "", "echo one >AGENTS.md"), "earlier runs")
	u.wantIn(u.agent("", "", "echo two >AGENTS.md"), "earlier runs set aside 1 file (4 B)")
	u.wantIn(u.agent("", "", "echo one >AGENTS.md"), "earlier runs set aside 1 file (4 B)", "removed 1 folder")
	if got := u.sh(kept); got != "onetwo" {
		t.Errorf("the versions that are kept: %q", got)
	}
	u.wantIn(u.sh("argfence undo </dev/null || true"), "2 files (8 B)", "/airlock/aside")
}
