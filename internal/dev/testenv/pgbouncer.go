package testenv

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// pgBouncerConfig changes only the addresses, the login and the mode from their defaults.
const pgBouncerConfig = `[databases]
* = host=127.0.0.1 port=%s user=argfence
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = %s
unix_socket_dir =
auth_type = any
pool_mode = transaction
%s
`

// StartPgBouncer runs a real PgBouncer in transaction mode before the server, with any further lines
// of settings, until the test ends. It returns a function that leads a [Postgres.Database] through it.
func (p *Postgres) StartPgBouncer(settings ...string) (through func(location string) string) {
	p.t.Helper()
	program, err := exec.LookPath("pgbouncer")
	if err != nil {
		program = Program(p.t, "/usr/sbin/pgbouncer") // Debian leaves that folder out of a user's PATH.
	}
	port := FreePort(p.t)
	config := filepath.Join(p.dir, "pgbouncer-"+port+".ini")
	err = os.WriteFile(config, fmt.Appendf(nil, pgBouncerConfig, p.port, port, strings.Join(settings, "\n")), 0o600)
	if err != nil {
		p.t.Fatal(err)
	}
	if os.Geteuid() == 0 {
		p.must(exec.Command("chown", "nobody", config))
	}
	command := p.unprivileged(program, config)
	log, err := command.StderrPipe()
	if err == nil {
		err = command.Start()
	}
	if err != nil {
		p.t.Fatal(err)
	}
	p.t.Cleanup(func() {
		_ = command.Process.Kill()
		_ = command.Wait()
	})
	for lines := bufio.NewScanner(log); lines.Scan(); p.t.Log(lines.Text()) {
		if strings.Contains(lines.Text(), "process up") {
			go func() { _, _ = io.Copy(io.Discard, log) }()
			return strings.NewReplacer(":"+p.port+"/", ":"+port+"/").Replace
		}
	}
	p.t.Fatal("PgBouncer did not start")
	return nil
}
