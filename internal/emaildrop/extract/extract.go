// Package extract finds a mail's events, by rules or with a model.
//
// The model has no tools, and its answer is as untrusted as the mail that it read. So it only proposes
// events: reconcile.go has argfence judge each one, and keeps only what the mail itself says.
package extract

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/argfence/argfence/internal/control"
	"github.com/argfence/argfence/internal/emaildrop/event"
	"github.com/argfence/argfence/internal/emaildrop/mail"
	"github.com/argfence/argfence/internal/emaildrop/rules"
	"github.com/argfence/argfence/internal/plumbing/agent"
)

var (
	// ErrModel is wrapped when the model is down or talks nonsense. The mail is not at fault, and can be tried again.
	ErrModel = errors.New("no usable answer from the model")
	// ErrModelDown is an [ErrModel] that would happen with any other mail too.
	ErrModelDown = fmt.Errorf("%w server", ErrModel)
)

// An Extractor finds events. The zero value uses rules alone.
type Extractor struct {
	Model    *agent.Client // nil for rules only
	DayFirst bool          // 03/04 is 3 April, unless the mail shows otherwise
	Off      control.Off
}

// A Result is what one mail holds.
type Result struct {
	Events  []event.Event
	Dropped []string // what could not be read, or was proposed and not kept, and why; safe to print
}

// Extract returns the events of m, its attached invitations included. now dates a mail that has no date.
func (x Extractor) Extract(ctx context.Context, m *mail.Mail, now time.Time) (_ Result, err error) {
	defer func() { // Otherwise one mail would end the program, and end it again at each start.
		if cause := recover(); cause != nil {
			err = fmt.Errorf("a fault in emaildrop stopped the search for events: %v", cause)
		}
	}()
	result, err := x.find(ctx, m, now)
	return result.limited(), err
}

func (x Extractor) find(ctx context.Context, m *mail.Mail, now time.Time) (Result, error) {
	if x.Off.Has(control.HiddenText) {
		m = m.Unstyled()
	}
	stated, excess := rules.Extract(m, rules.Options{Now: now, DayFirst: x.DayFirst})
	reason, doubtful := rules.Junk(m)
	for k := range stated {
		if e := &stated[k]; doubtful && e.Action == event.Add {
			e.Flags = append(slices.Clip(e.Flags), rules.MaybeAdvert)
		}
	}
	if reason != "" && !x.Off.Has(control.JunkMail) {
		if len(stated)+len(m.Events) == 0 {
			return Result{}, nil
		}
		return Result{Dropped: []string{"its events, since " + reason}}, nil
	}
	if x.Model == nil {
		return Result{Events: slices.Concat(m.Events, stated), Dropped: slices.Concat(m.Dropped, excess)}, nil
	}
	if err := fitsModel(m); err != nil {
		return Result{}, err
	}
	// A move or a cancellation changes what is already in the calendar, so the model has no say in it.
	result := Result{Events: slices.DeleteFunc(slices.Clone(stated), func(e event.Event) bool { return e.Action == event.Add })}
	result.Dropped = slices.Clone(m.Dropped)
	for _, part := range m.Parts {
		part.Date = cmp.Or(part.Date, m.Date, now)
		src := newSource(part, x.DayFirst, stated)
		proposals, err := propose(ctx, *x.Model, part, src.opts)
		if err != nil {
			return Result{}, err
		}
		reconcile(&result, src, proposals, x.Off)
	}
	result.Events = withAttached(m, result.Events)
	return result, nil
}

// withAttached returns m's attached events, and those of its text that do not merely repeat one.
func withAttached(m *mail.Mail, found []event.Event) []event.Event {
	return slices.Concat(m.Events, slices.DeleteFunc(found, func(e event.Event) bool {
		return slices.ContainsFunc(m.Events, func(a event.Event) bool {
			return (a.Start == e.Start || a.Start.Date() == e.Start) && rules.Repeats(e, a)
		})
	}))
}
