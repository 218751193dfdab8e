package drop

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/argfence/argfence/internal/emaildrop/calendar"
	"github.com/argfence/argfence/internal/emaildrop/extract"
	"github.com/argfence/argfence/internal/emaildrop/mail"
)

const (
	commitEvery = 2 * time.Second
	chatter     = 50 // outcomes that a pass logs before it only counts them
)

// A pass is one reading of the inbox.
type pass struct {
	*run
	done      []finishedFile // to be moved after the next commit
	committed time.Time
	held      map[string]bool // senders who have a mail waiting
	waiting   error           // why the first mail waits
	mails     int
	outcomes  map[calendar.Verb]int
}

// A finishedFile has been read to its end.
type finishedFile struct {
	file
	single bool // it is one mail, so it has no [position]
}

// An unreadable is an error in one mail, which a retry will not fix.
type unreadable struct{ error }

var errHeld = fmt.Errorf("it follows up a mail that waits: %w", extract.ErrModel)

// read handles files and updates the outbox. If some mail must wait, waiting says why.
func (r *run) read(ctx context.Context, files []file) (waiting, err error) {
	p := pass{run: r, committed: time.Now(), held: map[string]bool{}, outcomes: map[calendar.Verb]int{}}
	before := r.failed
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	for f := range r.readAhead(ctx, r.byDate(files)) {
		if ctx.Err() != nil {
			break
		}
		if err := p.readFile(ctx, f); err != nil {
			return nil, err
		}
	}
	if err := p.commit(); err != nil {
		return nil, err
	}
	if len(files) > 0 {
		r.Log.Info("read", "mails", p.mails, "added", p.outcomes[calendar.Added], "changed", p.outcomes[calendar.Changed],
			"cancelled", p.outcomes[calendar.Cancelled], "flagged", p.outcomes[calendar.Flagged], "ignored", p.outcomes[calendar.Ignored], "failed", r.failed-before)
	}
	return p.waiting, r.publish()
}

func (p *pass) commit() error {
	if err := p.ledger.Commit(); err != nil {
		return err
	}
	for _, f := range p.done {
		err := p.file(f.file, nil) // on Windows, another program may have it open
		p.waiting = cmp.Or(p.waiting, err)
		if err != nil || f.single {
			continue
		}
		if err := p.ledger.Forget(position(f.file)); err != nil {
			return err
		}
	}
	p.done, p.committed = nil, time.Now()
	return p.ledger.Commit()
}

// position returns the name of the ledger's mark that counts how many mails of a mailbox are done.
func position(f file) string { return fmt.Sprint("position ", f) }

// readFile handles a file and decides where it goes.
func (p *pass) readFile(ctx context.Context, next prepared) error {
	f := next.file
	if next.mail != nil {
		p.mails++
		found := func(time.Time) (extract.Result, error) { return next.result, nil }
		if err := p.apply(f.name, next.mail, found); err != nil {
			return err
		}
		p.done = append(p.done, finishedFile{f, true})
		return p.checkpoint(f, f.size)
	}
	in, err := os.Open(p.path(inbox, f.name))
	if err != nil {
		return p.file(f, err)
	}
	finished, err := p.readMails(ctx, f, in)
	in.Close()
	if cause, ok := errors.AsType[unreadable](err); ok {
		return p.file(f, cause)
	}
	if finished {
		p.done = append(p.done, finishedFile{f, false})
	}
	return err
}

// readMails handles a file's mails, starting where an earlier pass stopped. If the whole file cannot
// be read, the error is an [unreadable].
func (p *pass) readMails(ctx context.Context, f file, in *os.File) (finished bool, err error) {
	resume, err := p.ledger.Mark(position(f))
	if err != nil {
		return false, err
	}
	var n int64
	var lone error // the first mail's fault, until a second mail shows that this is a mailbox
	var loneData []byte
	finished = true
	for data, err := range mail.Messages(f.name, in) {
		n++
		if n <= resume {
			continue
		}
		if lone != nil {
			if err := p.setAside(f, 1, loneData, lone); err != nil {
				return false, err
			}
			lone, loneData = nil, nil
		}
		switch {
		case err == nil:
			err = p.readMail(ctx, f.name, data)
		case errors.Is(err, mail.ErrTooLarge):
			err = unreadable{err}
		default:
			return false, unreadable{err}
		}
		_, bad := errors.AsType[unreadable](err)
		switch {
		case err != nil && ctx.Err() != nil:
			return false, nil //nolint:nilerr // interrupted: the mail stays
		case errors.Is(err, extract.ErrModel):
			p.waiting = cmp.Or(p.waiting, fmt.Errorf("%s waits in %s for a retry: %w", f.name, p.path(inbox), err))
			if errors.Is(err, extract.ErrModelDown) {
				return false, nil
			}
			finished, err = false, nil // the answer about the next mail may make sense
		case bad && n == 1:
			lone, loneData, err = err, data, nil
		case bad:
			err = p.setAside(f, n, data, err)
		}
		if err == nil && finished && n > 1 {
			err = p.ledger.SetMark(position(f), n)
		}
		if err == nil {
			at, _ := in.Seek(0, io.SeekCurrent)
			err = p.checkpoint(f, at)
		}
		if err != nil || ctx.Err() != nil {
			return false, err
		}
	}
	if n == 0 {
		lone = unreadable{errors.New("the file holds no mail")}
	}
	return finished, lone
}

// checkpoint commits and shows progress, if it is time to.
func (p *pass) checkpoint(f file, at int64) error {
	if time.Since(p.committed) < commitEvery {
		return nil
	}
	p.Log.Info("reading", "file", f.name, "percent", 100*at/max(f.size, 1), "mails", p.mails, "added", p.outcomes[calendar.Added])
	return p.commit()
}

// setAside copies one mail of a mailbox to failed/. The name is the same on every try, so a retry
// makes no second copy.
func (p *pass) setAside(f file, n int64, data []byte, cause error) error {
	sum := sha256.Sum256(fmt.Append(nil, f))
	path := p.path(failed, fmt.Sprintf("%s-%x-%d.eml", shorten(f.name), sum[:4], n))
	if len(data) > 0 && !exists(path) {
		if err := p.put(path, false, content(data)); err != nil {
			return err
		}
	}
	return p.explain(path, fmt.Sprintf("mail %d of %s", n, f.name), cause)
}
