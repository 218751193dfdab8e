package drop

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/argfence/argfence/internal/emaildrop/calendar"
	"github.com/argfence/argfence/internal/emaildrop/event"
	"github.com/argfence/argfence/internal/emaildrop/extract"
	"github.com/argfence/argfence/internal/emaildrop/mail"
)

func (p *pass) readMail(ctx context.Context, name string, data []byte) error {
	p.mails++
	m, err := mail.Parse(name, data)
	if err != nil {
		return unreadable{err}
	}
	if err := ctx.Err(); err != nil { // The interrupt may have hit the reader of a PDF as it started.
		return err
	}
	return p.apply(name, m, func(now time.Time) (extract.Result, error) { return p.Extractor.Extract(ctx, m, now) })
}

// apply applies the events that find gives for a mail, unless it has been read before: a model might
// answer differently the second time.
func (p *pass) apply(name string, m *mail.Mail, find func(now time.Time) (extract.Result, error)) error {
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
	result, err := find(now)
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
	if o.HasFlag {
		p.outcomes[calendar.Flagged]++
	}
	log := p.Log
	if o.Evidence != "" {
		log = log.With("matched", o.Evidence)
	}
	switch {
	case o.Reason != "":
		log.Warn(string(o.Verb), "title", o.Title, "mail", name, "from", m.From, "because", o.Reason)
	case p.outcomes[o.Verb] <= chatter:
		log.Info(string(o.Verb), "title", o.Title, "start", p.startOf(o), "mail", name)
	}
}

// startOf gives an outcome's start in the user's zone, as the list of events does. A whole day has no zone.
func (p *pass) startOf(o calendar.Outcome) string {
	if !o.Start.HasTime {
		return o.Start.String()
	}
	return o.Start.In(o.Zone).In(p.Zone).Format("2006-01-02T15:04Z07:00")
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
