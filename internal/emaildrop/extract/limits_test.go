package extract

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/argfence/argfence/internal/emaildrop/event"
	"github.com/argfence/argfence/internal/emaildrop/mail"
	"github.com/argfence/argfence/internal/plumbing/agent"
)

func TestLimits(t *testing.T) {
	for want, e := range map[int]event.Event{maxEvents: {Action: event.Add}, maxFollowUps: {Action: event.Cancel}} {
		r, err := Extractor{}.Extract(t.Context(), &mail.Mail{Events: slices.Repeat([]event.Event{e}, want+1)}, time.Now())
		if err != nil || len(r.Events) != want || len(r.Dropped) != 1 {
			t.Errorf("kept %d events, not %d: %q, %v", len(r.Events), want, r.Dropped, err)
		}
	}
	long := &mail.Mail{Parts: []mail.Part{{Text: strings.Repeat("a", maxModelText+1)}}}
	if _, err := (Extractor{Model: new(agent.Client)}).Extract(t.Context(), long, time.Now()); !errors.Is(err, mail.ErrTooComplex) {
		t.Errorf("a long mail: got %v", err)
	}
	if _, ok := readAnswer("[" + strings.Repeat(`{"title":"a"},`, maxProposals) + "{}]"); ok {
		t.Error("an endless answer was read")
	}
}
