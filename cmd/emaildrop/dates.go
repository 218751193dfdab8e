package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"github.com/argfence/argfence/internal/core/dates"
	"github.com/argfence/argfence/internal/emaildrop/extract"
	"github.com/argfence/argfence/internal/emaildrop/mail"
	"github.com/argfence/argfence/internal/plumbing/cli"
	"github.com/argfence/argfence/internal/plumbing/textfile"
)

var (
	errLongText = fmt.Errorf("a text is longer than %d MiB", mail.MaxSize>>20)
	errEncoding = errors.New("the text is not UTF-8; convert it, for example with iconv")
)

func datesCommand(s *settings) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "dates [flags] [TEXT...]",
		Short: "Print every date in a text, past ones too",
		Long: `Print every date in TEXT, or else in standard input (UTF-8), past ones too.

With --json and no TEXT, each line of input is {"id", "text", "lang", "reference"} and each
line of output is {"id", "found": [{"text", "start"}]}. Relative dates count from "reference".`,
		Example: `  emaildrop dates "Sports day is next Friday at 2pm"`,
		RunE: func(cmd *cobra.Command, words []string) error {
			x, err := s.extractor()
			if err != nil {
				return err
			}
			opts := dates.Options{DayFirst: x.DayFirst}
			opts.Now, err = s.now()
			if err != nil {
				return err
			}
			text := []byte(strings.Join(words, " "))
			if len(words) == 0 {
				in := textfile.NewReader(cmd.InOrStdin())
				if asJSON {
					return answerQueries(cmd.OutOrStdout(), in, opts)
				}
				text, err = io.ReadAll(io.LimitReader(in, mail.MaxSize+1))
				if err != nil {
					return err
				} else if len(text) > mail.MaxSize {
					return errLongText
				}
			}
			if !utf8.Valid(text) {
				return errEncoding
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
		if len(bytes.TrimSpace(lines.Bytes())) == 0 {
			continue
		}
		answer, err := answerQuery(lines.Bytes(), opts)
		if err != nil {
			return fmt.Errorf("line %d: %w", n, err)
		}
		if err := writeJSON(w, answer); err != nil {
			return err
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return errLongText
	}
	return lines.Err()
}

func answerQuery(line []byte, opts dates.Options) (_ dateAnswer, err error) {
	var query struct {
		ID                    json.RawMessage
		Text, Lang, Reference string
	}
	if !utf8.Valid(line) {
		return dateAnswer{}, errEncoding
	}
	if err := json.Unmarshal(line, &query); err != nil {
		return dateAnswer{}, fmt.Errorf(`want {"id", "text", "lang", "reference"}: %w`, err)
	}
	opts.Now, err = cli.ParseTime(query.Reference, opts.Now)
	if err != nil {
		return dateAnswer{}, fmt.Errorf("reference: %w", err)
	}
	if strings.ContainsAny(query.Lang, "-_") { // a language alone says nothing of the order
		opts.DayFirst = dayFirst(query.Lang)
	}
	return dateAnswer{query.ID, extract.Dates(query.Text, opts)}, nil
}
