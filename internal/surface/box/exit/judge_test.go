package exit

import (
	"context"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/argfence/argfence/internal/gate"
	"github.com/argfence/argfence/internal/store"
)

func TestRefusalsInARowEndTheQuestionsThatAlreadyWait(t *testing.T) {
	const requests, refusals = 8, 3
	var asked sync.WaitGroup
	var answers, expired atomic.Int32
	asked.Add(requests)
	g, err := gate.Scratch(gate.Config{Wait: 30 * time.Second})
	if err != nil {
		t.Fatal(err)
	}
	defer g.Store.Close()
	g.Ask = func(ctx context.Context, call store.Waiting) {
		asked.Done()
		asked.Wait()
		if answers.Add(1) <= refusals {
			_ = g.Store.Deny(call.Shown(), "ann") // If it fails, the other questions expire.
			return
		}
		<-ctx.Done()
	}
	judge := NewJudge(g, "/project", "run")
	var sent sync.WaitGroup
	for i := range requests {
		sent.Go(func() {
			until := time.Now().Add(g.Wait / 2)
			result := judge.Rule(t.Context(), Case{Tool: "box_send", Args: sendCall{Method: "POST", URL: "https://example.test/", Body: string(rune('a' + i))}})
			if result.Refusal == "" || time.Now().After(until) {
				expired.Add(1)
			}
		})
	}
	sent.Wait()
	if expired.Load() > 0 {
		t.Errorf("%d questions stayed before the person", expired.Load())
	}
}
