package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/url"

	"github.com/spf13/cobra"

	"github.com/argfence/argfence/internal/operate/ask"
	"github.com/argfence/argfence/internal/operate/launch"
	"github.com/argfence/argfence/internal/operate/service"
	"github.com/argfence/argfence/internal/plumbing/cli"
	"github.com/argfence/argfence/internal/store"
	"github.com/argfence/argfence/internal/surface/judgeapi"
	"github.com/argfence/argfence/internal/surface/proxy"
)

type runOptions struct {
	service.Options
	upstream string
	noAsk    bool
	box      boxOptions
}

func runCommand() *cobra.Command {
	var o runOptions
	cmd := &cobra.Command{
		Use:   "run [flags] -- COMMAND [ARGUMENT...]",
		Short: "Run one command behind the proxy, and ask on the terminal",
		Example: `  argfence run -- python agent.py
  argfence run --box -- claude
  argfence run --policy argfence.yaml --no-ask -- node agent.js`,
		RunE: o.run,
	}
	flags := cmd.Flags()
	flags.SetInterspersed(false)
	addServiceFlags(cmd, &o.Options)
	flags.StringVar(&o.upstream, "upstream", "", "base `URL` of the model's API (default: what the base-URL variables held, or the API's own public host)")
	flags.BoolVar(&o.noAsk, "no-ask", false, "never ask on the terminal")
	o.box.addFlags(flags)
	return cmd
}

func (o *runOptions) run(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return errors.New("name a command, as in: argfence run -- python agent.py")
	}
	if err := o.box.check(cmd.Flags()); err != nil {
		return err
	}
	if o.box.on {
		return o.runBoxed(cmd, args)
	}
	config, err := upstreams(o.upstream)
	if err != nil {
		return err
	}
	listener, err := service.Listen(launch.Host + ":0")
	if err != nil {
		return err
	}
	defer listener.Close()
	ctx, stop := context.WithCancel(cmd.Context())
	defer stop()
	var log launch.Log
	s, err := o.start(ctx, &log)
	if err != nil {
		return err
	}
	defer s.Close()
	config.Gate = s.Gate
	config.Pass = rand.Text()
	tally, served := launch.NewTally(s.Gate), make(chan error, 1)
	go func() {
		served <- s.Serve(listener, tally.Count(proxy.New(config)), tally.Count(judgeapi.Handler{Gate: s.Gate}))
	}()

	status, failure := launch.Run(args, launch.Environment(listener.Addr().String(), config.Pass, o.Store))
	log.Close()
	stop()
	if err := errors.Join(failure, <-served); err != nil {
		cmd.PrintErrln("argfence:", err)
	}
	if failure == nil {
		cmd.PrintErrln("argfence:", tally.Summary(cmd.Context()))
	}
	return cli.Exit(status)
}

// start starts the service, with the terminal as an approver if there is one.
func (o *runOptions) start(ctx context.Context, log *launch.Log) (*service.Service, error) {
	if o.noAsk {
		return o.Start(ctx, log)
	}
	terminal, err := ask.Open()
	if err != nil {
		return o.Start(ctx, log)
	}
	context.AfterFunc(ctx, func() { terminal.Close() })
	s, err := o.Start(ctx, log, func(ctx context.Context, call store.Waiting) {
		if launch.MayAsk() {
			terminal.Ask(ctx, call)
		}
	})
	if err == nil {
		terminal.Store = s.Gate.Store
	}
	return s, err
}

// upstreams sends each API where the command would have sent it, unless the flag names one place for all.
func upstreams(flag string) (config proxy.Config, err error) {
	if flag != "" {
		config.Upstream, err = parseUpstream(flag)
		return config, err
	}
	config.Upstreams = map[proxy.Provider]*url.URL{}
	for _, variable := range launch.BaseVariables {
		if config.Upstreams[variable.Provider] != nil {
			continue
		}
		config.Upstreams[variable.Provider], err = parseUpstream(variable.Earlier())
		if err != nil {
			return config, fmt.Errorf("$%s stands in for --upstream, and %w", variable.Name, err)
		}
	}
	return config, nil
}
