package drop

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/argfence/argfence/internal/emaildrop/caldav"
	"github.com/argfence/argfence/internal/emaildrop/calendar"
	"github.com/argfence/argfence/internal/emaildrop/ledger"
)

// pull records what the user has edited or deleted on the server.
func (s *server) pull(ctx context.Context) error {
	versionMark, labelMark := "caldav-version "+s.name, "caldav-label "+s.name
	version, err1 := s.ledger.Mark(versionMark)
	label, err2 := s.ledger.Mark(labelMark)
	state, err3 := s.CalDAV.State(ctx)
	if err := errors.Join(err1, err2, err3); err != nil {
		return err
	}
	if version != 0 && version == number(state.Version) && label == number(state.Label) {
		return nil
	}
	etags, err := s.CalDAV.List(ctx)
	if err != nil {
		return err
	}
	lost, left, err := s.readChanged(ctx, etags)
	if err != nil {
		return err
	}
	if isNewCalendar(label, number(state.Label), len(lost), left) {
		err = s.refill(lost)
	} else {
		err = s.deleted(ctx, lost)
	}
	if err := errors.Join(err, s.ledger.Commit()); err != nil {
		return err
	}
	if state.Label == "" {
		state.Label, err = s.CalDAV.Label(ctx)
	}
	if err != nil {
		return err
	}
	return errors.Join(s.ledger.SetMark(labelMark, number(state.Label)), s.remember(versionMark, number(state.Version)))
}

// number turns a text into a mark's value. The empty text is zero.
func number(text string) int64 {
	if text == "" {
		return 0
	}
	sum := sha256.Sum256([]byte(text))
	return int64(binary.BigEndian.Uint64(sum[:]))
}

// isNewCalendar reports whether events are missing because the calendar was replaced or wiped, and not
// because the user deleted them. Labels are zero where there is none.
func isNewCalendar(labelBefore, labelNow int64, lost, left int) bool {
	if labelBefore == 0 {
		return left == 0 && lost >= 2
	}
	return labelNow != labelBefore || left == 0 && lost >= 3
}

// readChanged reads the files whose ETags have changed. It returns the UIDs of the files that have
// vanished, and counts those that are left.
func (s *server) readChanged(ctx context.Context, etags map[string]string) (lost []string, left int, err error) {
	copies, err := s.ledger.Copies(s.name)
	if err != nil {
		return nil, 0, err
	}
	for _, c := range copies {
		etag, there := etags[fileName(c.UID)]
		switch {
		case there && (etag == "" || etag != c.ETag || c.Gone || !c.Arrived):
			left++
			_, err = s.get(ctx, c.UID)
		case there:
			left++
		case c.Gone:
		case c.Arrived:
			lost = append(lost, c.UID)
		default:
			err = s.sendAgain(c.UID)
		}
		if errors.Is(err, caldav.ErrRefused) {
			s.Log.Warn("an event in the calendar is not read", "because", err)
			err = nil
		}
		if err != nil {
			return nil, 0, err
		}
	}
	return lost, left, nil
}

func (s *server) sendAgain(uid string) error {
	return errors.Join(s.ledger.ForgetCopy(s.name, uid), s.ledger.Forget(s.sentMark()))
}

func (s *server) refill(lost []string) error {
	if len(lost) > 0 {
		s.Log.Warn("the calendar is new or was emptied, so its events are sent again", "events", len(lost))
	}
	for _, uid := range lost {
		if err := s.sendAgain(uid); err != nil {
			return err
		}
	}
	return nil
}

// deleted records that the user deleted events. It asks for each, in case the listing left it out.
func (s *server) deleted(ctx context.Context, lost []string) error {
	for _, uid := range lost {
		_, err := s.get(ctx, uid)
		if errors.Is(err, caldav.ErrMissing) {
			err = s.markDeleted(uid)
		}
		if err != nil && !errors.Is(err, caldav.ErrRefused) {
			return err
		}
	}
	return nil
}

func (s *server) markDeleted(uid string) error {
	c, _, err := s.ledger.Copy(s.name, uid)
	if err != nil {
		return err
	}
	en, err := s.ledger.Change(uid, s.Now(), Delete)
	if err != nil {
		return err
	}
	s.Log.Info("deleted in the calendar", "title", en.Shown().Title)
	c.Gone = true
	return s.ledger.SaveCopy(s.name, c)
}

// A serverFile is a file on the server, and what the ledger holds after reading it.
type serverFile struct {
	file  *calendar.File
	copy  ledger.Copy
	entry calendar.Entry
}

// get reads an entry's file, and records the user's changes in it.
func (s *server) get(ctx context.Context, uid string) (f serverFile, err error) {
	if err := s.ledger.Commit(); err != nil {
		return f, err
	}
	data, etag, err := s.CalDAV.Get(ctx, fileName(uid))
	if err != nil {
		return f, err
	}
	f.file, err = calendar.ParseFile(data, s.Zone)
	if err != nil {
		return f, fmt.Errorf("%w: %s: %w", caldav.ErrRefused, fileName(uid), err)
	}
	f.copy, _, err = s.ledger.Copy(s.name, uid)
	if err != nil {
		return f, err
	}
	f.entry, err = s.ledger.Change(uid, s.Now(), func(en *calendar.Entry) error {
		if f.copy.Gone { // The user has taken it out of their calendar's bin.
			en.ByUser.Deleted = false
		}
		if edited := f.copy.Learn(en, f.file); len(edited) > 0 {
			s.Log.Info("edited in the calendar", "title", en.Title, "fields", edited)
		}
		return nil
	})
	if err != nil {
		return f, err
	}
	f.copy.ETag, f.copy.Arrived, f.copy.Gone = etag, true, false
	return f, errors.Join(s.ledger.SaveCopy(s.name, f.copy), s.ledger.Commit())
}
