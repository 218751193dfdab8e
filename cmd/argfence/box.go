package main

import (
	"cmp"
	"errors"
	"net/url"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/operate/launch"
	"github.com/argfence/argfence/internal/operate/operator"
	"github.com/argfence/argfence/internal/operate/service"
	"github.com/argfence/argfence/internal/plumbing/cli"
	"github.com/argfence/argfence/internal/store"
	"github.com/argfence/argfence/internal/surface/box"
	"github.com/argfence/argfence/internal/surface/proxy"
)

type boxOptions struct {
	on       bool
	opens    core.Box
	remember bool
	mcp      string
}

var boxFlags = []string{"share", "publish", "reach", "env", "remember", "mcp"}

func (o *boxOptions) addFlags(flags *pflag.FlagSet) {
	flags.BoolVar(&o.on, "box", false, "run the command in a sandbox, and judge whatever leaves it (Linux)")
	flags.StringArrayVar(&o.opens.Share, "share", nil, "show the box a `PATH`, read-only unless it ends in :rw")
	flags.Var((*ports)(&o.opens.Publish), "publish", "show a `PORT` of the box on this machine's loopback")
	flags.Var((*ports)(&o.opens.Reach), "reach", "let the box connect to a `PORT` on this machine's loopback")
	flags.StringSliceVar(&o.opens.Env, "env", nil, "keep the variable `NAME` in the box")
	flags.BoolVar(&o.remember, "remember", false, "keep this run's --share, --publish, --reach and --env for the workspace, in place of earlier ones")
	flags.StringVar(&o.mcp, "mcp", "", "run the MCP servers that `FILE` lists outside the box, behind the gateway")
}

// ports is a flag that may be repeated, or list several ports.
type ports []int

func (p *ports) Type() string   { return "port" }
func (p *ports) String() string { return "" }

func (p *ports) Set(list string) error {
	for text := range strings.SplitSeq(list, ",") {
		port, err := strconv.Atoi(strings.TrimSpace(text))
		if err != nil {
			return errors.New("write a port's number, such as 3000; it is the same inside and outside")
		}
		*p = append(*p, port)
	}
	return nil
}

// check refuses a box's flag without --box, since the user would think that the command is confined.
func (o *boxOptions) check(flags *pflag.FlagSet) error {
	if at := slices.IndexFunc(boxFlags, flags.Changed); at >= 0 && !o.on {
		return errors.New("--" + boxFlags[at] + " needs --box")
	}
	return nil
}

// boxPlace returns a configuration with the current folder as its workspace.
func boxPlace() (c box.Config, err error) {
	c.Workspace, err = os.Getwd()
	if err != nil {
		return c, err
	}
	c.Home, err = os.UserHomeDir()
	if err != nil {
		return c, err
	}
	state, err := store.StateDir()
	c.State = filepath.Join(state, "argfence", "box")
	return c, err
}

func (o *runOptions) runBoxed(cmd *cobra.Command, args []string) error {
	if o.Observe {
		return errors.New("--observe would let everything out of the box; leave out one of --observe and --box")
	}
	c, err := o.boxConfig(args)
	if err != nil {
		return err
	}
	signals := make(chan os.Signal, 4)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM, syscall.SIGHUP)
	defer signal.Stop(signals)
	c.Signals = signals
	var log launch.Log
	s, err := o.Start(cmd.Context(), &log)
	if err != nil {
		return err
	}
	defer s.Close()
	defer log.Close()
	c.Gate = s.Gate
	s.Gate.LogsNoCalls = !o.Verbose // The box sums up its calls at the end, and they can be many.
	defer o.box.addGateway(&c)()
	status, err := box.Run(cmd.Context(), c)
	if err != nil {
		return err
	}
	return cli.Exit(status)
}

func (o *runOptions) boxConfig(args []string) (box.Config, error) {
	c, err := boxPlace()
	if err != nil {
		return c, err
	}
	models, err := upstreams(o.upstream)
	if err != nil {
		return c, err
	}
	c.Upstream = cmp.Or(models.Upstream, models.Upstreams[proxy.OpenAI])
	if models.Upstream == nil { // Anthropic's key must not go to the upstream that is set for OpenAI.
		c.Anthropic = cmp.Or(models.Upstreams[proxy.Anthropic], &url.URL{Scheme: "https", Host: "api.anthropic.com"})
	}
	c.Gemini = cmp.Or(models.Upstreams[proxy.Gemini], models.Upstream)
	c.Command = args
	c.Environ = launch.WithoutSecrets(o.Store)
	c.Stdin, c.Stdout, c.Stderr = os.Stdin, os.Stdout, os.Stderr
	c.NoAsk = o.noAsk
	c.User = operator.User()
	c.Opens = o.box.opens
	c.Remember = o.box.remember
	c.Guarded = slices.DeleteFunc([]string{o.Policy, o.box.mcp}, func(file string) bool { return file == "" })
	location, err := service.Locate(o.Store)
	if err == nil && store.IsFile(location) {
		c.Private = []string{location, location + "-wal", location + "-shm"}
	}
	return c, err
}

func outsideCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "outside -- COMMAND [ARGUMENT...]",
		Short:   "From inside a box, ask the user to let one command run on the host",
		Example: "  argfence outside -- docker compose up -d",
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return errors.New("name a command, as in: argfence outside -- docker ps")
			}
			status, err := box.Outside(cmd.Context(), args, cmd.OutOrStdout(), cmd.ErrOrStderr())
			if err != nil {
				return err
			}
			return cli.Exit(status)
		},
	}
	cmd.Flags().SetInterspersed(false)
	return cmd
}
