package slack

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"github.com/argfence/argfence/internal/store"
)

// pace is the pause between rounds, since Slack takes about one message a second in a channel.
const pace = time.Second

// Run posts and closes messages until ctx ends.
func (b *Bot) Run(ctx context.Context) {
	for {
		b.Round(ctx)
		if !sleep(ctx, pace) {
			return
		}
	}
}

// Round closes at most one message, and posts at most one in each channel.
func (b *Bot) Round(ctx context.Context) {
	channels := b.Channels()
	if len(channels) == 0 {
		return
	}
	if b.api.delay(update) == 0 {
		b.warn(ctx, "cannot update a message in Slack", b.closeNext(ctx))
	}
	waiting, err := b.Store.WaitingApps(ctx) // One query spares one for each idle application.
	b.warn(ctx, "cannot post to Slack", err)
	served := map[string]bool{}
	for app, channel := range channels { // A map's random order keeps one application's flood from starving another.
		if !slices.Contains(waiting, app) || served[channel.ID] || b.isResting(channel.ID, 0) {
			continue
		}
		tried, err := b.postNext(ctx, app, channel.ID)
		served[channel.ID] = tried
		if tried {
			b.noteResult(channel.ID, err)
		}
		b.warn(ctx, "cannot post to Slack", err, "channel", channel.ID)
	}
}

func (b *Bot) warn(ctx context.Context, what string, err error, more ...any) {
	if err != nil && ctx.Err() == nil {
		b.Log.Warn(what, append(more, "error", err)...)
	}
}

// A setback is a run of failures in one channel, after each of which it rests twice as long.
type setback struct {
	rest  time.Duration
	until time.Time
}

func (b *Bot) noteResult(channel string, err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if err == nil || errors.Is(err, errLimited) {
		delete(b.setbacks, channel)
		return
	}
	rest := min(max(2*b.setbacks[channel].rest, pace), time.Minute)
	b.setbacks[channel] = setback{rest, time.Now().Add(rest)}
}

// isResting reports whether nothing will be posted in a channel within some time.
func (b *Bot) isResting(channel string, within time.Duration) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return time.Until(b.setbacks[channel].until) > within || b.api.delay(postMessage) > within
}

// postNext posts one call of an application, and reports whether there was one.
func (b *Bot) postNext(ctx context.Context, app, channel string) (bool, error) {
	post, err := b.Store.NextToPost(ctx, app)
	if post == nil {
		return false, err
	}
	post.Channel = channel
	err = b.send(ctx, post)
	if errors.Is(err, store.ErrNotFound) { // It was decided just now.
		return true, b.Store.DropPost(post)
	}
	if err != nil {
		return true, errors.Join(err, b.Store.DropPost(post))
	}
	return true, b.Store.SavePost(post)
}

// send posts a call, and fills in the post's message and body.
func (b *Bot) send(ctx context.Context, post *store.Post) error {
	call, err := b.Store.Call(ctx, post.Call)
	if err != nil {
		return err
	}
	whole, err := b.Store.Whole(ctx, post.Call)
	if err != nil {
		return err
	}
	try := func(body []object, isWhole bool) error {
		text, _ := json.Marshal(body) // It holds only strings and booleans.
		r, err := b.api.call(ctx, postMessage, message(post.Channel, call.Seq, append(body, buttons(call, isWhole))))
		post.Message, post.Body = r.Message, string(text)
		return err
	}
	body, fits := wholeBody(call, whole)
	if !fits {
		return try(shortBody(call), false)
	}
	err = try(body, true)
	// Slack has limits that it does not document, and one such call must not hold up the others.
	if _, refused := errors.AsType[refusal](err); refused && !isTransient(err) {
		return try(shortBody(call), false)
	}
	return err
}

// isTransient reports whether the same request may succeed later.
func isTransient(err error) bool {
	code, refused := errors.AsType[refusal](err)
	switch code {
	case "internal_error", "fatal_error", "service_unavailable", "request_timeout", "ratelimited", "rate_limited":
		return true
	}
	return err != nil && !refused
}

// closeNext replaces one message's buttons with what became of its call, wherever that was decided.
func (b *Bot) closeNext(ctx context.Context) error {
	post, err := b.Store.NextToClose(ctx)
	if post == nil {
		return err
	}
	call, err := b.Store.Call(ctx, post.Call)
	records := []store.Record{call}
	if err == nil {
		err = b.Store.WithFates(ctx, records)
	}
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return err
	}
	var body []object
	if err := json.Unmarshal([]byte(post.Body), &body); err != nil {
		return errors.Join(err, b.Store.DropPost(post))
	}
	arguments := message(post.Channel, post.Call.Seq, append(body, outcome(records[0].Fate)...))
	arguments["ts"] = post.Message
	_, err = b.api.call(ctx, update, arguments)
	switch {
	case errors.Is(err, errLimited):
		return errors.Join(err, b.Store.SavePost(post))
	case isTransient(err):
		return err // It is tried again when the claim has run out.
	}
	return errors.Join(err, b.Store.DropPost(post))
}
