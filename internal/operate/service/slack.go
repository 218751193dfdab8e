package service

import (
	"context"
	"net/http"
	"os"
	"sync/atomic"

	"github.com/argfence/argfence/internal/operate/apps"
	"github.com/argfence/argfence/internal/operate/slack"
	"github.com/argfence/argfence/internal/store"
)

// slackSide is the service's one bot, which serves every application.
type slackSide struct {
	bot      *slack.Bot // nil if Slack is not set up
	channels atomic.Pointer[map[string]slack.Channel]
}

// channelFor returns an application's channel, or else that of the flags, and reports whether there is one.
func (s *Service) channelFor(own apps.Slack) (slack.Channel, bool) {
	if own.Channel == "" {
		own = s.options.Slack
	}
	return slack.Channel{ID: own.Channel, Users: own.Users}, own.Channel != "" || len(own.Users) > 0
}

// slackAsker returns what holds an application's calls for its approvers in Slack, or nil if it has none.
func (s *Service) slackAsker(own apps.Slack) (Asker, error) {
	channel, ok := s.channelFor(own)
	if !ok {
		return nil, nil
	}
	if err := channel.Check(); err != nil {
		return nil, err
	}
	if _, err := slack.ReadCredentials(os.Getenv); err != nil {
		return nil, err
	}
	return func(ctx context.Context, call store.Waiting) { s.slack.bot.Ask(ctx, call) }, nil
}

// startSlack starts the bot if there is a channel, or a file of applications that may come to name one.
func (s *Service) startSlack() {
	credentials, err := slack.ReadCredentials(os.Getenv)
	if err != nil || s.options.Slack.Channel == "" && s.options.Apps == "" {
		return // slackAsker reports the error if a channel needs them.
	}
	s.setChannels(nil)
	s.slack.bot = slack.New(slack.Config{Credentials: credentials, Store: s.Gate.Store, Log: s.Gate.Log,
		Channels: func() map[string]slack.Channel { return *s.slack.channels.Load() }})
	s.jobs.Go(func() { s.slack.bot.Run(s.stopping) })
}

// setChannels tells the bot of the applications in force.
func (s *Service) setChannels(specs []apps.App) {
	channels := map[string]slack.Channel{}
	for _, spec := range append([]apps.App{{}}, specs...) { // The first is the server itself.
		if channel, ok := s.channelFor(spec.Approvers.Slack); ok {
			channels[spec.Name] = channel
		}
	}
	s.slack.channels.Store(&channels)
}

// withSlack hands Slack's clicks to the bot before any token is checked, since they are signed.
func (s *Service) withSlack(next http.Handler) http.Handler {
	if s.slack.bot == nil {
		return next
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == slack.Route {
			s.slack.bot.ServeHTTP(w, r)
		} else {
			next.ServeHTTP(w, r)
		}
	})
}
