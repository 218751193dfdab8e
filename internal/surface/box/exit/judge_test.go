package exit

import (
	"context"
	"errors"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/argfence/argfence/internal/gate"
	"github.com/argfence/argfence/internal/store"
)

func TestRefusalsInARowEndTheQuestionsThatAlreadyWait(t *testing.T) {
	const requests = 8
	g, err := gate.Scratch(gate.Config{})
	if err != nil {
		t.Fatal(err)
	}
	defer g.Store.Close()
	var asked sync.WaitGroup
	var answers atomic.Int32
	asked.Add(requests)
	ended := make(chan error, requests)
	g.Ask = func(ctx context.Context, call store.Waiting) {
		asked.Done()
		asked.Wait()
		if answers.Add(1) <= gate.MostDenials {
			_ = g.Store.Deny(call.Shown(), "ann") // If it fails, the other questions expire.
			return
		}
		<-ctx.Done()
		ended <- ctx.Err()
	}
	judge := NewJudge(g, "/project", "run")
	send := func(body string) Result {
		return judge.Rule(t.Context(), Case{Tool: "box_send", Args: sendCall{Method: "POST", URL: "https://example.test/", Body: body}})
	}
	var sent sync.WaitGroup
	for i := range requests {
		sent.Go(func() {
			if send(strconv.Itoa(i)).Refusal == "" {
				t.Error("a request left")
			}
		})
	}
	sent.Wait()
	for range requests - gate.MostDenials {
		if errors.Is(<-ended, context.DeadlineExceeded) {
			t.Error("a question stayed until it expired")
		}
	}

	g.Ask = func(ctx context.Context, call store.Waiting) {
		if ctx.Err() == nil {
			_ = g.Store.Approve(call.Shown(), store.Once, "ann") // If it fails, the request is refused.
		}
	}
	if send("before").Approved {
		t.Error("the person was asked again before their next message")
	}
	judge.Hear("Go on.")
	if !send("after").Approved {
		t.Error("the person was not asked after their next message")
	}
}
