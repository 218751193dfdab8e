// Package drop runs a drop folder: mail arrives in inbox/, its events appear in
// outbox/, and the mail goes on to processed/ or failed/.
//
// The ledger is the source of truth. A mail's events and the note that it was read are committed
// together before its file moves, and the outbox and the calendar server are then updated from the
// ledger. So the process can be killed at any moment without losing anything.
package drop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/argfence/argfence/internal/control"
	"github.com/argfence/argfence/internal/emaildrop/caldav"
	"github.com/argfence/argfence/internal/emaildrop/extract"
	"github.com/argfence/argfence/internal/emaildrop/imapfeed"
	"github.com/argfence/argfence/internal/emaildrop/ledger"
)

// A Folder is a drop folder and its settings. Only Dir is required.
type Folder struct {
	Dir       string
	Extractor extract.Extractor
	Zone      *time.Location // of times that name none; UTC if nil
	Now       func() time.Time
	Log       *slog.Logger
	Off       control.Off

	Settle time.Duration // how long Watch wants a file unchanged
	IMAP   *imapfeed.Mailbox
	Poll   time.Duration // how often Watch asks the servers for news
	CalDAV *caldav.Calendar
}

const (
	inbox     = "inbox"
	outbox    = "outbox"
	processed = "processed"
	failed    = "failed"
	state     = "state"

	ledgerName = "ledger.db"
)

// A run is a folder that this process has locked.
type run struct {
	Folder
	ledger *ledger.Ledger
	failed int       // mails so far
	pulled time.Time // when the calendar server was last asked for changes
}

// Once handles all the mail that is in the inbox now, without waiting for files to settle. An
// unreadable mail is not an error, but a mail that must be retried later is.
func (f Folder) Once(ctx context.Context) error {
	return f.locked(func(r *run) error {
		fetchErr := r.fetch(ctx)
		files, err := r.list()
		if err != nil {
			return err
		}
		waiting, err := r.read(ctx, files)
		if err != nil {
			return err
		}
		return errors.Join(fetchErr, waiting, r.exchange(ctx), r.publish(), ctx.Err())
	})
}

func (f Folder) withDefaults() Folder {
	f.Zone, f.Log = cmp.Or(f.Zone, time.UTC), cmp.Or(f.Log, slog.New(slog.DiscardHandler))
	if f.Now == nil {
		f.Now = time.Now
	}
	return f
}

var errInUse = errors.New("another emaildrop is using")

func (f Folder) locked(work func(*run) error) error {
	f = f.withDefaults()
	for _, dir := range []string{inbox, outbox, processed, failed, state} {
		if err := os.MkdirAll(f.path(dir), 0o700); err != nil {
			return err
		}
	}
	lock := flock.New(f.path(state, "lock"))
	if ok, err := lock.TryLock(); !ok {
		return cmp.Or(err, fmt.Errorf("%w %s; stop it first", errInUse, f.Dir))
	}
	defer lock.Close()
	book, err := ledger.Open(f.path(state, ledgerName))
	if err != nil {
		return err
	}
	defer book.Close()
	f.warnOfMaildirs()
	return work(&run{Folder: f, ledger: book})
}

func (f Folder) path(names ...string) string { return filepath.Join(f.Dir, filepath.Join(names...)) }
