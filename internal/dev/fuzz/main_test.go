package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
)

// sample stands in for "go test", which would first compile the standard library anew for fuzzing.
func sample(args ...string) (string, error) {
	const listed = "FuzzA\nFuzzB\nok  \tsample/one\t0.002s\n?   \tsample/bare\t[no test files]\nFuzzA\nok  \tsample/two\t(cached)\n"
	const fuzzed = "fuzz: elapsed: 3s, execs: 40 (13/sec)\nfuzz: elapsed: 6s, execs: 90 (16/sec)\n"
	failed := errors.New("exit status 1")
	switch {
	case slices.Equal(args, []string{"-list=^Fuzz", "./..."}):
		return "a_test.go:3: undefined: pear\nFAIL\tsample/broken [build failed]\n" + listed + "FAIL\n", failed
	case slices.Equal(args, []string{"-list=^Fuzz", "./two"}):
		return "FuzzA\nok  \tsample/two\t0.002s\n", nil
	case slices.Equal(args, []string{"-list=^Fuzz", "./bare"}):
		return "?   \tsample/bare\t[no test files]\n", nil
	case !slices.Contains(args, "-fuzztime=6s") || !slices.Contains(args, "-parallel=1"):
		return "", fmt.Errorf("unexpected arguments %q", args)
	case slices.Contains(args, "-fuzz=^FuzzB$"):
		return fuzzed + "Failing input written to testdata/fuzz/FuzzB/1\n", failed
	}
	return fuzzed + "PASS\n", nil
}

func TestGoesOnAfterFailures(t *testing.T) {
	var out strings.Builder
	failures := fmt.Sprint(run(&out, sample, 6*time.Second, []string{"./..."}))
	const want = `FAIL  cannot list the targets of every package
ok    sample/one FuzzA, 90 inputs
FAIL  sample/one FuzzB, 90 inputs
ok    sample/two FuzzA, 90 inputs
`
	if out.String() != want {
		t.Errorf("got:\n%s", &out)
	}
	if !strings.Contains(failures, "undefined: pear") || !strings.Contains(failures, "testdata/fuzz/FuzzB/1") || strings.Contains(failures, "elapsed") {
		t.Errorf("want both failures and no progress in:\n%s", failures)
	}
}

func TestPassesOnlyIfSomethingWasFuzzed(t *testing.T) {
	for pattern, want := range map[string]string{"./two": "<nil>", "./bare": "found no fuzz target"} {
		if got := fmt.Sprint(run(new(strings.Builder), sample, 6*time.Second, []string{pattern})); got != want {
			t.Errorf("%s: got %s", pattern, got)
		}
	}
}
