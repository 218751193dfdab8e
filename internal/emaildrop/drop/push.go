package drop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/argfence/argfence/internal/emaildrop/caldav"
	"github.com/argfence/argfence/internal/emaildrop/calendar"
	"github.com/argfence/argfence/internal/emaildrop/ledger"
)

// A server is the calendar server during one exchange. No transaction stays open while it is asked something.
type server struct {
	*run
	name   string // its address, under which the ledger knows it
	listed bool   // it has answered as a calendar, so what it accepts has really arrived
}

// sentMark names the revision up to which all changes have been sent.
func (s *server) sentMark() string { return "caldav " + s.name }

// exchange learns what the user changed on the calendar server, and then sends it what it lacks. It
// does nothing if there is nothing to send and the server was asked a moment ago.
func (r *run) exchange(ctx context.Context) error {
	if r.CalDAV == nil {
		return nil
	}
	s := server{run: r, name: r.CalDAV.String()}
	sent, err1 := r.ledger.Mark(s.sentMark())
	latest, err2 := r.ledger.Revision()
	if err := errors.Join(err1, err2); err != nil || sent == latest && time.Since(r.pulled) < r.Poll {
		return err
	}
	err := s.pull(ctx)
	s.listed = err == nil
	if errors.Is(err, caldav.ErrUnlisted) {
		r.Log.Warn("your changes in the calendar are not read", "because", err)
		err = nil
	}
	if err == nil {
		r.pulled = time.Now()
		err = s.push(ctx)
	}
	if err != nil {
		return errors.Join(fmt.Errorf("CalDAV %s: %w; the events are kept for a retry", s.name, err), r.ledger.Rollback())
	}
	return nil
}

// push sends the entries that have changed. One that the server refuses is tried again next time, and
// does not hold up the others.
func (s *server) push(ctx context.Context) error {
	upTo, err := s.ledger.Mark(s.sentMark())
	if err != nil {
		return err
	}
	var failure error
	for row, err := range s.ledger.Since(upTo) {
		if err == nil {
			err = s.pushOne(ctx, row.Entry)
		}
		failure = cmp.Or(failure, err)
		if failure == nil {
			upTo = row.At
		}
		if err != nil && !errors.Is(err, caldav.ErrRefused) {
			break
		}
	}
	return errors.Join(failure, s.remember(s.sentMark(), upTo))
}

func (s *server) pushOne(ctx context.Context, en calendar.Entry) error {
	c, found, err := s.ledger.Copy(s.name, en.UID)
	absent := !found || c.Gone
	switch {
	case err != nil, absent && en.ByUser.Deleted:
		return err
	case absent:
		err = s.create(ctx, en)
	case en.ByUser.Deleted || c.Outdated(en):
		err = s.update(ctx, en.UID)
	}
	if errors.Is(err, caldav.ErrChanged) {
		return s.update(ctx, en.UID)
	}
	return err
}

func (s *server) create(ctx context.Context, en calendar.Entry) error {
	_, data := en.File(s.Off)
	return s.send(ctx, ledger.Copy{UID: en.UID}, "", data)
}

// update reads the server's file, and changes only the fields in it that the user has left alone.
func (s *server) update(ctx context.Context, uid string) error {
	theirs, err := s.get(ctx, uid)
	if errors.Is(err, caldav.ErrMissing) {
		return s.recreate(ctx, uid, err)
	}
	if err != nil {
		return err
	}
	if theirs.entry.ByUser.Deleted {
		if err := s.CalDAV.Delete(ctx, fileName(uid), theirs.copy.ETag); err != nil {
			return err
		}
		return s.ledger.ForgetCopy(s.name, uid)
	}
	data, changed := theirs.copy.Merge(theirs.entry, theirs.file)
	if !changed {
		return nil
	}
	return s.send(ctx, theirs.copy, theirs.copy.ETag, data)
}

// recreate sends a missing file if it may never have arrived. Otherwise the next pull decides what its absence means.
func (s *server) recreate(ctx context.Context, uid string, missing error) error {
	c, _, err1 := s.ledger.Copy(s.name, uid)
	en, err2 := s.ledger.Entry(uid)
	switch {
	case err1 != nil || err2 != nil:
		return errors.Join(err1, err2)
	case en.ByUser.Deleted:
		return s.ledger.ForgetCopy(s.name, uid)
	case c.Arrived:
		return missing
	}
	return s.create(ctx, en)
}

// send writes a file. It first notes what it sends, so that if the answer is lost, the new values are
// not later taken for the user's.
func (s *server) send(ctx context.Context, c ledger.Copy, etag string, data []byte) (err error) {
	c.Try(data)
	if err := errors.Join(s.ledger.SaveCopy(s.name, c), s.ledger.Commit()); err != nil {
		return err
	}
	c.ETag, err = s.CalDAV.Put(ctx, fileName(c.UID), etag, data)
	if err != nil {
		return err
	}
	c.Confirm()
	c.Arrived = c.Arrived || s.listed
	return s.ledger.SaveCopy(s.name, c)
}

func fileName(uid string) string { return uid + ".ics" }
