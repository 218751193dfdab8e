package main

import (
	"errors"
	"fmt"
	"net/url"

	"github.com/spf13/cobra"

	"github.com/argfence/argfence/internal/operate/service"
	"github.com/argfence/argfence/internal/plumbing/cli"
	"github.com/argfence/argfence/internal/surface/judgeapi"
	"github.com/argfence/argfence/internal/surface/proxy"
)

const serveAddress = "127.0.0.1:8787"

func serveCommand() *cobra.Command {
	var listen, upstream string
	own := map[proxy.Provider]*string{}
	var options service.Options
	var config proxy.Config
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the proxy; an agent changes only its base URL",
		Example: `  argfence serve    # then OPENAI_BASE_URL=http://127.0.0.1:8787/v1
  argfence serve --policy argfence.yaml --console 127.0.0.1:8788
  argfence serve --apps apps.yaml
  argfence serve --upstream http://127.0.0.1:8080 --observe`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			config.Upstream, err = parseUpstream(upstream)
			if err != nil {
				return err
			}
			config.Upstreams = map[proxy.Provider]*url.URL{}
			for provider, text := range own {
				config.Upstreams[provider], err = parseURLFlag("--"+upstreamFlag(provider), *text)
				if err != nil {
					return err
				}
			}
			if config.Limits.MaxBody < 1 {
				return errors.New("--max-body must be at least 1")
			}
			if cmd.Flags().Changed("max-memory") && config.Limits.MaxMemory < leastMaxMemory {
				return errors.New("--max-memory must be at least 1MiB; a plain number counts bytes")
			}
			listener, err := service.Listen(listen)
			if err != nil {
				return err
			}
			defer listener.Close()
			s, err := options.Start(cli.UntilInterrupted(cmd.Context()), cmd.ErrOrStderr())
			if err != nil {
				return err
			}
			defer s.Close()
			config.Gate = s.Gate
			config.HasToken = listener.HasToken()
			base := proxy.New(config)
			if options.Apps != "" {
				if err := s.LoadApps(listener, base); err != nil {
					return err
				}
			}
			path := "/v1"
			if options.Apps != "" && options.Policy == "" {
				path = "/apps/NAME/v1"
			}
			s.Gate.Log.Info("listening", "base_url", "http://"+listener.Addr().String()+path, "policy", options.Policy, "observe", options.Observe)
			return s.Serve(listener, base, judgeapi.Handler{Gate: s.Gate, Limits: config.Limits})
		},
	}
	flags := cmd.Flags()
	addServiceFlags(cmd, &options)
	options.Login.AddFlags(flags)
	flags.StringVar(&options.Apps, "apps", "", "`FILE` of applications, each with its own policy under /apps/NAME/; reloaded when it changes")
	flags.StringVar(&listen, "listen", serveAddress, "`ADDRESS` to serve on; beyond loopback it needs $"+service.TokenVariable)
	flags.StringVar(&upstream, "upstream", "", "base `URL` of the model's API (default: the API's own public host)")
	for _, provider := range proxy.Providers {
		own[provider] = flags.String(upstreamFlag(provider), "", "base `URL` for this provider alone, in place of --upstream")
	}
	config.Limits.MaxBody = proxy.DefaultMaxBody
	flags.Var((*cli.Size)(&config.Limits.MaxBody), "max-body", "largest `SIZE` of a request or a reply")
	flags.Var((*cli.Size)(&config.Limits.MaxMemory), "max-memory", "`SIZE` of the memory that all open requests may hold (default: 512 MiB, or four times --max-body if that is more)")
	return cmd
}

// leastMaxMemory catches a number that was meant as megabytes, under which no request would fit.
const leastMaxMemory = 1 << 20

func upstreamFlag(provider proxy.Provider) string { return string(provider) + "-upstream" }

func addServiceFlags(cmd *cobra.Command, options *service.Options) {
	options.AddFlags(cmd.Flags())
	cli.Choices(cmd, "log-format", "text", "json")
}

func parseUpstream(text string) (*url.URL, error) { return parseURLFlag("--upstream", text) }

func parseURLFlag(flag, text string) (*url.URL, error) {
	if text == "" {
		return nil, nil
	}
	u, err := proxy.ParseUpstream(text)
	if err != nil {
		return nil, fmt.Errorf("%s %w", flag, err)
	}
	return u, nil
}
