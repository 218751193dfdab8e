package slack

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"time"

	"github.com/argfence/argfence/internal/control"
	"github.com/argfence/argfence/internal/plumbing/inert"
	"github.com/argfence/argfence/internal/store"
)

// Route is the path at which Slack delivers clicks.
const Route = "/slack/actions"

const (
	longestClick = 256 << 10 // A click carries its whole message, escaped twice.
	mostClicks   = 64        // at once
	tolerance    = 5 * time.Minute
	answerWithin = 2 * time.Second // Slack waits for three.
	byPrefix     = "slack:"
)

// A click is a press of one of the bot's buttons.
type click struct {
	team, channel, user, name, action string
	subject
}

// ServeHTTP takes a click. Slack's signature is its only login.
func (b *Bot) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(timeout)) // Without it, the server's own limit holds.
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, longestClick))
	if err != nil {
		http.Error(w, fmt.Sprintf("The request is incomplete, or over the limit of %d KiB.", longestClick>>10), http.StatusRequestEntityTooLarge)
		return
	}
	if !isSigned(b.Credentials.secret, r.Header, body, time.Now()) && !b.Off.Has(control.SlackSignature) {
		http.Error(w, "The request needs Slack's signature, made within five minutes of this server's time.", http.StatusUnauthorized)
		return
	}
	c, ok := parseClick(body)
	if !ok {
		http.Error(w, "This is no click on a button of argfence.", http.StatusBadRequest)
		return
	}
	select {
	case b.clicks <- struct{}{}:
	default:
		http.Error(w, fmt.Sprintf("argfence is stopping, or is handling %d clicks already. Try again.", mostClicks), http.StatusServiceUnavailable)
		return
	}
	decided := make(chan struct{})
	go func() {
		defer func() { <-b.clicks }()
		ctx, cancel := context.WithTimeout(context.WithoutCancel(r.Context()), timeout)
		defer cancel()
		objection := b.decide(ctx, c)
		close(decided)
		if objection != "" {
			b.tell(ctx, c, objection)
		}
	}()
	select {
	case <-decided:
	case <-time.After(answerWithin):
	}
}

// Close waits for the clicks that are being handled, and refuses any more.
func (b *Bot) Close() {
	b.closing.Do(func() {
		for range mostClicks {
			b.clicks <- struct{}{}
		}
	})
}

// isSigned checks version 0 of Slack's request signatures.
func isSigned(secret string, header http.Header, body []byte, now time.Time) bool {
	stamp := header.Get("X-Slack-Request-Timestamp")
	seconds, err := strconv.ParseInt(stamp, 10, 64)
	if err != nil || now.Sub(time.Unix(seconds, 0)).Abs() > tolerance {
		return false
	}
	mac := hmac.New(sha256.New, []byte(secret))
	fmt.Fprintf(mac, "v0:%s:%s", stamp, body)
	return hmac.Equal([]byte(header.Get("X-Slack-Signature")), fmt.Appendf(nil, "v0=%x", mac.Sum(nil)))
}

func parseClick(body []byte) (click, bool) {
	var payload struct {
		Type          string
		Team, Channel struct{ ID string }
		User          struct{ ID, Username string }
		Actions       []struct {
			ID    string `json:"action_id"`
			Value string
		}
	}
	form, err := url.ParseQuery(string(body))
	if err == nil {
		err = json.Unmarshal([]byte(form.Get("payload")), &payload)
	}
	if err != nil || payload.Type != "block_actions" || len(payload.Actions) != 1 || !userID().MatchString(payload.User.ID) {
		return click{}, false
	}
	action := payload.Actions[0]
	about, ok := parseSubject(action.Value)
	c := click{payload.Team.ID, payload.Channel.ID, payload.User.ID, payload.User.Username, action.ID, about}
	return c, ok && (action.ID == approve || action.ID == deny)
}

var (
	errNotListed = errors.New("you may not decide this application's calls")
	errElsewhere = errors.New("this is not the workspace and channel in which the call is decided")
	errTooLong   = errors.New("a call that Slack cannot show whole is approved in the console")
)

// decide applies a click, and returns what to tell the clicker if it changed nothing.
func (b *Bot) decide(ctx context.Context, c click) (objection string) {
	err := b.apply(ctx, c)
	log := b.Log.With("record", c.call.Seq, "action", c.action, "user", c.user, "name", inert.Line(c.name, 80))
	if err == nil {
		log.Info("decided in Slack")
		return ""
	}
	log.Warn("a click in Slack decided nothing", "error", err)
	for _, known := range []error{errNotListed, errElsewhere, errTooLong, store.ErrPaused, store.ErrOwnCall} {
		if errors.Is(err, known) {
			return fmt.Sprintf("Nothing changed: %v.", known)
		}
	}
	if errors.Is(err, store.ErrNotFound) || errors.Is(err, store.ErrSettled) || errors.Is(err, store.ErrNotShown) {
		return "Nothing changed: the call is already decided, or has expired."
	}
	return "argfence could not record your decision. Try again; its log has the cause."
}

func (b *Bot) apply(ctx context.Context, c click) error {
	team, err := b.api.workspace(ctx)
	if err != nil {
		return err
	}
	channel, ok := b.Channels()[c.app]
	if !ok || c.team != team || c.channel != channel.ID {
		return errElsewhere
	}
	if !slices.Contains(channel.Users, c.user) && !b.Off.Has(control.SlackApprovers) {
		return errNotListed
	}
	call, err := b.Store.Call(ctx, c.call)
	if err != nil {
		return err
	}
	if call.App != c.app {
		return errNotListed
	}
	// Only a pending call has a whole copy, so a late Deny does not undo an approval that the channel was told of.
	whole, err := b.Store.Whole(ctx, c.call)
	if err != nil {
		return err
	}
	if c.action == deny {
		return b.Store.Deny(c.call, byPrefix+c.user)
	}
	if _, fits := wholeBody(call, whole); !fits {
		return errTooLong
	}
	return b.Store.Approve(c.call, store.Once, byPrefix+c.user, c.name)
}

// tell shows a text to the clicker alone. It does not use the click's
// response_url, so that no request can make argfence post to another address.
func (b *Bot) tell(ctx context.Context, c click, text string) {
	err := errLimited
	for errors.Is(err, errLimited) && sleep(ctx, b.api.delay(postEphemeral)) {
		_, err = b.api.call(ctx, postEphemeral, object{"channel": c.channel, "user": c.user, "text": text})
	}
	if err != nil {
		b.Log.Warn("cannot answer a click in Slack", "user", c.user, "error", err)
	}
}
