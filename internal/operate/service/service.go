// Package service starts what every command that judges live calls needs: a
// gate with its store, its approvers and its background jobs.
package service

import (
	"context"
	"io"
	"sync"
	"time"

	"github.com/argfence/argfence/internal/gate"
	"github.com/argfence/argfence/internal/operate/apps"
	"github.com/argfence/argfence/internal/operate/metrics"
	"github.com/argfence/argfence/internal/operate/tracing"
	"github.com/argfence/argfence/internal/plumbing/cli"
	"github.com/argfence/argfence/internal/store"
)

const sampleNotice = "--observe keeps whole conversations in the store for 7 days, with secrets masked, so that argfence init can draft a policy. " +
	"argfence forget removes them, and --no-sample keeps none."

// A Service is a running gate.
type Service struct {
	Gate    *gate.Gate
	Metrics *metrics.Metrics

	options  Options
	stderr   io.Writer
	apps     *appSet // nil without --apps
	askers   []Asker
	slack    slackSide
	tracer   *tracing.Tracer // nil unless the environment asks for one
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
	s := &Service{Metrics: metrics.New(), options: o, stderr: stderr, askers: askers}
	config := gate.Config{Observe: o.Observe, Wait: o.Wait, Log: o.logger(stderr), Judged: s.Metrics.Judged}
	config.Off = o.Off
	config.Samples = o.Observe && !o.NoSample
	location, err := Locate(o.Store)
	if err != nil {
		return nil, err
	}
	if o.Policy != "" || o.Apps == "" { // Applications name their own policies, so a note that there is none would be wrong.
		config.Policy, err = cli.LoadPolicy(o.Policy)
	}
	if err != nil {
		return nil, err
	}
	config.Ask, err = s.askerFor(apps.Approvers{}, config.Log)
	if err != nil {
		return nil, err
	}
	config.Store, err = store.Open(location)
	if err != nil {
		return nil, err
	}
	s.stopping, s.stop = context.WithCancel(ctx)
	config.Stopping = s.stopping.Done()
	s.tracer = tracing.Start(config.Log)
	if s.tracer != nil {
		config.Trace = s.tracer.Record
	}
	s.Gate = gate.New(config)
	s.startSlack()
	s.watchPolicy(o.Policy)
	s.jobs.Go(func() { s.prune(o.Retention) })
	s.jobs.Go(s.index)
	if config.Samples {
		s.Gate.Log.Warn(sampleNotice)
		s.jobs.Go(func() { s.Gate.KeepSamples(s.stopping) })
	}
	if o.Apps == "" { // Otherwise the console waits for LoadApps, since its login needs the applications' groups.
		if err := s.startConsole(); err != nil {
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
	if s.slack.bot != nil {
		s.slack.bot.Close()
	}
	if s.tracer != nil {
		s.tracer.Close()
	}
	s.Gate.WriteSamples()
	return s.Gate.Store.Close()
}

func (s *Service) prune(keep store.Retention) {
	for {
		if err := s.Gate.Store.Prune(s.stopping, keep); err != nil && s.stopping.Err() == nil {
			s.Gate.Log.Warn("cannot remove old records", "error", err)
		}
		if !s.sleep(time.Minute) {
			return
		}
	}
}

// sleep reports whether the time has passed before the service began to stop.
func (s *Service) sleep(d time.Duration) bool {
	select {
	case <-s.stopping.Done():
		return false
	case <-time.After(d):
		return true
	}
}

func (s *Service) startConsole() error {
	if s.options.Console == "" {
		return nil
	}
	serve, err := Console(s.options.Console, nil, s.options.Login, s.Gate.Store, s.stderr)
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
