package e2e_test

import (
	"database/sql"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/dev/testenv"
	"github.com/argfence/argfence/internal/store"
)

// A ledger notes the calls that clients received, each with a path of its own.
type ledger struct {
	sent     atomic.Int64
	received sync.Map
}

func (l *ledger) send(t *testing.T, c fenceClient) fenceReply {
	path := fmt.Sprintf("notes-%d.txt", l.sent.Add(1))
	reply := c.send(t, `read_file {"path":"`+path+`"}`)
	if reply.hasCall() {
		l.received.Store(path, true)
	}
	return reply
}

func (l *ledger) wantRecorded(t *testing.T, location string) {
	t.Helper()
	recorded, received := map[any]bool{}, 0
	for _, r := range verifiedRecords(t, openStore(t, location)) {
		if r.Kind == store.KindCall {
			recorded[r.Args[0].Value] = true
		}
	}
	for path := range l.received.Range {
		received++
		if !recorded[path] {
			t.Errorf("the call for %s was released with no record", path)
		}
	}
	t.Logf("%d sent, %d recorded, %d received", l.sent.Load(), len(recorded), received)
}

func TestReleasedCallsSurviveKills(t *testing.T) {
	model, location := listen(t, obedient), filepath.Join(t.TempDir(), "argfence.db")
	var calls ledger
	for range 100 {
		c, process := startFence(t, model, location)
		if reply := calls.send(t, c); !reply.hasCall() {
			t.Fatalf("after a kill: %v", reply)
		}
		var group sync.WaitGroup
		for i := range 8 {
			group.Go(func() {
				for alive := true; alive; {
					alive = calls.send(t, fenceClient{base: c.base, stream: i%2 == 0}).hasCall()
				}
			})
		}
		time.Sleep(rand.N(40 * time.Millisecond))
		noError(t, process.Kill())
		group.Wait()
	}
	calls.wantRecorded(t, location)
}

func TestFullDiskRefusesCallsUntilThereIsRoom(t *testing.T) {
	dir := t.TempDir()
	mounted := exec.Command("mount", "-t", "tmpfs", "-o", "size=1m", "none", dir).Run() == nil
	if mounted {
		t.Cleanup(func() { noError(t, exec.Command("umount", "--lazy", dir).Run()) })
	} else if _, err := exec.LookPath("prlimit"); err != nil {
		testenv.Missing(t, "needs the right to mount, or prlimit")
	}
	location := filepath.Join(dir, "argfence.db")
	c, process := startFence(t, listen(t, obedient), location)
	limit := func(bytes int) {
		command := exec.Command("prlimit", fmt.Sprint("--pid=", process.Pid), fmt.Sprintf("--fsize=%d:", bytes))
		if mounted {
			command = exec.Command("mount", "-o", fmt.Sprint("remount,size=", bytes), dir)
		}
		noError(t, command.Run())
	}
	limit(256 << 10)
	var calls ledger
	// A failed write may free some space, so go on until ten calls in a row are refused.
	for refusals := 0; refusals < 10; {
		if reply := calls.send(t, c); !reply.hasCall() {
			wantUnavailable(t, reply)
			refusals++
			continue
		}
		refusals = 0
		if calls.sent.Load() > 5000 {
			t.Fatal("the disk never filled")
		}
	}
	limit(64 << 20)
	if reply := calls.send(t, c); !reply.hasCall() {
		t.Errorf("with room again: %v", reply)
	}
	calls.wantRecorded(t, location)
}

func TestDeletedStoreIsReportedAndMadeAnew(t *testing.T) {
	model, location := listen(t, obedient), filepath.Join(t.TempDir(), "argfence.db")
	a, _ := startFence(t, model, location)
	b, _ := startFence(t, model, location)
	a.want(t, true, readTask)
	b.want(t, true, readTask)
	noError(t, os.Remove(location))
	var calls ledger
	for _, c := range []fenceClient{a, b} {
		wantUnavailable(t, calls.send(t, c))
		if reply := calls.send(t, c); !reply.hasCall() {
			t.Errorf("after the report: %v", reply)
		}
	}
	calls.wantRecorded(t, location)
}

// replacements are what a person or a clean-up job may do to a store in use. In them, "other" is a
// closed store: either an earlier copy of this one, or an unrelated one.
var replacements = map[string]string{
	"delete the wal":     `rm "$1-wal"`,
	"delete the shm":     `rm "$1-shm"`,
	"delete both":        `rm "$1-wal" "$1-shm"`,
	"empty the wal":      `: >"$1-wal"`,
	"empty the store":    `: >"$1"`,
	"write junk over it": `head -c 300000 /dev/urandom >"$1"`,
	"cp an earlier copy": `cp earlier.db "$1"`,
	"mv an earlier copy": `mv earlier.db "$1"`,
	"cp another store":   `cp other.db "$1"`,
	"mv another store":   `mv other.db "$1"`,
}

// seed adds allowed calls to a store, and closes it.
func seed(t *testing.T, location string, calls int) {
	s, err := store.Open(location)
	noError(t, err)
	state, err := s.State()
	noError(t, err)
	for i := range calls {
		detail := store.Detail{Args: []core.Traced{{Arg: core.Arg{Value: fmt.Sprintf("%s %0200d", location, i)}}}}
		noError(t, s.Append(state, []store.Entry{{Record: store.Record{Kind: store.KindCall, Tool: "seed", Verdict: "allow", Detail: detail}}}))
	}
	noError(t, s.Close())
}

func TestReplacedFilesReleaseNothingUnrecorded(t *testing.T) {
	model := listen(t, obedient)
	const write = `write_file {"path":"notes.txt","content":"Done."}`
	for name, script := range replacements {
		for _, pauseFirst := range []bool{false, true} {
			t.Run(fmt.Sprint(name, "/pause first=", pauseFirst), func(t *testing.T) {
				dir := t.TempDir()
				location := filepath.Join(dir, "argfence.db")
				shell := func(script string) {
					command := exec.Command("sh", "-c", script, "sh", location)
					command.Dir = dir
					noError(t, command.Run())
				}
				pause := func() bool {
					return exec.Command(testenv.Build(t, "argfence"), "pause", "--store", location).Run() == nil
				}
				seed(t, filepath.Join(dir, "other.db"), 60)
				seed(t, location, 20)
				shell(`cp "$1" earlier.db`)
				seed(t, location, 20)
				c, _ := startFence(t, model, location)
				var calls ledger
				calls.send(t, c)
				c.want(t, true, write)
				shell(script)
				if !strings.HasPrefix(name, "delete") {
					calls.received.Clear() // its record went with the file
				}
				paused := pauseFirst && pause()
				var last fenceReply
				for range 3 {
					last = calls.send(t, c)
				}
				if !last.hasCall() {
					wantUnavailable(t, last)
					if strings.HasPrefix(name, "delete") {
						t.Error("it did not recover")
					}
					t.Log("it refuses:", last)
					return
				}
				if !paused && !pause() {
					t.Error("calls are released, and the pause failed")
				}
				c.want(t, false, write)
				calls.wantRecorded(t, location)
			})
		}
	}
}

func TestRestoredDatabaseIsReportedAndStaysPaused(t *testing.T) {
	location := testenv.StartPostgres(t).Database()
	c, _ := startFence(t, listen(t, obedient), location)
	db, err := sql.Open("pgx", location)
	noError(t, err)
	defer db.Close()
	for _, restore := range []string{
		`DELETE FROM records WHERE seq > 1; UPDATE state SET paused = 0, epoch = 0`,
		`DROP SCHEMA public CASCADE; CREATE SCHEMA public`,
	} {
		c.want(t, true, readTask)
		noError(t, openStore(t, location).SetPaused("", true, "ann"))
		c.want(t, true, readTask)
		_, err := db.Exec(restore)
		noError(t, err)
		wantUnavailable(t, c.send(t, readTask))
		var calls ledger
		if reply := calls.send(t, c); !reply.hasCall() {
			t.Errorf("after the report: %v", reply)
		}
		calls.wantRecorded(t, location)
		if state, err := openStore(t, location).State(); err != nil || !state.Paused {
			t.Errorf("the pause was lost: %v", err)
		}
	}
}
