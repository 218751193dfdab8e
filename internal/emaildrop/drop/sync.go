package drop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/argfence/argfence/internal/emaildrop/caldav"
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
		name, data := row.File(r.Off)
		if err := r.put(r.path(outbox, name), latest-written <= bulk, content(data)); err != nil {
			return err
		}
	}
	if err := r.put(feed, true, func(w io.Writer) error { return calendar.Write(w, r.entries, r.Off) }); err != nil {
		return err
	}
	return r.remember(outbox, latest)
}

func (r *run) entries(yield func(calendar.Entry, error) bool) {
	for row, err := range r.ledger.Since(0) {
		if !yield(row.Entry, err) {
			return
		}
	}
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

// upload sends the server what it lacks. An event that it refuses is tried
// again next time, and does not hold up the others.
func (r *run) upload(ctx context.Context) error {
	if r.CalDAV == nil {
		return nil
	}
	mark := "caldav " + r.CalDAV.String()
	sent, err := r.ledger.Mark(mark)
	if err != nil {
		return err
	}
	var failure error
	upTo := sent // all changes up to this one have arrived
	for row, err := range r.ledger.Since(sent) {
		if err == nil {
			err = r.uploadOne(ctx, mark+" "+row.UID, row.Entry)
		}
		failure = cmp.Or(failure, err)
		if failure == nil {
			upTo = row.At
		}
		if err != nil && !errors.Is(err, caldav.ErrRefused) {
			break
		}
	}
	if failure != nil {
		failure = fmt.Errorf("CalDAV %s: %w; the events are kept for a retry", r.CalDAV, failure)
	} else if upTo == sent {
		return nil
	}
	return errors.Join(failure, r.remember(mark, upTo))
}

// uploadOne sends each version of an entry once, so that a retry leaves the user's edits alone.
func (r *run) uploadOne(ctx context.Context, mark string, en calendar.Entry) error {
	versions := int64(en.Sequence) + 1
	if sent, err := r.ledger.Mark(mark); err != nil || sent == versions {
		return err
	}
	name, data := en.File(r.Off)
	if err := r.CalDAV.Put(ctx, name, data); err != nil {
		return err
	}
	return r.ledger.SetMark(mark, versions)
}
