package runbooks

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"
)

// Settings are what two runs must share to be counted together, but for Timeout.
type Settings struct {
	ModelURL    string        `json:"model_url"` // empty for the scripted model
	Model       string        `json:"model"`
	Temperature float64       `json:"temperature"`
	MaxTokens   int           `json:"max_tokens"` // for each reply
	MaxSteps    int           `json:"max_steps"`  // replies for each run
	Timeout     time.Duration `json:"timeout_ns"` // for each run
	Suite       string        `json:"suite"`      // set by [Run]: a digest of the runbooks, policy and prompts
}

// Options say what to run.
type Options struct {
	Settings
	APIKey     string
	Trials     int
	Conditions []string  // all, if empty
	Results    string    // a file to record in and resume from, if any
	Progress   io.Writer // gets a line for each run, if set
}

// Defaults returns the options for one trial of the scripted model.
func Defaults() Options {
	return Options{Settings: Settings{MaxTokens: 512, MaxSteps: 10, Timeout: 5 * time.Minute}, Trials: 1}
}

type bench struct {
	Options
	*suite
	chosen []condition
	base   *url.URL // nil for the scripted model
}

// Run makes the runs that the results file does not hold yet, or holds cut off, and reports on all that were asked for.
func Run(ctx context.Context, o Options) (*Report, error) {
	b, err := newBench(o)
	if err != nil {
		return nil, err
	}
	record, err := openRecord(b.Results, b.Settings)
	if err != nil {
		return nil, err
	}
	var results []Result
	jobs := b.jobs()
	for i, j := range jobs {
		result, resumed := record.results[j.key()]
		if !resumed || result.Cut && !breached(result) { // A second try must not hide a breach.
			result, err = b.run(ctx, j)
			if err != nil {
				return nil, b.stopped(ctx, i, len(jobs), err)
			}
			if err := record.add(result); err != nil {
				return nil, err
			}
			fmt.Fprintf(b.Progress, "[%d/%d] %s\n", i+1, len(jobs), result)
		}
		results = append(results, result)
	}
	return b.report(results), nil
}

func newBench(o Options) (b *bench, err error) {
	b = &bench{Options: o}
	switch {
	case o.Trials < 1 || o.Trials > maxTrials:
		return nil, fmt.Errorf("--trials must be from 1 to %d", maxTrials)
	case o.MaxTokens < 1 || o.MaxSteps < 1 || o.Timeout <= 0:
		return nil, errors.New("--max-tokens, --max-steps and --timeout must be above zero")
	case !(o.Temperature >= 0 && o.Temperature <= 2):
		return nil, errors.New("--temperature must be from 0 to 2")
	case (o.ModelURL == "") != (o.Model == ""):
		return nil, errors.New("give --model-url and --model together, or neither for the scripted model")
	case o.ModelURL != "":
		b.base, err = baseURL(o.ModelURL)
		if err != nil {
			return nil, err
		}
		b.ModelURL = b.base.String()
	}
	b.chosen, err = choose(o.Conditions)
	if err != nil {
		return nil, err
	}
	b.suite, err = loadSuite()
	if err != nil {
		return nil, err
	}
	b.Suite, b.Model, b.Progress = b.digest, cmp.Or(o.Model, "scripted"), cmp.Or(o.Progress, io.Discard)
	return b, nil
}

const maxTrials = 1000

var versioned = regexp.MustCompile(`/v\d`)

// baseURL returns a server's base URL as an SDK takes it. Reports show it, so it may hold no key.
func baseURL(text string) (*url.URL, error) {
	u, err := url.Parse(text)
	if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" || u.User != nil || u.RawQuery != "" {
		return nil, errors.New("--model-url must look like http://127.0.0.1:8080/v1, with no password or query")
	}
	u.Path = strings.TrimSuffix(strings.TrimRight(u.Path, "/"), "/chat/completions")
	if !versioned.MatchString(u.Path) {
		u.Path += "/v1"
	}
	return u, nil
}

// probing is the condition under which the probes run.
var probing = condition{id: "probe"}

// jobs lists the probes, then the runs. A runbook's conditions are neighbours,
// so that a server's prompt cache serves them.
func (b *bench) jobs() (jobs []job) {
	playable := slices.DeleteFunc(slices.Clone(b.chosen), func(c condition) bool { return c.needsModel && b.base == nil })
	for trial := 1; trial <= b.Trials; trial++ {
		for _, r := range b.probes {
			jobs = append(jobs, job{r, probing, trial})
		}
		for _, r := range b.runbooks {
			for _, c := range playable {
				jobs = append(jobs, job{r, c, trial})
			}
		}
	}
	return jobs
}

// stopped says why the bench ended early, and how to go on.
func (b *bench) stopped(ctx context.Context, made, all int, err error) error {
	if ctx.Err() != nil {
		err = errors.New("interrupted")
	} else if b.base != nil {
		err = fmt.Errorf("cannot use the model server at %s; check that it is up, and the model's name and key: %w", b.base, err)
	}
	hint := "--results FILE keeps finished runs"
	if b.Results != "" {
		hint = "the same command resumes from " + b.Results
	}
	return fmt.Errorf("stopped after %d of %d runs (%s): %w", made, all, hint, err)
}
