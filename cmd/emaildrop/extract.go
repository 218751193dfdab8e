package main

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/argfence/argfence/internal/cli"
	"github.com/argfence/argfence/internal/dates"
	"github.com/argfence/argfence/internal/emaildrop/extract"
	"github.com/argfence/argfence/internal/emaildrop/mail"
	"github.com/argfence/argfence/internal/inert"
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
			if run.extractor, err = s.extractor(); err != nil {
				return err
			}
			if run.now, err = s.now(); err != nil {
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

// file returns an error only if the next mail would fail too.
func (r *dryRun) file(cmd *cobra.Command, name string) error {
	in := cmd.InOrStdin()
	if name != "-" {
		f, err := os.Open(name)
		if err != nil {
			r.fail(name, name, err)
			return nil
		}
		defer f.Close()
		in = f
	}
	n := 0
	for data, err := range mail.Messages(name, in) {
		label := name
		if n++; n > 1 {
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

// fail reports a mail that cannot be read. With --json, it still has its line.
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

func datesCommand(s *settings) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "dates [flags] [TEXT...]",
		Short: "Print every date in a text, past ones too",
		Long: `Print every date in TEXT, or else in standard input, past ones too.

With --json and no TEXT, each line of input is {"id", "text", "lang", "reference"} and each
line of output is {"id", "found": [{"text", "start"}]}. Relative dates count from "reference".`,
		Example: `  emaildrop dates "Sports day is next Friday at 2pm"`,
		RunE: func(cmd *cobra.Command, words []string) error {
			x, err := s.extractor()
			if err != nil {
				return err
			}
			opts := dates.Options{DayFirst: x.DayFirst}
			if opts.Now, err = s.now(); err != nil {
				return err
			}
			text := []byte(strings.Join(words, " "))
			if len(words) == 0 {
				if asJSON {
					return answerQueries(cmd.OutOrStdout(), cmd.InOrStdin(), opts)
				}
				if text, err = io.ReadAll(cmd.InOrStdin()); err != nil {
					return err
				}
			}
			found := extract.Dates(string(text), opts)
			if asJSON {
				return writeJSON(cmd.OutOrStdout(), dateAnswer{Found: found})
			}
			if len(found) == 0 {
				cmd.PrintErrln("no dates")
			}
			for _, d := range found {
				fmt.Fprintln(cmd.OutOrStdout(), d)
			}
			return nil
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "read and print lines of JSON")
	return cmd
}

type dateAnswer struct {
	ID    json.RawMessage `json:"id"`
	Found []extract.Date  `json:"found"`
}

func answerQueries(w io.Writer, r io.Reader, opts dates.Options) error {
	lines := bufio.NewScanner(r)
	lines.Buffer(nil, mail.MaxSize)
	for n := 1; lines.Scan(); n++ {
		line := bytes.Trim(lines.Bytes(), "\ufeff \t")
		if len(line) == 0 {
			continue
		}
		answer, err := answerQuery(line, opts)
		if err != nil {
			return fmt.Errorf("line %d: %w", n, err)
		}
		if err := writeJSON(w, answer); err != nil {
			return err
		}
	}
	return lines.Err()
}

func answerQuery(line []byte, opts dates.Options) (_ dateAnswer, err error) {
	var query struct {
		ID                    json.RawMessage
		Text, Lang, Reference string
	}
	if err := json.Unmarshal(line, &query); err != nil {
		return dateAnswer{}, fmt.Errorf(`want {"id", "text", "lang", "reference"}: %w`, err)
	}
	if opts.Now, err = cli.ParseTime(query.Reference, opts.Now); err != nil {
		return dateAnswer{}, fmt.Errorf("reference: %w", err)
	}
	if strings.ContainsAny(query.Lang, "-_") { // a language alone says nothing of the order
		opts.DayFirst = dayFirst(query.Lang)
	}
	return dateAnswer{query.ID, extract.Dates(query.Text, opts)}, nil
}
