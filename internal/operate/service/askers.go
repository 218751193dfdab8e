package service

import (
	"cmp"
	"context"
	"log/slog"
	"os"
	"slices"
	"sync"

	"github.com/argfence/argfence/internal/operate/apps"
	"github.com/argfence/argfence/internal/operate/webhook"
	"github.com/argfence/argfence/internal/store"
)

// An Asker is a [gate.Config.Ask].
type Asker = func(context.Context, store.Waiting)

// askerFor returns what puts a held call before all of an application's approvers at once, or nil
// if it has none. What own omits comes from the flags.
func (s *Service) askerFor(own apps.Approvers, log *slog.Logger) (Asker, error) {
	askers := slices.Clone(s.askers)
	if address := cmp.Or(own.Webhook, s.options.Webhook); address != "" {
		hook, err := webhook.New(address, os.Getenv(webhook.SecretVariable))
		if err != nil {
			return nil, err
		}
		askers = append(askers, func(ctx context.Context, call store.Waiting) { hook.Ask(ctx, s.Gate.Store, log, call) })
	}
	inSlack, err := s.slackAsker(own.Slack)
	if inSlack != nil {
		askers = append(askers, inSlack)
	}
	return together(askers), err
}

func together(askers []Asker) Asker {
	if len(askers) == 0 {
		return nil
	}
	return func(ctx context.Context, call store.Waiting) {
		var asking sync.WaitGroup
		for _, ask := range askers {
			asking.Go(func() { ask(ctx, call) })
		}
		asking.Wait()
	}
}
