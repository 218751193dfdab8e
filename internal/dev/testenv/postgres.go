package testenv

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync/atomic"
	"testing"
)

// A Postgres is a real PostgreSQL server on loopback, with its own data.
type Postgres struct {
	t         testing.TB
	bin, dir  string
	port      string
	databases atomic.Int32
}

// StartPostgres runs a server until the test ends.
func StartPostgres(t testing.TB) *Postgres {
	t.Helper()
	found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb")
	if found == nil {
		Missing(t, "needs PostgreSQL; install Debian's postgresql package")
	}
	Program(t, filepath.Join(filepath.Dir(found[len(found)-1]), "createdb")) // Debian packs it apart.
	if os.Geteuid() == 0 {
		Program(t, "setpriv")
	}
	dir, err := os.MkdirTemp("", "argfence-postgres-") // the server's user could not enter t.TempDir
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { os.RemoveAll(dir) })
	p := &Postgres{t: t, bin: filepath.Dir(found[len(found)-1]), dir: dir, port: FreePort(t)}
	if os.Geteuid() == 0 {
		p.must(exec.Command("chown", "nobody", dir))
	}
	p.must(p.command("initdb", "--no-sync", "--auth=trust", "--username=argfence", "--encoding=UTF8", "--locale=C"))
	t.Cleanup(func() { _ = p.command("pg_ctl", "stop", "--mode=immediate").Run() }) // the test may have stopped it
	p.Start()
	return p
}

// Start starts the server again after [Postgres.Stop].
func (p *Postgres) Start() {
	p.must(p.command("pg_ctl", "start", "--log=server.log", "-o", fmt.Sprintf("-h 127.0.0.1 -p %s -k '' -c fsync=off", p.port)))
}

// Stop stops the server as a crash would.
func (p *Postgres) Stop() { p.must(p.command("pg_ctl", "stop", "--mode=immediate")) }

// Database returns the URL of a new, empty database.
func (p *Postgres) Database() string {
	server := fmt.Sprintf("postgres://argfence@127.0.0.1:%s/", p.port)
	name := fmt.Sprint("test", p.databases.Add(1))
	p.must(p.command("createdb", "--maintenance-db="+server+"postgres", name))
	return server + name
}

// command runs one of PostgreSQL's programs.
func (p *Postgres) command(program string, args ...string) *exec.Cmd {
	return p.unprivileged(append([]string{filepath.Join(p.bin, program)}, args...)...)
}

// unprivileged runs a program that refuses to run as root.
func (p *Postgres) unprivileged(args ...string) *exec.Cmd {
	if os.Geteuid() == 0 {
		args = append([]string{"setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups"}, args...)
	}
	command := exec.Command(args[0], args[1:]...)
	command.Dir, command.Env = p.dir, []string{"PGDATA=" + filepath.Join(p.dir, "data"), "PATH=" + os.Getenv("PATH")}
	return command
}

func (p *Postgres) must(command *exec.Cmd) {
	p.t.Helper()
	if out, err := command.CombinedOutput(); err != nil {
		log, _ := os.ReadFile(filepath.Join(p.dir, "server.log"))
		p.t.Fatalf("%s: %v\n%s%s", command, err, out, log)
	}
}
