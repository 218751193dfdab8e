package drop

import (
	"context"
	"slices"
	"time"
)

const (
	tick       = 500 * time.Millisecond
	firstRetry = 2 * time.Second
	lastRetry  = 10 * time.Minute
)

// Watch handles mail as it arrives, until ctx ends or the folder cannot be written.
func (f Folder) Watch(ctx context.Context) error {
	return f.locked(func(r *run) error {
		r.Log.Info("watching", "inbox", r.path(inbox))
		var fetching, reading, uploading backoff
		var since map[file]time.Time
		var tried map[file]bool
		for ctx.Err() == nil {
			if fetching.due() {
				r.retry(ctx, &fetching, r.fetch(ctx), r.Poll)
			}
			files, err := r.list()
			if err != nil {
				return err
			}
			files, since = settled(files, since, r.Settle)
			if reading.due() || slices.ContainsFunc(files, func(f file) bool { return !tried[f] }) {
				waiting, err := r.read(ctx, files)
				if err != nil {
					return err
				}
				r.retry(ctx, &reading, waiting, time.Minute)
				tried = map[file]bool{}
				for _, f := range files {
					tried[f] = waiting != nil
				}
			}
			if uploading.due() {
				r.retry(ctx, &uploading, r.exchange(ctx), 0)
			}
			if err := r.publish(); err != nil { // The user may have changed something.
				return err
			}
			select {
			case <-ctx.Done():
			case <-time.After(tick):
			}
		}
		return nil
	})
}

// settled returns the files that have stayed unchanged for long enough, and the time since which each
// file has been unchanged. It cannot use modification times, because a file that is still being copied
// may keep an old one.
func settled(files []file, before map[file]time.Time, settle time.Duration) (ready []file, since map[file]time.Time) {
	since = map[file]time.Time{}
	for _, f := range files {
		since[f] = before[f]
		if since[f].IsZero() {
			since[f] = time.Now()
		}
		if time.Since(since[f]) >= settle {
			ready = append(ready, f)
		}
	}
	return ready, since
}

// A backoff says when a job runs next.
type backoff struct {
	next  time.Time
	pause time.Duration
}

func (b *backoff) due() bool { return !time.Now().Before(b.next) }

// retry schedules a job's next run: after its usual interval if it worked, and after a growing pause
// while it keeps failing.
func (r *run) retry(ctx context.Context, b *backoff, err error, usual time.Duration) {
	if err == nil || ctx.Err() != nil {
		*b = backoff{next: time.Now().Add(usual)}
		return
	}
	b.pause = min(max(2*b.pause, firstRetry), lastRetry)
	b.next = time.Now().Add(b.pause)
	r.Log.Warn("will try again", "in", b.pause, "because", err)
}
