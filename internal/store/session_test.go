package store

import (
	"testing"
	"time"
)

// testSessions opens sessions on one replica, and uses and ends them on another.
func testSessions(t *testing.T, location string) {
	first, second, now := open(t, location), open(t, location), time.Now()
	second.Now = func() time.Time { return now }
	dana := Identity{Name: "dana@acme.example", Groups: []string{"security"}}
	check(t, first.OpenSession("attempt 1", "key 1", dana, time.Hour))
	check(t, first.OpenSession("attempt 2", "key 2", dana, time.Hour))
	check(t, second.EndSession("key 1"))
	fails(t, second.OpenSession("attempt 1", "key 3", dana, time.Hour), ErrAttemptUsed)
	who, err := second.Session(t.Context(), "key 2")
	check(t, err)
	equal(t, "the person", who.Name+" "+who.Groups[0], "dana@acme.example security")
	for _, key := range []string{"key 1", "key 3", ""} {
		_, err = first.Session(t.Context(), key)
		fails(t, err, ErrNoSession)
	}

	now = now.Add(2 * time.Hour)
	_, err = second.Session(t.Context(), "key 2")
	fails(t, err, ErrNoSession)
	check(t, second.OpenSession("attempt 4", "key 4", dana, time.Hour))
	rows := 0
	check(t, second.query(t.Context(), into(&rows), `SELECT count(*) FROM sessions`))
	equal(t, "the rows left", rows, 1)
}
