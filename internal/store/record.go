package store

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/plumbing/terms"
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
	KindReopen  = "reopen" // the store was lost under a running process, which went on with what it found
	KindPrune   = "prune"  // records up to Pruned were removed, by age or number
)

// A Record is one entry of the audit log.
type Record struct {
	Seq     int64       `json:"seq"`
	Time    time.Time   `json:"time"`
	Kind    string      `json:"kind"`
	Tool    string      `json:"tool,omitempty"`
	Verdict string      `json:"verdict,omitempty"`
	Rules   []core.Rule `json:"rules"`
	Detail
	Hash string `json:"hash"`
	Fate *Fate  `json:"fate,omitempty"` // see [Store.WithFates]
}

// Detail is the part of a record that is stored as JSON. Its text may be an attacker's.
type Detail struct {
	CallID       string        `json:"call_id,omitempty"`
	Surface      string        `json:"surface,omitempty"`     // the interface that the call came through
	Caller       string        `json:"caller,omitempty"`      // a hash of its credentials
	CallerName   string        `json:"caller_name,omitempty"` // its Argfence-Caller header
	App          string        `json:"app,omitempty"`         // empty on a server with no applications
	Conversation string        `json:"conversation,omitempty"`
	Policy       string        `json:"policy,omitempty"`   // its hash
	Observed     bool          `json:"observed,omitempty"` // it ran whatever its verdict
	Reason       string        `json:"reason,omitempty"`
	Permit       *core.Permit  `json:"permit,omitempty"` // why the tool could run; nil if the verdict refused it, and in older records
	Args         []core.Traced `json:"args,omitempty"`
	MoreArgs     int           `json:"more_args,omitempty"`  // how many are left out
	WholeHash    string        `json:"whole_hash,omitempty"` // SHA-256 of what an approver is shown, so that the record's hash covers it

	Unkept    terms.Set `json:"unkept,omitempty"`     // the terms of what Args shortens or leaves out
	Opening   string    `json:"opening,omitempty"`    // the id that the conversation had before its first call
	FirstCall string    `json:"first_call,omitempty"` // that call's id

	Ref      int64          `json:"ref,omitempty"`     // in a call, see [ToolPrivate]
	Twins    []int64        `json:"twins,omitempty"`   // the calls identical to Ref that the decision settled too
	UsedBy   int64          `json:"used_by,omitempty"` // in a release, which of the identical calls was let through, if that is known
	By       string         `json:"by,omitempty"`
	Scope    Scope          `json:"scope,omitempty"`
	Approval *core.Approval `json:"approval,omitempty"` // the values that a person approved
	Pruned   string         `json:"pruned,omitempty"`   // a [Head]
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

func splitRules(text string) []core.Rule {
	rules := []core.Rule{}
	for rule := range strings.FieldsSeq(text) {
		rules = append(rules, core.Rule(rule))
	}
	return rules
}

// append adds a record to the chain, and fills in its place there.
func (t *tx) append(r *Record) { t.insert([]row{t.link(r)}) }

// mostRows is how many records one statement inserts.
const mostRows = 32

// insertions are the statements for one record, two, and so on.
var insertions = sync.OnceValue(func() (statements [mostRows]string) {
	text := "INSERT INTO records VALUES"
	for i := range statements {
		n := 8 * i
		statements[i] = text + fmt.Sprintf(" ($%d, $%d, $%d, $%d, $%d, $%d, $%d, $%d)", n+1, n+2, n+3, n+4, n+5, n+6, n+7, n+8)
		text = statements[i] + ","
	}
	return statements
})

// insert stores linked rows. On PostgreSQL each statement is a round trip, for which every replica waits.
func (t *tx) insert(rows []row) {
	for some := range slices.Chunk(rows, mostRows) {
		var values []any
		for _, r := range some {
			values = append(values, r.values()...)
		}
		t.exec(insertions()[len(some)-1], values...)
	}
}

// link makes a record the chain's head, and returns its row.
func (t *tx) link(r *Record) row {
	detail, _ := json.Marshal(&r.Detail) // A Detail has no field that can fail to encode.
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
