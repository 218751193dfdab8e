// Fuzz runs every fuzz target in turn, since "go test -fuzz" takes only one.
//
//	go run ./internal/dev/fuzz [--for 10m] [packages]
//
// With no packages it takes them all. It prints a line for each target, and exits with 1 if any failed.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"time"
)

func main() {
	each := flag.Duration("for", 10*time.Minute, "how long to fuzz each target")
	flag.Parse()
	packages := flag.Args()
	if len(packages) == 0 {
		packages = []string{"./..."}
	}
	if err := run(os.Stdout, goTest, *each, packages); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func goTest(args ...string) (string, error) {
	output, err := exec.Command("go", append([]string{"test"}, args...)...).CombinedOutput()
	return string(output), err
}

// run prints a line for each target. Its error holds the output of all that failed.
func run(out io.Writer, test func(args ...string) (string, error), each time.Duration, packages []string) error {
	var failures []error
	listing, err := test(append([]string{"-list=^Fuzz"}, packages...)...)
	if err != nil {
		fmt.Fprintln(out, "FAIL  cannot list the targets of every package")
		failures = append(failures, fmt.Errorf("go test -list: %w\n%s", err, listing))
	}
	targets := targetsIn(listing)
	if len(targets) == 0 {
		failures = append(failures, errors.New("found no fuzz target"))
	}
	for _, t := range targets {
		// By default, the only worker may spend a minute on shrinking each input that reaches new code.
		output, err := test("-run=^$", "-fuzz=^"+t.name+"$", "-fuzztime="+each.String(), "-fuzzminimizetime=1s", "-parallel=1", t.pkg)
		status := "ok"
		if err != nil {
			status = "FAIL"
			failures = append(failures, fmt.Errorf("%s %s: %w\n%s", t.pkg, t.name, err, progress.ReplaceAllString(output, "")))
		}
		fmt.Fprintf(out, "%-4s  %s %s, %s inputs\n", status, t.pkg, t.name, inputsTried(output))
	}
	return errors.Join(failures...)
}

type target struct{ pkg, name string }

// targetsIn reads the output of "go test -list", in which a package's line follows the names of its targets.
func targetsIn(listing string) (targets []target) {
	var names []string
	for line := range strings.Lines(listing) {
		switch words := strings.Fields(line); {
		case len(words) == 1 && strings.HasPrefix(line, "Fuzz"):
			names = append(names, words[0])
		case len(words) > 1 && (words[0] == "ok" || words[0] == "FAIL"):
			for _, name := range names {
				targets = append(targets, target{words[1], name})
			}
			names = nil
		}
	}
	return targets
}

var progress = regexp.MustCompile(`fuzz: elapsed: \S+ execs: (\d+).*\n`)

func inputsTried(output string) string {
	reports := progress.FindAllStringSubmatch(output, -1)
	if len(reports) == 0 {
		return "0"
	}
	return reports[len(reports)-1][1]
}
