// Alltests runs "go test" and ends with what was skipped and why, which "go test"
// itself shows only among all the output of -v.
//
//	go run ./internal/dev/alltests [flags and packages for go test]
//
// With no arguments it runs every package.
package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
)

func main() {
	args := os.Args[1:]
	if len(args) == 0 {
		args = []string{"./..."}
	}
	if err := run(os.Stdout, args); err != nil {
		fmt.Fprintln(os.Stderr, "go test:", err)
		os.Exit(1)
	}
}

func run(out io.Writer, args []string) error {
	command := exec.Command("go", append([]string{"test", "-json"}, args...)...)
	command.Stderr = os.Stderr
	events, err := command.StdoutPipe()
	if err != nil {
		return err
	}
	if err := command.Start(); err != nil {
		return err
	}
	err = report(out, events)
	events.Close() // If the report stopped early, go test must not wait for a reader.
	return errors.Join(err, command.Wait())
}
