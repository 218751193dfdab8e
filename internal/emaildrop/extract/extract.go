// Package extract finds a mail's events, by rules or with a model.
package extract

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/argfence/argfence/internal/agent"
	"github.com/argfence/argfence/internal/control"
	"github.com/argfence/argfence/internal/emaildrop/event"
	"github.com/argfence/argfence/internal/emaildrop/mail"
	"github.com/argfence/argfence/internal/emaildrop/rules"
)

// ErrModel is wrapped when the model is down or talks nonsense. The mail is not at fault, and can be tried again.
var ErrModel = errors.New("no usable answer from the model")

// ErrModelDown is the kind of ErrModel that any other mail would meet too.
var ErrModelDown = fmt.Errorf("%w server", ErrModel)

// An Extractor finds events. The zero value uses rules alone.
type Extractor struct {
	Model    *agent.Client // nil for rules only
	DayFirst bool          // 03/04 is 3 April, unless the mail shows otherwise
	Off      control.Off
}

// A Result is what one mail holds.
type Result struct {
	Events  []event.Event
	Dropped []string // what the model proposed and was not kept, and why; safe to print
}

// Extract returns the events of m, its attached invitations included. now dates a mail that has no date.
func (x Extractor) Extract(_ context.Context, m *mail.Mail, now time.Time) (Result, error) {
	return Result{Events: slices.Concat(m.Events, rules.Extract(m, rules.Options{Now: now, DayFirst: x.DayFirst}))}, nil
}
