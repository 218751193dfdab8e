package main

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/argfence/argfence/internal/plumbing/inert"
	"github.com/argfence/argfence/internal/plumbing/yamlfile"
	"github.com/argfence/argfence/internal/store"
)

// This file keeps a mistyped search from passing for an all-clear.

// A countedValue is a flag's value that knows how often it was given.
type countedValue struct {
	pflag.Value
	times int
}

func (c *countedValue) Set(text string) error {
	c.times++
	return c.Value.Set(text)
}

// countRepeats prepares the flags that take text for [refuseRepeats].
func countRepeats(flags *pflag.FlagSet) {
	flags.VisitAll(func(f *pflag.Flag) {
		if f.Value.Type() == "string" {
			f.Value = &countedValue{Value: f.Value}
		}
	})
}

// refuseRepeats returns an error for a filter that was given twice, since only the last would count.
func refuseRepeats(flags *pflag.FlagSet) (err error) {
	flags.Visit(func(f *pflag.Flag) {
		if counted, ok := f.Value.(*countedValue); ok && counted.times > 1 {
			err = fmt.Errorf("--%s takes one value; run the command once for each", f.Name)
		}
	})
	return err
}

// noteUnknownNames says which of the filter's names no record has. That is no error, since a tool may never have been called.
func (v *logView) noteUnknownNames(ctx context.Context) error {
	for _, name := range []struct {
		what, text string
		alone      store.Filter
	}{
		{"tool", v.filter.Tool, store.Filter{Tool: v.filter.Tool}},
		{"caller", v.filter.Caller, store.Filter{Caller: v.filter.Caller}},
		{"conversation", v.filter.Conversation, store.Filter{Conversation: v.filter.Conversation}},
	} {
		if name.text == "" {
			continue
		}
		name.alone.Limit, name.alone.Scan = 1, v.filter.Scan
		records, err := v.store.Records(ctx, name.alone)
		if err != nil {
			return err
		}
		if len(records) > 0 {
			continue
		}
		hint := ""
		if name.what == "tool" {
			hint, err = v.toolHint(ctx)
			if err != nil {
				return err
			}
		}
		v.cmd.PrintErrf("note: no record has the %s %.64q%s\n", name.what, name.text, hint)
	}
	return nil
}

// toolHint names the tool of the latest calls that is most like the filter's.
func (v *logView) toolHint(ctx context.Context) (string, error) {
	latest, err := v.store.Records(ctx, store.Filter{Kind: store.KindCall, Latest: true, Limit: page})
	if err != nil || len(latest) == 0 {
		return "", err
	}
	tools := map[string]string{} // by their names, with and without an MCP server's
	for _, call := range latest {
		if _, bare, found := strings.Cut(call.Tool, "__"); found && tools[bare] == "" {
			tools[bare] = call.Tool
		}
		tools[call.Tool] = call.Tool
	}
	nearest := tools[yamlfile.Nearest(v.filter.Tool, slices.Sorted(maps.Keys(tools)))]
	return "; --tool takes one exact name, and the nearest in the latest calls is " + inert.Name(nearest), nil
}
