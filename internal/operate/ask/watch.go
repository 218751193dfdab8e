package ask

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/argfence/argfence/internal/store"
)

const (
	poll      = 200 * time.Millisecond
	mostCalls = 1000 // of the queue, at one look
)

// Watch attends the queue of some applications, or of all if none is named, until ctx or the input ends.
// It asks about each call that is held, and then about each that was refused since it began.
func (t *Terminal) Watch(ctx context.Context, apps ...string) error {
	head, err := t.Store.Head(ctx)
	if err != nil {
		return err
	}
	w := &watcher{Terminal: t, apps: apps, start: head.Seq, asked: map[string]int64{}}
	w.look(ctx)
	if w.failure != nil {
		return w.failure
	}
	fmt.Fprintln(t.out, "Attending the queue: calls that need approval now wait for you. Ctrl-C leaves.")
	for !t.ended && ctx.Err() == nil {
		if next, ok := first(w.look(ctx)); ok {
			w.ask(ctx, next)
		} else {
			time.Sleep(poll)
		}
	}
	return nil
}

type watcher struct {
	*Terminal
	start    int64
	apps     []string
	asked    map[string]int64 // by hash, the latest of the identical calls that the question was about
	attended time.Time
	failure  error // of the last look
}

// look renews the attendance, and returns the calls to ask about, the oldest first.
func (w *watcher) look(ctx context.Context) []store.Waiting {
	queue, _, err := w.Store.Queue(ctx, store.QueueFilter{Apps: w.apps, Limit: mostCalls})
	if err == nil && time.Since(w.attended) > store.AttendanceTerm/4 {
		w.attended, err = time.Now(), w.Store.Attend(w.apps...)
	}
	if err != nil && w.failure == nil && ctx.Err() == nil {
		fmt.Fprintf(w.out, "\nThe store does not answer: %v\n", err)
	}
	w.failure = err
	slices.Reverse(queue)
	return slices.DeleteFunc(queue, func(c store.Waiting) bool { return w.asked[c.Hash] >= c.Latest || !c.Held && c.Latest <= w.start })
}

// first returns the call that is most urgent.
func first(queue []store.Waiting) (store.Waiting, bool) {
	if len(queue) == 0 {
		return store.Waiting{}, false
	}
	return queue[max(0, slices.IndexFunc(queue, func(c store.Waiting) bool { return c.Held }))], true
}

// ask asks about a call until it is answered, here or elsewhere, or another is more urgent.
func (w *watcher) ask(ctx context.Context, call store.Waiting) {
	var err error
	call.Whole, err = w.Store.Whole(ctx, call.Shown())
	if err != nil {
		time.Sleep(poll) // the next look finds the call gone, or reports the store
		return
	}
	question, end := context.WithCancel(ctx)
	defer end()
	done := make(chan struct{})
	go func() {
		defer close(done)
		w.Ask(question, call)
	}()
	for {
		select {
		case <-done:
			if !w.abandoned {
				w.asked[call.Hash] = call.Latest
			}
			return
		case <-time.After(poll):
			if next, _ := first(w.look(ctx)); w.failure == nil && next.Hash != call.Hash {
				end()
			}
		}
	}
}
