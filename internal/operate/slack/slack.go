// Package slack puts refused calls before approvers in a Slack channel.
//
// The store is its only queue, so a flood of refusals or a dead Slack costs no memory, and any
// replica can post a call, take its click or close its message. It trusts Slack and whoever has the
// signing secret, and no text of a call.
package slack

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/argfence/argfence/internal/control"
	"github.com/argfence/argfence/internal/plumbing/lazy"
	"github.com/argfence/argfence/internal/plumbing/loopback"
	"github.com/argfence/argfence/internal/store"
)

// The environment variables that configure the Slack app.
const (
	TokenVariable  = "ARGFENCE_SLACK_TOKEN"
	SecretVariable = "ARGFENCE_SLACK_SIGNING_SECRET"
	APIVariable    = "ARGFENCE_SLACK_API"
)

// A Channel is where an application's calls are posted, and who may decide them there.
type Channel struct {
	ID    string
	Users []string
}

var (
	channelID = lazy.Regexp(`^[CG][A-Z0-9]{2,30}$`)
	userID    = lazy.Regexp(`^[UW][A-Z0-9]{2,30}$`)
)

// Check refuses names in place of ids, since a click carries ids, and anyone can take a name.
func (c Channel) Check() error {
	if !channelID().MatchString(c.ID) {
		return fmt.Errorf("the Slack channel must be an id such as C0123456789, not %.40q", c.ID)
	}
	if len(c.Users) == 0 {
		return errors.New("the Slack channel needs a list of approvers, by member ids such as U0123456789")
	}
	for _, user := range c.Users {
		if !userID().MatchString(user) {
			return fmt.Errorf("a Slack approver must be a member id such as U0123456789, not %.40q", user)
		}
	}
	return nil
}

// Credentials are those of one Slack app in one workspace.
type Credentials struct{ api, token, secret string }

// ReadCredentials reads the app's credentials from an environment.
func ReadCredentials(getenv func(string) string) (Credentials, error) {
	c := Credentials{cmp.Or(getenv(APIVariable), "https://slack.com/api"), strings.TrimSpace(getenv(TokenVariable)), strings.TrimSpace(getenv(SecretVariable))}
	const shortestSecret = 16
	if c.token == "" || len(c.secret) < shortestSecret {
		return c, fmt.Errorf("approvals in Slack need the app's bot token in $%s and its whole signing secret, of %d or more characters, in $%s", TokenVariable, shortestSecret, SecretVariable)
	}
	u, err := url.Parse(c.api)
	if err != nil || u.Host == "" || u.Scheme != "https" && (u.Scheme != "http" || !loopback.Is(u.Hostname())) {
		return c, fmt.Errorf("$%s must be an https URL, or an http URL on loopback", APIVariable)
	}
	return c, nil
}

// Config configures a bot.
type Config struct {
	Credentials Credentials
	Store       *store.Store
	Log         *slog.Logger
	Off         control.Off
	// Channels returns the current channel of each application that has one.
	Channels func() map[string]Channel
}

// A Bot posts calls while [Bot.Run] runs, and takes clicks as an HTTP handler.
type Bot struct {
	Config
	api     *client
	clicks  chan struct{} // has an entry for each click that is being handled
	closing sync.Once

	mu       sync.Mutex
	setbacks map[string]setback // by channel
}

// New returns a bot. It makes no request.
func New(c Config) *Bot {
	c.Log = cmp.Or(c.Log, slog.New(slog.DiscardHandler))
	return &Bot{Config: c, api: newClient(c.Credentials), clicks: make(chan struct{}, mostClicks), setbacks: map[string]setback{}}
}

// Ask keeps a call held until ctx ends, provided that its message is soon in the channel.
// No agent should wait for approvers who were not asked. It is a gate's Config.Ask.
func (b *Bot) Ask(ctx context.Context, call store.Waiting) {
	channel, ok := b.Channels()[call.App]
	if !ok {
		return
	}
	const patience, step = 5 * time.Second, 250 * time.Millisecond
	for range patience / step {
		posted, err := b.Store.IsPosted(ctx, call.Seq)
		if posted {
			<-ctx.Done()
			return
		}
		if err != nil || b.isResting(channel.ID, patience) || !sleep(ctx, step) {
			return
		}
	}
}

// sleep waits, and reports whether ctx lasted.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}
