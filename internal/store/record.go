package store

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/argfence/argfence"
)

// The kinds of record.
const (
	KindCall    = "call"    // a call was judged
	KindApprove = "approve" // a person approved the call Ref
	KindDeny    = "deny"
	KindRelease = "release" // the approved call Ref was let through
	KindRevoke  = "revoke"  // the remembered approval Ref was withdrawn
	KindPause   = "pause"
	KindResume  = "resume"
	KindAccept  = "accept" // a person accepted the changed definition of the MCP tool Tool
	KindForget  = "forget" // the pins and names of the MCP server Tool were dropped
	KindReset   = "reset"  // the MCP gateways' conversations were ended
	KindPrune   = "prune"  // records up to Pruned were removed, by age or number
)

// A Record is one entry of the audit log.
type Record struct {
	Seq     int64           `json:"seq"`
	Time    time.Time       `json:"time"`
	Kind    string          `json:"kind"`
	Tool    string          `json:"tool,omitempty"`
	Verdict string          `json:"verdict,omitempty"`
	Rules   []argfence.Rule `json:"rules"`
	Detail
	Hash string `json:"hash"`
}

// Detail is the part of a record that is not searched. Its text may be an attacker's.
type Detail struct {
	CallID       string            `json:"call_id,omitempty"`
	Surface      string            `json:"surface,omitempty"` // the interface that the call came through
	Caller       string            `json:"caller,omitempty"`  // a hash of its credentials
	Conversation string            `json:"conversation,omitempty"`
	Policy       string            `json:"policy,omitempty"`   // its hash
	Observed     bool              `json:"observed,omitempty"` // it ran whatever its verdict
	Reason       string            `json:"reason,omitempty"`
	Args         []argfence.Traced `json:"args,omitempty"`
	MoreArgs     int               `json:"more_args,omitempty"` // how many are left out

	Ref      int64              `json:"ref,omitempty"`
	By       string             `json:"by,omitempty"`
	Scope    Scope              `json:"scope,omitempty"`
	Approval *argfence.Approval `json:"approval,omitempty"` // the values that a person approved
	Pruned   string             `json:"pruned,omitempty"`   // a [Head]
}

// A row is a record as it is stored and hashed.
type row struct {
	seq, time                                int64
	kind, tool, verdict, rules, detail, hash string
}

const columns = "seq, time, kind, tool, verdict, rules, detail, hash"

func (r *row) fields() []any {
	return []any{&r.seq, &r.time, &r.kind, &r.tool, &r.verdict, &r.rules, &r.detail, &r.hash}
}

func (r *row) values() []any {
	return []any{r.seq, r.time, r.kind, r.tool, r.verdict, r.rules, r.detail, r.hash}
}

// sum is SHA-256 over the previous record's hash and each column, every one as "LENGTH:TEXT".
func (r *row) sum(previous string) string {
	text := make([]byte, 0, 256+len(r.detail))
	for _, field := range []string{previous, strconv.FormatInt(r.seq, 10), strconv.FormatInt(r.time, 10), r.kind, r.tool, r.verdict, r.rules, r.detail} {
		text = append(append(strconv.AppendInt(text, int64(len(field)), 10), ':'), field...)
	}
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:])
}

func (r *row) record() (Record, error) {
	record := Record{Seq: r.seq, Time: time.UnixMilli(r.time).UTC(), Kind: r.kind, Tool: r.tool, Verdict: r.verdict, Rules: splitRules(r.rules), Hash: r.hash}
	if err := json.Unmarshal([]byte(r.detail), &record.Detail); err != nil {
		return record, fmt.Errorf("record %d is damaged; run argfence audit verify: %w", r.seq, err)
	}
	return record, nil
}

func splitRules(text string) []argfence.Rule {
	rules := []argfence.Rule{}
	for rule := range strings.FieldsSeq(text) {
		rules = append(rules, argfence.Rule(rule))
	}
	return rules
}

// append adds a record to the chain, and fills in its place there.
func (t *tx) append(r *Record) {
	stored := t.link(r)
	t.exec(`INSERT INTO records VALUES ($1, $2, $3, $4, $5, $6, $7, $8)`, stored.values()...)
	if r.Kind == KindCall && r.Verdict != argfence.Allow.String() {
		t.exec(`INSERT INTO tallies VALUES ($1, $2, $3, $4, $5, 1)
			ON CONFLICT (hour, observed, tool, verdict, rules) DO UPDATE SET calls = tallies.calls + 1`,
			t.now.Truncate(time.Hour).UnixMilli(), flag(r.Observed), r.Tool, r.Verdict, stored.rules)
	}
}

// link makes a record the chain's head, and returns its row.
func (t *tx) link(r *Record) row {
	detail, _ := json.Marshal(&r.Detail) // it has nothing that cannot be encoded
	rules := ""
	for _, rule := range r.Rules {
		rules = strings.TrimSpace(rules + " " + string(rule))
	}
	stored := row{t.head.Seq + 1, t.now.UnixMilli(), r.Kind, r.Tool, r.Verdict, rules, string(detail), ""}
	stored.hash = stored.sum(t.head.Hash)
	t.head = Head{stored.seq, stored.hash}
	r.Seq, r.Time, r.Hash = t.head.Seq, t.now, t.head.Hash
	return stored
}

func flag(b bool) int64 {
	if b {
		return 1
	}
	return 0
}

// An Entry is a judged call to record and, if a person may approve it, its request.
type Entry struct {
	Record
	Request *Request
}

// ErrStale is returned when calls were judged under a [State] that has changed. Judge them again.
var ErrStale = errors.New("the approvals or the stop switch have changed")

type batch struct {
	epoch   int64
	entries []Entry
	done    bool
	err     error
}

// Append records calls that were judged under state. If it returns no error,
// they are in the log. Concurrent appends share one transaction.
func (s *Store) Append(state *State, entries []Entry) error {
	mine := &batch{epoch: state.epoch, entries: entries}
	s.queueMu.Lock()
	s.queue = append(s.queue, mine)
	s.queueMu.Unlock()

	s.mu.Lock()
	defer s.mu.Unlock()
	if mine.done {
		return mine.err
	}
	s.queueMu.Lock()
	batches := s.queue
	s.queue = nil
	s.queueMu.Unlock()
	if len(batches) == 1 && s.appendAlone(mine) {
		return nil
	}
	err := s.updateLocked(func(t *tx) error {
		for _, b := range batches {
			b.write(t)
		}
		return nil
	})
	for _, b := range batches {
		if b.done = true; err != nil {
			b.err = err
		}
	}
	return mine.err
}

// appendAlone records one allowed call on SQLite in one statement, where a
// transaction takes four. It bets that the head and the state are as this process
// last saw them. If not, the time is null or the number taken, and nothing is written.
func (s *Store) appendAlone(b *batch) bool {
	t := s.writer
	if s.postgres || t == nil || len(b.entries) != 1 || b.entries[0].Verdict != argfence.Allow.String() || b.entries[0].Request != nil || s.isReplaced() {
		return false
	}
	defer t.start()()
	previous := t.head
	t.now = s.Now()
	stored := t.link(&b.entries[0].Record)
	t.exec(`INSERT INTO records VALUES ($1, (SELECT $2 FROM state, records WHERE epoch = $9 AND seq = $1 - 1 AND hash = $10), $3, $4, $5, $6, $7, $8)`,
		append(stored.values(), b.epoch, previous.Hash)...)
	return t.err == nil
}

func (b *batch) write(t *tx) {
	if b.epoch != t.epoch {
		b.err = ErrStale
		t.store.state.Store(nil)
		return
	}
	for i := range b.entries {
		e := &b.entries[i]
		if t.append(&e.Record); e.Request != nil {
			e.Request.Seq = e.Seq
			t.file(e.Request)
		}
	}
}
