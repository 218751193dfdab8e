package store

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/dev/testenv"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func fails(t *testing.T, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Errorf("got the error %v, want %v", err, want)
	}
}

func open(t testing.TB, location string) *Store {
	t.Helper()
	s, err := Open(location)
	check(t, err)
	t.Cleanup(func() { s.Close() })
	return s
}

// add appends entries, and returns the number of the last.
func add(t testing.TB, s *Store, entries ...Entry) int64 {
	t.Helper()
	state, err := s.State()
	check(t, err)
	check(t, s.Append(state, entries))
	return entries[len(entries)-1].Seq
}

// ref names a call as someone who was shown it would.
func ref(t testing.TB, s *Store, seq int64) Ref {
	t.Helper()
	records, err := s.Records(t.Context(), Filter{After: seq - 1, Limit: 1})
	check(t, err)
	return records[0].Shown()
}

func remembered(t testing.TB, s *Store) Ref {
	t.Helper()
	state, err := s.CurrentState(t.Context())
	check(t, err)
	return state.Remembered[0].Shown()
}

func refused() Entry {
	entry := typical("pay", "ask", core.P4)
	entry.Request = &Request{Caller: "ann", Conversation: "first", Whole: "amount: 5", Approval: &core.Approval{Tool: "pay"}}
	return entry
}

func TestStore(t *testing.T) {
	suite := func(t *testing.T, location func() string) {
		for name, test := range map[string]func(*testing.T, string){
			"tampering": testTampering, "retention": testRetention, "filters": testFilters, "newer format": testNewerFormat,
			"opened together": testOpenedTogether, "used once": testUsedOnce, "withdrawn": testWithdrawn, "stale": testStale,
			"whole copies": testWholeCopies, "shown calls": testShownCalls, "first format": testFirstFormat,
			"samples": testSamples, "sessions": testSessions, "box fates": testBoxFates,
			"identical calls": testIdenticalCalls, "who decides": testWhoDecides, "apps apart": testAppsApart, "second format": testSecondFormat,
			"written together": testWrittenTogether, "panicking leader": testPanickingLeader, "superseded": testSuperseded,
		} {
			t.Run(name, func(t *testing.T) { test(t, location()) })
		}
	}
	t.Run("sqlite", func(t *testing.T) {
		suite(t, func() string { return filepath.Join(t.TempDir(), "a b?", "argfence.db") })
	})
	t.Run("postgres", func(t *testing.T) { suite(t, testenv.StartPostgres(t).Database) })
	t.Run("pgbouncer", func(t *testing.T) {
		if testing.Short() {
			t.Skip("it repeats the tests on PostgreSQL")
		}
		// The session is wiped after every transaction, so whatever relies on one fails each time.
		postgres := testenv.StartPostgres(t)
		through := postgres.StartPgBouncer("server_reset_query_always = 1")
		suite(t, func() string { return through(postgres.Database()) })
	})
}

func testFilters(t *testing.T, location string) {
	s, start := open(t, location), time.Date(2027, 5, 10, 9, 0, 0, 0, time.UTC)
	for i, e := range []Entry{typical("send", "allow"), typical("send", "block", "P2", "P3"), refused(), typical("pay", "allow")} {
		s.Now = func() time.Time { return start.Add(time.Duration(i) * time.Hour) }
		add(t, s, e)
	}
	check(t, s.SetPaused("", true, "ann"))
	for want, f := range map[string]Filter{
		"12345": {}, "12": {Tool: "send"}, "14": {Verdict: "allow"}, "2": {Rule: "P3"}, "5": {Kind: KindPause}, "1234": {Kind: KindCall},
		"235": {Notable: true}, "3": {Tool: "pay", Verdict: "ask"}, "345": {Since: start.Add(2 * time.Hour)}, "23": {After: 1, Before: 4},
		"45": {Latest: true, Limit: 2}, "1": {Limit: 1}, "": {Tool: "send", Rule: "P4"},
	} {
		if f.Limit == 0 {
			f.Limit = 10
		}
		records, err := s.Records(t.Context(), f)
		check(t, err)
		got := ""
		for _, r := range records {
			got += fmt.Sprint(r.Seq)
		}
		equal(t, fmt.Sprintf("%+v", f), got, want)
	}
	another := refused()
	another.Request.Digest = "another call"
	add(t, s, refused(), another)
	tallies, err := s.Tallies(t.Context(), TallyFilter{Since: start.Add(3 * time.Hour)})
	check(t, err)
	equal(t, "tallies", tallies, []Tally{{start.Add(3 * time.Hour), false, "pay", "ask", []core.Rule{"P4"}, 2, ""}})
	check(t, s.Deny(ref(t, s, 7), "ann"))
	queue, _, err := s.Queue(t.Context(), QueueFilter{Limit: 10})
	if err != nil || len(queue) != 1 || queue[0].Seq != 6 {
		t.Errorf("want only call 6 in the queue, since 3 has expired and 7 is denied: %v, %v", queue, err)
	}
}

func testNewerFormat(t *testing.T, location string) {
	_, err := open(t, location).db.Exec(`INSERT INTO argfence_format VALUES (999)`)
	check(t, err)
	if _, err := Open(location); err == nil || !strings.Contains(err.Error(), "format version 999") {
		t.Errorf("got %v", err)
	}
}

// TestMain doubles as the other processes of testOpenedTogether.
func TestMain(m *testing.M) {
	location := os.Getenv("ARGFENCE_TEST_WRITE_TO")
	if location == "" {
		m.Run()
		return
	}
	s, err := Open(location)
	for i := 0; i < 10 && err == nil; i++ {
		err = s.SetPaused("", false, "ann")
	}
	if err != nil {
		panic(err)
	}
}

func testOpenedTogether(t *testing.T, location string) {
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			command := exec.Command(os.Args[0])
			command.Env = append(os.Environ(), "ARGFENCE_TEST_WRITE_TO="+location)
			if out, err := command.CombinedOutput(); err != nil {
				t.Errorf("%v\n%s", err, out)
			}
		})
	}
	group.Wait()
	audit, err := open(t, location).Verify(t.Context(), Head{})
	check(t, err)
	equal(t, "records", audit.Records, 80)
}

func testUsedOnce(t *testing.T, location string) {
	replicas := []*Store{open(t, location), open(t, location)}
	s := replicas[0]
	seq := add(t, s, refused())
	fails(t, s.Use(seq, "", ""), ErrSettled)
	check(t, s.Approve(ref(t, s, seq), Once, "ann"))
	check(t, s.SetPaused("", true, "ann"))
	fails(t, s.Use(seq, "", ""), ErrPaused)
	check(t, s.SetPaused("", false, "ann"))
	results, used := make(chan error), 0
	for i := range 100 {
		go func() { results <- replicas[i%2].Use(seq, Once, "ann") }()
	}
	for range 100 {
		if err := <-results; err == nil {
			used++
		} else {
			fails(t, err, ErrSettled)
		}
	}
	equal(t, "uses", used, 1)

	seq = add(t, s, refused())
	check(t, s.Approve(ref(t, s, seq), Once, "ann"))
	s.Now = func() time.Time { return time.Now().Add(RequestLifetime) }
	fails(t, s.Use(seq, "", ""), ErrNotFound)
}

func testWithdrawn(t *testing.T, location string) {
	s := open(t, location)
	for _, withdraw := range []func(seq int64) error{
		func(seq int64) error { return s.Deny(ref(t, s, seq), "ann") },
		func(int64) error { return s.Revoke(remembered(t, s), "ann") },
	} {
		seq := add(t, s, refused())
		check(t, s.Approve(ref(t, s, seq), Always, "ann"))
		check(t, withdraw(seq))
		fails(t, s.Use(seq, Once, "ann"), ErrSettled)
		state, err := s.State()
		check(t, err)
		equal(t, "remembered approvals", len(state.Remembered), 0)
	}
}

func testStale(t *testing.T, location string) {
	s, other := open(t, location), open(t, location)
	cached, err := s.State()
	check(t, err)
	check(t, other.SetPaused("", true, "ann"))
	fails(t, s.Append(cached, []Entry{typical("send", "allow")}), ErrStale)
	fresh, err := s.State()
	check(t, err)
	equal(t, "paused", fresh.Paused, true)
}

func TestStateOfADeletedStoreIsStale(t *testing.T) {
	dir := t.TempDir()
	s := open(t, filepath.Join(dir, "argfence.db"))
	check(t, s.SetPaused("", false, "ann"))
	cached, err := s.State()
	check(t, err)
	check(t, os.RemoveAll(dir))
	fails(t, s.Append(cached, []Entry{typical("send", "allow")}), ErrUnavailable)
	check(t, s.SetPaused("", true, "ann"))
	fails(t, s.Append(cached, []Entry{typical("send", "allow")}), ErrStale)
}

func TestReaderDoesNotMakeTheFileAnew(t *testing.T) {
	location := filepath.Join(t.TempDir(), "argfence.db")
	s := open(t, location)
	check(t, os.Remove(location))
	if _, err := s.Head(t.Context()); err == nil {
		t.Error("a deleted store was read")
	}
	_, err := os.Stat(location)
	fails(t, err, os.ErrNotExist)
}

func TestFilesArePrivate(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "state")
	add(t, open(t, filepath.Join(dir, "argfence.db")), refused())
	for name, want := range map[string]os.FileMode{".": 0o700, "argfence.db": 0o600, "argfence.db-wal": 0o600, "argfence.db-shm": 0o600} {
		info, err := os.Stat(filepath.Join(dir, name))
		check(t, err)
		equal(t, name, info.Mode().Perm(), want)
	}
}
