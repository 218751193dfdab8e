package gate

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"sync"
	"time"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/core/approval"
	"github.com/argfence/argfence/internal/store"
	"github.com/argfence/argfence/internal/wire"
)

// The log keeps no conversations, so it cannot tell what another policy would have done. An observing
// gate can keep a sample of them for that. A request only notes its conversation; masking and writing come later.

const (
	sampleInterval = 250 * time.Millisecond
	maxUnwritten   = 64 // conversations; more than that in one interval are left out of the sample
)

// unwritten holds the latest state of each conversation that has changed since the last write.
type unwritten struct {
	writing sync.Mutex // held during each write, so that an earlier state never replaces a later one
	mu      sync.Mutex
	samples []pendingSample
}

type pendingSample struct {
	store.Sample
	transcript func() (core.Transcript, bool)
}

// sample notes the conversation, with the calls of the reply's first choice.
func (s *Scene) sample(calls []wire.Call) {
	if s.Conversation.Size() > store.MaxSampleBytes {
		return
	}
	var made []core.Message
	for _, call := range calls {
		if call.Choice == calls[0].Choice {
			made = append(made, core.Called(call.Call))
		}
	}
	detached := s.Conversation.Detach()
	detached.Add(made...)
	next := pendingSample{store.Sample{ID: s.ids[0], App: s.gate.App}, detached.Transcript}
	if s.messages != nil {
		// The first call gives a conversation its id. The judge API may be asked about a call that has no id yet.
		ids := s.idsOf(slices.Concat(s.messages, made))
		next.ID, next.Replaces = ids[0], s.conversationID(ids[1])
	}
	u := s.gate.unwritten
	u.mu.Lock()
	defer u.mu.Unlock()
	u.samples = slices.DeleteFunc(u.samples, func(p pendingSample) bool { return p.ID == next.ID })
	if len(u.samples) < maxUnwritten {
		u.samples = append(u.samples, next)
	}
}

// KeepSamples writes the sampled conversations to the store until ctx ends.
func (g *Gate) KeepSamples(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(sampleInterval):
			g.WriteSamples()
		}
	}
}

// WriteSamples writes the conversations that have changed. A failure costs only the sample, so it is logged.
func (g *Gate) WriteSamples() {
	u := g.unwritten
	u.writing.Lock()
	defer u.writing.Unlock()
	u.mu.Lock()
	pending := u.samples
	u.samples = nil
	u.mu.Unlock()
	if pending == nil {
		return
	}
	if err := cmp.Or(g.keepEach(pending), g.Store.TrimSamples()); err != nil {
		g.Log.Warn("cannot keep the sample of conversations", "error", err)
	}
}

func (g *Gate) keepEach(pending []pendingSample) error {
	for _, p := range pending {
		transcript, masked := p.transcript()
		if !masked {
			continue
		}
		for i := range transcript.Steps {
			hideCodes(&transcript.Steps[i])
		}
		text, err := json.Marshal(transcript)
		if err != nil {
			return err
		}
		p.Text = string(text)
		if err := g.Store.KeepSample(p.Sample); err != nil {
			return err
		}
	}
	return nil
}

// hideCodes removes a step's approval codes. That moves the offsets, so all of a relayed message then counts as relayed.
func hideCodes(step *core.Step) {
	hidden := approval.Hide(step.Text)
	if hidden != step.Text && step.Relay[1] > 0 {
		step.Relay = [2]int{0, len(hidden)}
	}
	step.Text = hidden
}
