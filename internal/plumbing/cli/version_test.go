package cli

import (
	"runtime/debug"
	"testing"
)

func TestVersion(t *testing.T) {
	const commit = "8c548c7f03a1d2e4b5968778695a4b3c2d1e0f00"
	for _, c := range []struct{ stamp, module, commit, modified, want string }{
		{Release, "(devel)", "", "", Release},
		{"", "v" + Release, commit, "false", Release},
		{"", "v" + Release + "+dirty", commit, "true", Release + "+dev.8c548c7f03a1.modified"},
		{"", "v0.0.0-20270101000000-8c548c7f03a1", commit, "false", Release + "+dev.8c548c7f03a1"},
		{"", "(devel)", "", "", Release + "+dev"},
	} {
		info := debug.BuildInfo{Main: debug.Module{Version: c.module}}
		if c.commit != "" {
			info.Settings = []debug.BuildSetting{{Key: "vcs.revision", Value: c.commit}, {Key: "vcs.modified", Value: c.modified}}
		}
		if got := version(c.stamp, info); got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}
