package store

import (
	"bytes"
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/argfence/argfence/internal/control"
)

// A Head is a record's number and hash, which vouch for every record before it.
type Head struct {
	Seq  int64
	Hash string
}

func (h Head) String() string { return fmt.Sprintf("%d:%s", h.Seq, h.Hash) }

// ParseHead reads what [Head.String] wrote.
func ParseHead(text string) (Head, error) {
	number, hash, _ := strings.Cut(strings.ToLower(strings.TrimSpace(text)), ":")
	seq, err := strconv.ParseInt(number, 10, 64)
	if err != nil || seq < 0 || len(hash) != 64 && text != "0:" {
		return Head{}, fmt.Errorf("%.80q is no head; one is NUMBER:HASH, as audit verify prints it", text)
	}
	return Head{seq, hash}, nil
}

// A Tampered error says how the log differs from what was written.
type Tampered struct{ Problem string }

func (t *Tampered) Error() string { return t.Problem }

func tampered(format string, args ...any) error { return &Tampered{fmt.Sprintf(format, args...)} }

// ErrHeadPruned says that the log is sound, but no longer reaches back to the earlier head.
var ErrHeadPruned = errors.New("the earlier head was pruned")

// An Audit is what [Store.Verify] found in a sound log.
type Audit struct {
	Records int64
	Head    Head
	Pruned  Head // the last record that retention removed
}

// Verify checks the whole chain. The chain has no key, so a cut end or a rewritten chain shows only
// against an earlier head that was kept elsewhere. That head may be zero.
func (s *Store) Verify(ctx context.Context, earlier Head) (a Audit, err error) {
	options := &sql.TxOptions{ReadOnly: true}
	if s.postgres {
		options.Isolation = sql.LevelRepeatableRead
	}
	snapshot, err := s.db.BeginTx(ctx, options)
	if err != nil {
		return a, err
	}
	defer snapshot.Rollback() //nolint:errcheck // it only read
	each := func(rest string, visit func(*row) error) error {
		var stored row
		rows, err := snapshot.QueryContext(ctx, `SELECT `+columns+` FROM records `+rest)
		return eachRow(rows, err, func(rows *sql.Rows) error {
			if err := rows.Scan(stored.fields()...); err != nil {
				return cmp.Or(ctx.Err(), tampered("the record after %d cannot be read: %v", a.Head.Seq, err))
			}
			return visit(&stored)
		})
	}
	if err := each(`WHERE verdict <> 'allow' AND kind = 'prune' ORDER BY seq DESC LIMIT 1`, a.startAfter); err != nil {
		return a, err
	}
	if err := each(`ORDER BY seq`, func(r *row) error { return a.step(r, earlier, s.Off) }); err != nil {
		return a, err
	}
	if err := a.checkRemembered(ctx, snapshot); err != nil && !s.Off.Has(control.HashChain) {
		return a, err
	}
	switch {
	case earlier.Seq > a.Head.Seq:
		return a, tampered("the log ends at record %d, but once reached %d: its end was cut", a.Head.Seq, earlier.Seq)
	case earlier.Seq > 0 && earlier.Seq < a.Pruned.Seq:
		return a, ErrHeadPruned
	case earlier.Seq > 0 && earlier.Seq == a.Pruned.Seq && earlier != a.Pruned:
		return a, tampered("record %d had another hash than the earlier head: the log was rewritten", earlier.Seq)
	}
	return a, nil
}

// checkRemembered compares each remembered approval with the record that gave it, unless that record
// was pruned.
func (a *Audit) checkRemembered(ctx context.Context, snapshot *sql.Tx) error {
	rows, err := snapshot.QueryContext(ctx, `SELECT seq, caller, conversation, approval, coalesce(detail, '{}')
		FROM remembered LEFT JOIN records USING (seq) WHERE seq > $1 OR seq < 1`, a.Pruned.Seq)
	return eachRow(rows, err, func(rows *sql.Rows) error {
		var seq int64
		var caller, conversation string
		var approval, detail []byte
		var given Detail
		if err := rows.Scan(&seq, &caller, &conversation, &approval, &detail); err != nil {
			return err
		}
		err := json.Unmarshal(detail, &given)
		values, _ := json.Marshal(given.Approval)
		reach := given.Scope == Always && conversation == "" || given.Scope == Conversation && conversation == given.Conversation
		if err != nil || !reach || caller != given.Caller || !bytes.Equal(values, approval) {
			return tampered("the remembered approval %d is not what the log says was approved", seq)
		}
		return nil
	})
}

func (a *Audit) startAfter(prune *row) error {
	record, err := prune.record()
	if err == nil {
		a.Pruned, err = ParseHead(record.Pruned)
	}
	a.Head = a.Pruned
	if err != nil {
		return tampered("record %d was edited", prune.seq)
	}
	return nil
}

func (a *Audit) step(r *row, earlier Head, off control.Off) error {
	switch {
	case r.seq != a.Head.Seq+1:
		return tampered("record %d follows record %d: records were removed or renumbered", r.seq, a.Head.Seq)
	case off.Has(control.HashChain):
	case r.hash != r.sum(a.Head.Hash):
		return tampered("record %d does not match its hash: it was edited or moved", r.seq)
	case r.seq == earlier.Seq && r.hash != earlier.Hash:
		return tampered("record %d has another hash than the earlier head: the log was rewritten", r.seq)
	}
	a.Records, a.Head = a.Records+1, Head{r.seq, r.hash}
	return nil
}
