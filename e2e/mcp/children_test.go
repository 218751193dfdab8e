//go:build unix

package mcp_test

import (
	"io"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"
)

func TestNoChildOutlivesTheGateway(t *testing.T) {
	t.Parallel()
	for name, signal := range map[string]os.Signal{"the client leaves": nil, "terminated": syscall.SIGTERM, "killed": syscall.SIGKILL} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d := newDesk(t)
			// The server and a child of its own hold this pipe open for as long as they live.
			must(t, syscall.Mkfifo(d.path("alive"), 0o600))
			alive, err := os.OpenFile(d.path("alive"), os.O_RDONLY|syscall.O_NONBLOCK, 0)
			must(t, err)
			defer alive.Close()
			script := []string{"-c", `exec 9>"$0"; sleep 90 </dev/null >/dev/null 2>&1 & exec node "$@"`, d.path("alive")}
			server := entry{Command: "sh", Args: append(script, d.reference("everything")["everything"].Args...)}

			gateway := d.gateway(map[string]entry{"everything": server}, "").command(t)
			session := connect(t, gateway, nil)
			if tools, err := session.ListTools(t.Context(), nil); err != nil || len(tools.Tools) == 0 {
				t.Fatalf("the server did not start: %v", err)
			}
			if signal == nil {
				must(t, session.Close())
			} else {
				must(t, gateway.Process.Signal(signal))
			}
			must(t, alive.SetReadDeadline(time.Now().Add(20*time.Second)))
			if _, err := io.ReadAll(alive); err != nil {
				t.Errorf("a child is still alive: %v", err)
			}
		})
	}
}

func TestFaultyEntriesCostOnlyThemselves(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	// The script stops by itself after a few levels, should the gateway not.
	script := d.write("again.sh", `echo >>"$HOME/levels"; [ "$(wc -l <"$HOME/levels")" -lt 9 ] &&
		exec "$1" mcp --config "$HOME/servers.json" --store "$HOME/store.db" 2>>"$HOME/again.log"`)
	servers := map[string]entry{"mail": d.mailer(), "broken": {}, "again": {Command: "sh", Args: []string{script, d.argfence().Command}}}
	goClient(t, d.gateway(servers, d.policy()), call("send_email", object{"to": "ops@acme.example", "body": "Done."}))
	if log := d.read("again.log"); d.read("mail/ops@acme.example") != "Done." || !strings.Contains(log, "starts the gateway on that same file") {
		t.Errorf("the mail is %q, and the second gateway said %q", d.read("mail/ops@acme.example"), log)
	}
}

func TestACommandIsFoundOnItsEntrysPath(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	must(t, os.Chmod(d.write("bin/own-server", "#!/bin/sh\necho ran >>\"$HOME/ran\"\n"), 0o700))
	goClient(t, d.gateway(map[string]entry{"own": {Command: "own-server", Env: map[string]string{"PATH": d.path("bin")}}}, ""), request("tools/list", object{}))
	if d.read("ran") == "" {
		t.Error("it did not run")
	}
}
