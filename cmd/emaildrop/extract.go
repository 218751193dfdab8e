package main

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/argfence/argfence/internal/emaildrop/extract"
	"github.com/argfence/argfence/internal/emaildrop/mail"
	"github.com/argfence/argfence/internal/plumbing/cli"
	"github.com/argfence/argfence/internal/plumbing/inert"
)

func extractCommand(s *settings) *cobra.Command {
	var run dryRun
	cmd := &cobra.Command{
		Use:   "extract [flags] FILE...",
		Short: "Print the events in mail files, and write nothing",
		Long: `Print the events in mail files, and write nothing.

A FILE is a .txt, an .eml or an mbox; - reads standard input. A mail that cannot be
read is reported and the others go on. The exit status is then 1, and 2 for an error.`,
		RunE: func(cmd *cobra.Command, files []string) (err error) {
			if len(files) == 0 {
				return errors.New("name a mail file, or - for standard input")
			}
			run.extractor, err = s.extractor()
			if err != nil {
				return err
			}
			run.now, err = s.now()
			if err != nil {
				return err
			}
			return run.files(cmd, files)
		},
	}
	cmd.Flags().BoolVar(&run.json, "json", false, "print one line of JSON for each mail")
	return cmd
}

// A dryRun prints the events of one mail after another.
type dryRun struct {
	extractor extract.Extractor
	now       time.Time
	json      bool

	out           *bufio.Writer
	log           io.Writer
	mails, events int
	status        error
	nextProgress  time.Time // zero if there is no terminal to show it on
	showing       bool      // the progress line is on the screen
}

func (r *dryRun) files(cmd *cobra.Command, names []string) error {
	r.out, r.log = bufio.NewWriter(cmd.OutOrStdout()), cmd.ErrOrStderr()
	if term.IsTerminal(int(os.Stderr.Fd())) {
		r.nextProgress = time.Now().Add(time.Second)
	}
	for _, name := range names {
		if err := r.file(cmd, name); err != nil {
			return cmp.Or(r.flush(), err)
		}
	}
	if !r.json && r.mails > 1 {
		fmt.Fprintf(r.out, "%d mails; events found: %d\n", r.mails, r.events)
	}
	return cmp.Or(r.flush(), r.status)
}

// file prints the events of one file. It returns an error only if the next mail would fail too.
func (r *dryRun) file(cmd *cobra.Command, name string) error {
	in := cmd.InOrStdin()
	if name != "-" {
		f, err := os.Open(name)
		if err != nil {
			r.fail(name, name, err)
			return nil
		}
		defer f.Close()
		if info, err := f.Stat(); err == nil && info.IsDir() {
			r.fail(name, name, errors.New("it is a folder; name its files, which in a Maildir are cur/* and new/*"))
			return nil
		}
		in = f
	}
	n := 0
	for data, err := range mail.Messages(name, in) {
		label := name
		n++
		if n > 1 {
			label = fmt.Sprintf("%s, mail %d", name, n)
		}
		if err == nil {
			err = r.mail(cmd.Context(), name, label, data)
		}
		if errors.Is(err, extract.ErrModelDown) {
			return err
		} else if err != nil {
			r.fail(name, label, err)
		}
		if err := r.progress(); err != nil {
			return err
		}
	}
	return nil
}

func (r *dryRun) mail(ctx context.Context, file, label string, data []byte) error {
	m, err := mail.Parse(file, data)
	if err != nil {
		return err
	}
	result, err := r.extractor.Extract(ctx, m, r.now)
	if err != nil {
		return err
	}
	r.mails++
	r.events += len(result.Events)
	if r.json {
		return writeJSON(r.out, result.Record(file))
	}
	if m.Subject != "" {
		label += ": " + m.Subject
	}
	fmt.Fprintf(r.out, "%s\n%s\n", inert.Line(label, 160), result.Text())
	return nil
}

// fail reports a mail that cannot be read. With --json, the mail still gets a line of output.
func (r *dryRun) fail(file, label string, err error) {
	r.status = cli.Exit(1)
	if r.json {
		record := extract.Result{}.Record(file)
		record.Error = err.Error()
		_ = writeJSON(r.out, record) // the last flush reports it
	}
	_ = r.flush()
	fmt.Fprintf(r.log, "emaildrop: %s: %s\n", inert.Line(label, 160), inert.Line(err.Error(), 400))
}

// progress keeps a count on the terminal's last line, once a run has taken a second.
func (r *dryRun) progress() error {
	if r.nextProgress.IsZero() || time.Now().Before(r.nextProgress) {
		return nil
	}
	err := r.flush()
	fmt.Fprintf(r.log, "%d mails read; events found: %d", r.mails, r.events)
	r.showing, r.nextProgress = true, time.Now().Add(time.Second/4)
	return err
}

// flush takes the progress line off the screen, and writes what is waiting.
func (r *dryRun) flush() error {
	if r.showing {
		fmt.Fprint(r.log, "\r\x1b[K")
		r.showing = false
	}
	return r.out.Flush()
}

func writeJSON(w io.Writer, v any) error {
	enc := json.NewEncoder(w)
	enc.SetEscapeHTML(false)
	return enc.Encode(v)
}
