package ledger

import (
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/argfence/argfence/internal/emaildrop/calendar"
)

// Entry returns the one entry whose UID starts with a text.
func (l *Ledger) Entry(prefix string) (calendar.Entry, error) {
	rows, err := l.rows("entries WHERE uid >= ?1 AND uid < ?1 || '~' LIMIT 2", prefix)
	switch {
	case err != nil:
		return calendar.Entry{}, err
	case len(rows) == 0 || prefix == "":
		return calendar.Entry{}, fmt.Errorf("no event has the id %q", prefix)
	case len(rows) > 1:
		return calendar.Entry{}, fmt.Errorf("several events have an id that starts with %q", prefix)
	}
	return rows[0].Entry, nil
}

// Change lets a function alter an entry's ByUser, and returns the entry as it then is. No other
// process can write between the reading and the writing.
func (l *Ledger) Change(uid string, now time.Time, change func(*calendar.Entry) error) (calendar.Entry, error) {
	if err := l.begin(); err != nil {
		return calendar.Entry{}, err
	}
	en, err := l.Entry(uid)
	if err != nil {
		return en, err
	}
	before, _ := json.Marshal(en.ByUser) // It was read from JSON.
	if err := change(&en); err != nil {
		return en, err
	}
	text, err := json.Marshal(en.ByUser)
	if err != nil || string(text) == string(before) {
		return en, err
	}
	en.ByUser.Count++
	en.ByUser.Modified = now
	text, err = json.Marshal(en.ByUser)
	if err != nil {
		return en, err
	}
	err = l.exec("UPDATE entries SET by_user = ?, revision = (SELECT max(revision) + 1 FROM entries) WHERE uid = ?", string(text), en.UID)
	if err != nil {
		return en, err
	}
	shown := en.Shown()
	return en, l.file(&en, shown.Keys()) // A mail that gives the user's new time must find the entry too.
}

// Block makes [Ledger.Blocks] true for an address, or for a whole domain written as "@example.org".
func (l *Ledger) Block(sender string) error {
	return l.exec("INSERT OR IGNORE INTO blocked VALUES (?)", sender)
}

// Unblock undoes Block.
func (l *Ledger) Unblock(sender string) error {
	return l.exec("DELETE FROM blocked WHERE sender = ?", sender)
}

// Blocks reports whether an address or its domain is blocked.
func (l *Ledger) Blocks(address string) (blocked bool, err error) {
	domain := address[max(strings.LastIndex(address, "@"), 0):]
	err = l.query("SELECT 1 FROM blocked WHERE sender IN (?, ?)", []any{address, domain}, []any{&blocked}, nil)
	return blocked, err
}

// Blocked returns all that is blocked, in order.
func (l *Ledger) Blocked() (senders []string, err error) {
	var sender string
	err = l.query("SELECT sender FROM blocked ORDER BY sender", nil, []any{&sender}, func() error {
		senders = append(senders, sender)
		return nil
	})
	return senders, err
}
