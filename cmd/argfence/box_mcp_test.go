//go:build linux

package main

import (
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/argfence/argfence/internal/surface/mcpconfig"
)

func TestABoxsServersKeepAwayFromItsWorkspace(t *testing.T) {
	workspace, elsewhere := t.TempDir(), t.TempDir()
	err := errors.Join(os.WriteFile(workspace+"/server.js", nil, 0o755), os.WriteFile(workspace+"/sh", nil, 0o755), os.Symlink(workspace, elsewhere+"/link"))
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", workspace+":.:/bin")
	for _, s := range []mcpconfig.Server{
		{Command: workspace + "/server.js"},
		{Command: "node", Args: []string{"server.js"}},
		{Command: "node", Args: []string{elsewhere + "/link/later.js"}},
		{Command: "sh", Args: []string{"-c", "node '" + workspace + "/x.js'"}},
		{Command: "uv", Args: []string{"--directory=.", "run"}},
		{Command: "node", Env: map[string]string{"NODE_PATH": "/usr/lib:" + workspace}},
		{Command: "npx", Dir: workspace},
	} {
		if keepAway(&s, workspace) == "" {
			t.Errorf("%+v would start", s)
		}
	}
	s := mcpconfig.Server{Command: "sh", Args: []string{elsewhere + "/server.sh", "https://example.com/"}}
	if named := keepAway(&s, workspace); named != "" || s.Command != "/bin/sh" || s.Dir != "/" || strings.Contains(s.Env["PATH"], workspace) {
		t.Errorf("got %q and %+v", named, s)
	}
}
