package store

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"
)

func wantTampered(t *testing.T, s *Store, earlier Head, after, problem string) {
	t.Helper()
	_, err := s.Verify(t.Context(), earlier)
	if found, ok := errors.AsType[*Tampered](err); !ok || !strings.Contains(found.Problem, problem) {
		t.Errorf("after %s: got %v, want %q", after, err, problem)
	}
}

func testTampering(t *testing.T, location string) {
	s := open(t, location)
	run := func(statements string) {
		_, err := s.db.Exec(statements)
		check(t, err)
	}
	add(t, s, slices.Repeat([]Entry{typical("send", "block", "P2")}, 5)...)
	audit, err := s.Verify(t.Context(), Head{})
	check(t, err)
	head, err := ParseHead(audit.Head.String())
	check(t, err)
	run(`CREATE TABLE original AS SELECT * FROM records`)
	const restore = `DELETE FROM records; INSERT INTO records SELECT * FROM original;`
	for change, problem := range map[string]string{
		`UPDATE records SET seq = 9 WHERE seq = 5`:                    "record 9 follows record 4",
		`UPDATE records SET time = time + 1 WHERE seq = 3`:            "record 3 does not match",
		`UPDATE records SET kind = 'deny' WHERE seq = 3`:              "record 3 does not match",
		`UPDATE records SET kind = 'prune' WHERE seq = 3`:             "record 3 was edited",
		`UPDATE records SET tool = 'read' WHERE seq = 3`:              "record 3 does not match",
		`UPDATE records SET verdict = 'allow' WHERE seq = 3`:          "record 3 does not match",
		`UPDATE records SET rules = '' WHERE seq = 3`:                 "record 3 does not match",
		`UPDATE records SET detail = '{}' WHERE seq = 5`:              "record 5 does not match",
		`UPDATE records SET hash = 'a' WHERE seq = 1`:                 "record 1 does not match",
		`UPDATE records SET tool = 'sendb', verdict = 'lock'`:         "record 1 does not match",
		`DELETE FROM records WHERE seq = 1`:                           "record 2 follows record 0",
		`DELETE FROM records WHERE seq = 3`:                           "record 4 follows record 2",
		`UPDATE records SET seq = -seq WHERE seq IN (2, 3); ` + swaps: "record 2 does not match",
	} {
		run(restore + change)
		wantTampered(t, s, Head{}, change, problem)
	}
	run(restore + `DELETE FROM records`)
	wantTampered(t, s, head, "emptying", "its end was cut")
	run(restore + `DELETE FROM records WHERE seq > 3`)
	wantTampered(t, s, head, "a cut", "its end was cut")
	add(t, open(t, location), slices.Repeat([]Entry{typical("send", "allow")}, 3)...)
	wantTampered(t, s, head, "a rewrite", "the log was rewritten")
	run(restore)
	add(t, s, typical("send", "allow"))
	_, err = s.Verify(t.Context(), head)
	check(t, err)
}

// swaps gives records -2 and -3 each other's place.
const swaps = `UPDATE records SET seq = 5 + seq WHERE seq < 0`

func testRetention(t *testing.T, location string) {
	s, now := open(t, location), time.Now()
	s.Now = func() time.Time { return now }
	prune := func(keep Retention, earlier Head) Audit {
		t.Helper()
		check(t, s.Prune(t.Context(), keep))
		audit, err := s.Verify(t.Context(), earlier)
		check(t, err)
		return audit
	}
	check(t, s.Approve(ref(t, s, add(t, s, refused())), Always, "ann"))
	check(t, s.Approve(ref(t, s, add(t, s, refused())), Conversation, "ann"))
	for range 2 * pruneStep / 500 {
		add(t, s, slices.Repeat([]Entry{typical("send", "allow")}, 500)...)
	}
	whole := prune(DefaultRetention, Head{})
	equal(t, "records within the limits", whole.Records, 2*pruneStep+4)

	byNumber := prune(Retention{time.Hour, 1000}, whole.Head)
	equal(t, "records by number", byNumber.Records, 990+2)

	now = now.Add(2 * ConversationLifetime)
	add(t, s, typical("send", "allow"))
	equal(t, "records by age", prune(Retention{time.Hour, 1000}, byNumber.Head).Records, 2)
	_, err := s.Verify(t.Context(), whole.Head)
	fails(t, err, ErrHeadPruned)
	var requests, remembered, tallies int
	check(t, s.query(t.Context(), into(&requests, &remembered, &tallies),
		`SELECT (SELECT count(*) FROM requests), (SELECT count(*) FROM remembered), (SELECT count(*) FROM tallies)`))
	equal(t, "requests, approvals and tallies", []int{requests, remembered, tallies}, []int{0, 1, 0})

	now = now.Add(2 * time.Hour)
	equal(t, "records of an idle log", prune(Retention{time.Hour, 1000}, Head{}).Records, 1)
	add(t, s, typical("send", "allow"))
	_, err = s.db.Exec(`DELETE FROM records WHERE kind = 'prune'`)
	check(t, err)
	wantTampered(t, s, Head{}, "removing the start", "records were removed")
}
