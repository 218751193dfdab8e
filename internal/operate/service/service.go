// Package service starts what every command that judges live calls needs: a
// gate with its store, its approvers and its background jobs.
package service

import (
	"context"
	"io"
	"os"
	"sync"
	"time"

	"github.com/argfence/argfence/internal/gate"
	"github.com/argfence/argfence/internal/operate/metrics"
	"github.com/argfence/argfence/internal/operate/webhook"
	"github.com/argfence/argfence/internal/plumbing/cli"
	"github.com/argfence/argfence/internal/store"
)

const sampleNotice = "--observe keeps whole conversations in the store for 7 days, with secrets masked, so that argfence init can draft a policy. " +
	"argfence forget removes them, and --no-sample keeps none."

// An Asker is a [gate.Config.Ask].
type Asker = func(context.Context, store.Waiting)

// A Service is a running gate.
type Service struct {
	Gate    *gate.Gate
	Metrics *metrics.Metrics

	askers   []Asker
	stopping context.Context
	stop     context.CancelFunc
	jobs     sync.WaitGroup
}

// Start opens the store and starts the background jobs. The log goes to stderr,
// and held calls go to the askers and the webhook, all at once. When ctx ends,
// held calls are refused; the gate works on until [Service.Close].
func (o Options) Start(ctx context.Context, stderr io.Writer, askers ...Asker) (*Service, error) {
	if err := o.check(); err != nil {
		return nil, err
	}
	s := &Service{Metrics: metrics.New(), askers: askers}
	config := gate.Config{Observe: o.Observe, Wait: o.Wait, Log: o.logger(stderr), Judged: s.Metrics.Judged}
	config.Samples = o.Observe && !o.NoSample
	location, err := Locate(o.Store)
	if err != nil {
		return nil, err
	}
	config.Policy, err = cli.LoadPolicy(o.Policy)
	if err != nil {
		return nil, err
	}
	if o.Webhook != "" {
		hook, err := webhook.New(o.Webhook, os.Getenv(webhook.SecretVariable))
		if err != nil {
			return nil, err
		}
		s.askers = append(s.askers, func(ctx context.Context, call store.Waiting) { hook.Ask(ctx, s.Gate.Store, s.Gate.Log, call) })
	}
	config.Store, err = store.Open(location)
	if err != nil {
		return nil, err
	}
	if len(s.askers) > 0 {
		config.Ask = s.ask
	}
	s.stopping, s.stop = context.WithCancel(ctx)
	config.Stopping = s.stopping.Done()
	s.Gate = gate.New(config)
	s.watchPolicy(o.Policy)
	s.jobs.Go(func() { s.prune(o.Retention) })
	if config.Samples {
		s.Gate.Log.Warn(sampleNotice)
		s.jobs.Go(func() { s.Gate.KeepSamples(s.stopping) })
	}
	if o.Console != "" {
		if err := s.startConsole(o.Console, stderr); err != nil {
			s.Close()
			return nil, err
		}
	}
	return s, nil
}

// Close ends the background jobs and closes the store.
func (s *Service) Close() error {
	s.stop()
	s.jobs.Wait()
	s.Gate.WriteSamples()
	return s.Gate.Store.Close()
}

// ask puts a held call before every approver.
func (s *Service) ask(ctx context.Context, call store.Waiting) {
	var asking sync.WaitGroup
	for _, ask := range s.askers {
		asking.Go(func() { ask(ctx, call) })
	}
	asking.Wait()
}

func (s *Service) prune(keep store.Retention) {
	for {
		if err := s.Gate.Store.Prune(s.stopping, keep); err != nil && s.stopping.Err() == nil {
			s.Gate.Log.Warn("cannot remove old records", "error", err)
		}
		select {
		case <-s.stopping.Done():
			return
		case <-time.After(time.Minute):
		}
	}
}

func (s *Service) startConsole(address string, stderr io.Writer) error {
	serve, err := Console(address, nil, s.Gate.Store, stderr)
	if err != nil {
		return err
	}
	s.jobs.Go(func() {
		if err := serve(s.stopping); err != nil {
			s.Gate.Log.Error("the console stopped", "error", err)
		}
	})
	return nil
}
