package drop

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"github.com/argfence/argfence/internal/emaildrop/calendar"
	"github.com/argfence/argfence/internal/emaildrop/event"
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
	done      []file // to be moved after the next commit
	committed time.Time
	held      map[string]bool // senders who have a mail waiting
	waiting   error           // why the first mail waits
	mails     int
	outcomes  map[calendar.Verb]int
}

// An unreadable is an error in one mail, which a retry will not fix.
type unreadable struct{ error }

var errHeld = fmt.Errorf("it follows up a mail that waits: %w", extract.ErrModel)

// read handles files and updates the outbox. If some mail must wait, waiting says why.
func (r *run) read(ctx context.Context, files []file) (waiting, err error) {
	p := pass{run: r, committed: time.Now(), held: map[string]bool{}, outcomes: map[calendar.Verb]int{}}
	before := r.failed
	for _, f := range r.byDate(files) {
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
		if err := p.file(f, nil); err != nil { // on Windows, another program may have it open
			p.waiting = cmp.Or(p.waiting, err)
		} else if err := p.ledger.Forget(position(f)); err != nil {
			return err
		}
	}
	p.done, p.committed = nil, time.Now()
	return p.ledger.Commit()
}

// position returns the name of the ledger's mark that counts how many mails of a mailbox are done.
func position(f file) string { return fmt.Sprint("position ", f) }

// readFile handles a file and decides where it goes.
func (p *pass) readFile(ctx context.Context, f file) error {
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
		p.done = append(p.done, f)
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
			err = p.checkpoint(f, in)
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
func (p *pass) checkpoint(f file, in *os.File) error {
	if time.Since(p.committed) < commitEvery {
		return nil
	}
	at, _ := in.Seek(0, io.SeekCurrent)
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

// readMail applies a mail's events, unless it has been read before: a model
// might answer differently the second time.
func (p *pass) readMail(ctx context.Context, name string, data []byte) error {
	p.mails++
	m, err := mail.Parse(name, data)
	if err != nil {
		return unreadable{err}
	}
	mark := identity(m)
	if seen, err := p.ledger.Mark(mark); seen != 0 || err != nil {
		return err
	}
	blocked, err := p.ledger.Blocks(m.From)
	if blocked {
		p.Log.Info("blocked", "mail", name, "from", m.From)
	}
	if blocked || err != nil {
		return err // It is not marked as read, so it can be dropped in again once the block is undone.
	}
	if p.Extractor.Model != nil { // A model is slow, and the user's changes wait for an open transaction.
		if err := p.ledger.Commit(); err != nil {
			return err
		}
	}
	now := p.Now().In(p.Zone)
	result, err := p.Extractor.Extract(ctx, m, now)
	switch {
	case errors.Is(err, extract.ErrModel):
		p.held[m.From] = true
		return err
	case err != nil:
		return unreadable{err}
	case p.held[m.From] && slices.ContainsFunc(result.Events, func(e event.Event) bool { return e.Action != event.Add }):
		return errHeld
	}
	for _, dropped := range result.Dropped {
		p.Log.Warn("dropped", "mail", name, "what", dropped)
	}
	editor := calendar.Editor{Store: p.ledger, Mail: m, Zone: p.Zone, Now: now, Off: p.Off}
	outcomes, err := editor.ApplyAll(result.Events)
	if err != nil {
		return err
	}
	used := false
	for _, outcome := range outcomes {
		used = used || outcome.Verb != calendar.Ignored && outcome.Verb != calendar.Flagged
		p.report(name, m, outcome)
	}
	if !used {
		return nil // it may be dropped again: in another mode, or after the mail that it follows up
	}
	return p.ledger.SetMark(mark, 1)
}

func (p *pass) report(name string, m *mail.Mail, o calendar.Outcome) {
	p.outcomes[o.Verb]++
	log := p.Log
	if o.Evidence != "" {
		log = log.With("matched", o.Evidence)
	}
	switch {
	case o.Reason != "":
		log.Warn(string(o.Verb), "title", o.Title, "mail", name, "from", m.From, "because", o.Reason)
	case p.outcomes[o.Verb] <= chatter:
		log.Info(string(o.Verb), "title", o.Title, "start", o.Start.String(), "mail", name)
	}
}

// identity returns a hash of a mail's content, so that copies which differ only in transport headers
// count as one mail.
func identity(m *mail.Mail) string {
	h := sha256.New()
	fmt.Fprintf(h, "%q %q %q %q %d", m.ID, m.Thread, m.From, m.Subject, m.Date.Unix())
	for _, part := range m.Parts {
		fmt.Fprintf(h, " %d %s", len(part.Text), part.Text)
	}
	for _, e := range m.Events {
		fmt.Fprintf(h, " %q %d %d %q %s", e.UID, e.Sequence, e.Action, e.Title, e.Start)
		if m.ID == "" {
			fmt.Fprint(h, e.Location) // Two bare calendar files may differ in nothing else.
		}
	}
	if m.Unauthentic {
		fmt.Fprint(h, " unauthentic") // A forged copy must not pass for the mail itself.
	}
	return fmt.Sprintf("mail %x", h.Sum(nil)[:16])
}
