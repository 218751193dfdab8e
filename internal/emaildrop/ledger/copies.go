package ledger

import (
	"encoding/json"

	"github.com/argfence/argfence/internal/emaildrop/calendar"
)

// A Copy is what is known of an entry's file on a calendar server.
type Copy struct {
	UID     string
	ETag    string // when it was last read or written; empty if unknown
	Arrived bool   // the server certainly had it, so its absence means something
	Gone    bool   // the user deleted it there
	calendar.History
}

// Copy returns an entry's copy in a calendar, if there is one.
func (l *Ledger) Copy(calendar, uid string) (c Copy, found bool, err error) {
	c.UID = uid
	var text []byte
	err = l.query("SELECT etag, arrived, gone, fields FROM copies WHERE calendar = ? AND uid = ?",
		[]any{calendar, uid}, []any{&c.ETag, &c.Arrived, &c.Gone, &text}, func() error {
			found = true
			return json.Unmarshal(text, &c.History)
		})
	return c, found, err
}

// Copies returns all the copies in a calendar, without their histories.
func (l *Ledger) Copies(calendar string) (all []Copy, err error) {
	var c Copy
	err = l.query("SELECT uid, etag, arrived, gone FROM copies WHERE calendar = ?",
		[]any{calendar}, []any{&c.UID, &c.ETag, &c.Arrived, &c.Gone}, func() error {
			all = append(all, c)
			return nil
		})
	return all, err
}

// SaveCopy adds or replaces a copy.
func (l *Ledger) SaveCopy(calendar string, c Copy) error {
	text, err := json.Marshal(c.History)
	if err != nil {
		return err
	}
	return l.exec("REPLACE INTO copies VALUES (?, ?, ?, ?, ?, ?)", calendar, c.UID, c.ETag, c.Arrived, c.Gone, string(text))
}

// ForgetCopy removes a copy.
func (l *Ledger) ForgetCopy(calendar, uid string) error {
	return l.exec("DELETE FROM copies WHERE calendar = ? AND uid = ?", calendar, uid)
}
