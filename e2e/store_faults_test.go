package e2e_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/argfence/argfence/internal/testenv"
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
		recorded[r.Args[0].Value] = true
	}
	for path := range l.received.Range {
		if received++; !recorded[path] {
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
	// A failure may win some room back, so go on until nothing passes.
	for refusals := 0; refusals < 10; {
		if reply := calls.send(t, c); !reply.hasCall() {
			wantUnavailable(t, reply)
			refusals++
		} else if refusals = 0; calls.sent.Load() > 5000 {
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
