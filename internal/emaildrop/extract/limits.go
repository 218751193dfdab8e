package extract

import (
	"fmt"

	"github.com/argfence/argfence/internal/emaildrop/event"
	"github.com/argfence/argfence/internal/emaildrop/mail"
)

// Limits on one mail, far above what people send.
const (
	maxEvents    = 20_000
	maxFollowUps = 100     // moves and cancellations in words, each of which searches its thread
	maxModelText = 1 << 20 // bytes, which take some 500 requests
	maxProposals = 1000    // in one answer
)

// limited returns r without the events that are past a limit, and says so.
func (r Result) limited() Result {
	kept, followUps := r.Events[:0], 0
	for _, e := range r.Events {
		if e.Action != event.Add && e.UID == "" {
			followUps++
			if followUps > maxFollowUps {
				continue
			}
		}
		kept = append(kept, e)
	}
	if followUps > maxFollowUps {
		r.Dropped = append(r.Dropped, fmt.Sprintf("the moves and cancellations after the first %d; make them by hand", maxFollowUps))
	}
	if len(kept) > maxEvents {
		r.Dropped = append(r.Dropped, fmt.Sprintf("the events after the first %d; split the mail", maxEvents))
	}
	r.Events = kept[:min(len(kept), maxEvents)]
	return r
}

// fitsModel fails for a mail that would keep a model busy for hours.
func fitsModel(m *mail.Mail) error {
	size := 0
	for _, part := range m.Parts {
		size += max(len(part.Text), pieceSize)
	}
	if size > maxModelText {
		return fmt.Errorf("%w: its text is over the limit of %d MiB for a model; read it with EXTRACT_MODE=regex", mail.ErrTooComplex, maxModelText>>20)
	}
	return nil
}
