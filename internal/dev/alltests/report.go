package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
)

// An event is a line of "go test -json".
type event struct{ Action, Package, Test, Output string }

// A test is one test, or with no name a package.
type test struct{ pkg, name string }

// report prints a line for each package, the output of what failed, and then the skipped tests by reason.
func report(out io.Writer, events io.Reader) error {
	running := map[test]string{} // the output so far
	skipped := map[string][]string{}
	decoder := json.NewDecoder(events)
	for {
		var e event
		err := decoder.Decode(&e)
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return err
		}
		t := test{e.Package, e.Test}
		switch e.Action {
		case "build-output":
			fmt.Fprint(out, e.Output)
		case "output":
			running[t] += e.Output
		case "pass", "skip", "fail":
			output := running[t]
			delete(running, t)
			switch {
			case e.Action == "fail":
				fmt.Fprint(out, unfinished(running, t), output)
			case e.Action == "pass" && e.Test == "":
				fmt.Fprint(out, strings.TrimPrefix(output, "PASS\n"))
			case e.Action == "skip" && e.Test != "":
				why := reason(output)
				skipped[why] = append(skipped[why], path.Base(e.Package)+"."+e.Test)
			}
		}
	}
	printSkipped(out, skipped)
	return nil
}

// unfinished returns the output of the tests that a failed package left running, as after a timeout.
func unfinished(running map[test]string, failed test) (output string) {
	for t, text := range running {
		if failed.name == "" && t.pkg == failed.pkg {
			output += text
		}
	}
	return output
}

var logLine = regexp.MustCompile(`(?m)^\s+\S+\.go:\d+: (.+)$`)

// reason returns the message that a test was skipped with. A test script logs its transcript after that.
func reason(output string) string {
	why := "no reason given"
	for _, match := range logLine.FindAllStringSubmatch(output, -1) {
		why = match[1]
		if strings.HasPrefix(why, "needs ") {
			break
		}
	}
	return why
}

func printSkipped(out io.Writer, skipped map[string][]string) {
	if len(skipped) == 0 {
		fmt.Fprintln(out, "\nNo test was skipped.")
	}
	for _, why := range slices.Sorted(maps.Keys(skipped)) {
		fmt.Fprintf(out, "\nSkipped %d: %s\n", len(skipped[why]), why)
		for _, name := range slices.Sorted(slices.Values(skipped[why])) {
			fmt.Fprintln(out, "   ", name)
		}
	}
}
