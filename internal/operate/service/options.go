package service

import (
	"errors"
	"fmt"
	"io"
	"log/slog"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/argfence/argfence/internal/control"
	"github.com/argfence/argfence/internal/gate"
	"github.com/argfence/argfence/internal/operate/apps"
	"github.com/argfence/argfence/internal/operate/slack"
	"github.com/argfence/argfence/internal/operate/webhook"
	"github.com/argfence/argfence/internal/store"
)

// Options are the flags of every command that judges live calls.
type Options struct {
	Policy    string
	Apps      string // only serve has this flag
	Store     string
	Observe   bool
	NoSample  bool
	Wait      time.Duration
	Webhook   string
	Slack     apps.Slack
	Console   string
	Login     Login // only serve declares its flags
	Retention store.Retention
	LogFormat string
	Verbose   bool
	Off       control.Off // for the scorecard; no flag sets it
}

// AddFlags declares the flags, and gives o their defaults.
func (o *Options) AddFlags(flags *pflag.FlagSet) {
	flags.StringVar(&o.Policy, "policy", "", "policy `FILE`, reloaded when it changes; with none, everything is inferred")
	StoreFlag(flags, &o.Store)
	flags.BoolVar(&o.Observe, "observe", false, "stop nothing, report what would be stopped, and keep a sample of conversations for init")
	flags.BoolVar(&o.NoSample, "no-sample", false, "under --observe, keep no conversations")
	flags.DurationVar(&o.Wait, "wait", gate.DefaultWait, "how long an ask waits while an approver is there")
	flags.StringVar(&o.Webhook, "webhook", "", "`URL` that is asked about held calls, signed with $"+webhook.SecretVariable)
	flags.StringVar(&o.Slack.Channel, "slack-channel", "", "`ID` of the Slack channel for refused calls; needs $"+slack.TokenVariable+" and $"+slack.SecretVariable)
	flags.StringSliceVar(&o.Slack.Users, "slack-users", nil, "member `IDS` of those who may decide in Slack, with commas between")
	flags.StringVar(&o.Console, "console", "", "`ADDRESS` to serve the console on, such as "+ConsoleAddress)
	o.Retention.Age = store.DefaultRetention.Age
	flags.Var((*age)(&o.Retention.Age), "keep", "remove records older than `AGE`, such as 30d or 12h")
	flags.Int64Var(&o.Retention.Records, "keep-records", store.DefaultRetention.Records, "keep about this `NUMBER` of records at most")
	flags.StringVar(&o.LogFormat, "log-format", "text", "`FORMAT` of the log on standard error: text or json")
	flags.BoolVarP(&o.Verbose, "verbose", "v", false, "log allowed calls too")
}

func (o Options) check() error {
	const fewestRecords = 100
	switch {
	case o.Wait <= 0 || o.Wait > store.RequestLifetime:
		return fmt.Errorf("--wait must be more than 0s and at most %v", store.RequestLifetime)
	case o.Retention.Age < time.Hour:
		return errors.New("--keep must be at least 1h, so that a call outlasts its chance of approval")
	case o.Retention.Records < fewestRecords:
		return fmt.Errorf("--keep-records must be at least %d", fewestRecords)
	case o.Console == "" && o.Login.isSet():
		return errors.New("the flags of the console's login need --console ADDRESS")
	case o.LogFormat != "text" && o.LogFormat != "json":
		return errors.New("--log-format must be text or json")
	}
	return nil
}

func (o Options) logger(w io.Writer) *slog.Logger {
	options := &slog.HandlerOptions{Level: slog.LevelInfo}
	if o.Verbose {
		options.Level = slog.LevelDebug
	}
	if o.LogFormat == "json" {
		return slog.New(slog.NewJSONHandler(w, options))
	}
	return slog.New(slog.NewTextHandler(w, options))
}

const day = 24 * time.Hour

// ParseAge reads a duration such as 90m, or a number of days such as 7d.
func ParseAge(text string) (time.Duration, error) {
	if digits, ok := strings.CutSuffix(text, "d"); ok {
		if days, err := strconv.ParseUint(digits, 10, 16); err == nil {
			return time.Duration(days) * day, nil
		}
	}
	if d, err := time.ParseDuration(text); err == nil && d >= 0 {
		return d, nil
	}
	return 0, errors.New("write an age like 30d, 12h or 15m")
}

type age time.Duration

func (a *age) Type() string { return "age" }

func (a *age) String() string {
	if time.Duration(*a)%day != 0 {
		return time.Duration(*a).String()
	}
	return fmt.Sprintf("%dd", time.Duration(*a)/day)
}

func (a *age) Set(text string) error {
	d, err := ParseAge(text)
	*a = age(d)
	return err
}
