package drop

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/argfence/argfence/internal/emaildrop/calendar"
	"github.com/argfence/argfence/internal/emaildrop/imapfeed"
)

const (
	feedName = "calendar.ics"
	// bulk is the number of changes above which only the feed is synced to the disk, not each event's file.
	bulk = 100
)

// publish brings the outbox up to date with the ledger. With no feed there, it writes everything.
func (r *run) publish() error {
	feed := r.path(outbox, feedName)
	written, err1 := r.ledger.Mark(outbox)
	latest, err2 := r.ledger.Revision()
	if err := errors.Join(err1, err2); err != nil {
		return err
	}
	if !exists(feed) {
		written = 0
	} else if written == latest {
		return nil
	}
	if latest-written > bulk {
		r.Log.Info("writing", "outbox", r.path(outbox))
	}
	for row, err := range r.ledger.Since(written) {
		if err != nil {
			return err
		}
		if err := r.writeFile(row.Entry, latest-written <= bulk); err != nil {
			return err
		}
	}
	if err := r.put(feed, true, func(w io.Writer) error { return calendar.Write(w, r.ledger.All, r.Off) }); err != nil {
		return err
	}
	return r.remember(outbox, latest)
}

// writeFile writes an entry's own file, or removes it if the user deleted the entry.
func (r *run) writeFile(en calendar.Entry, durable bool) error {
	name, data := en.File(r.Off)
	if !en.ByUser.Deleted {
		return r.put(r.path(outbox, name), durable, content(data))
	}
	if err := os.Remove(r.path(outbox, name)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

func (r *run) remember(mark string, value int64) error {
	if err := r.ledger.SetMark(mark, value); err != nil {
		return err
	}
	return r.ledger.Commit()
}

// fetch copies new mail from IMAP into the inbox.
func (r *run) fetch(ctx context.Context) error {
	if r.IMAP == nil {
		return nil
	}
	mark := "imap " + r.IMAP.String()
	stored, err := r.ledger.Mark(mark)
	if err != nil {
		return err
	}
	fetched, at := 0, imapfeed.Position(stored)
	err = r.IMAP.Fetch(ctx, at, func(next imapfeed.Position, data []byte) error {
		fetched++
		if fetched%bulk == 0 {
			r.Log.Info("fetching", "mails", fetched)
		}
		if err := r.put(r.path(inbox, r.freeName(inbox, fmt.Sprintf("imap-%s.eml", next))), true, content(data)); err != nil {
			return err
		}
		return r.remember(mark, int64(next))
	})
	if err != nil {
		return fmt.Errorf("IMAP %s: %w", r.IMAP, err)
	}
	return nil
}
