package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/argfence/argfence/internal/emaildrop/calendar"
	"github.com/argfence/argfence/internal/emaildrop/drop"
	"github.com/argfence/argfence/internal/plumbing/inert"
)

const (
	idLength = 8    // of the start of a UID, by which the user names an event
	mostDays = 3660 // that are looked ahead
)

func listCommand(s *settings) *cobra.Command {
	var days int
	var asJSON, deleted bool
	cmd := &cobra.Command{
		Use:     "list",
		Short:   "Show the events that are coming",
		Example: "  emaildrop list --days 7\n  emaildrop list --json",
		Args:    cobra.NoArgs,
		RunE: s.atDesk(func(cmd *cobra.Command, d desk, _ []string) error {
			if days < 1 || days > mostDays {
				return fmt.Errorf("--days must be from 1 to %d", mostDays)
			}
			end := d.today.AddDate(0, 0, days)
			later := 0
			coming, err := d.collect(func(en calendar.Entry) []calendar.Entry {
				if en.ByUser.Deleted != deleted {
					return nil
				}
				times := en.Between(d.today, end)
				if len(times) == 0 && en.Shown().Start.After(d.today) {
					later++
				}
				return times
			})
			if err != nil {
				return err
			}
			err = show(cmd.OutOrStdout(), coming, asJSON, fmt.Sprintf("No events in the next %d days.", days))
			if later > 0 {
				fmt.Fprintf(cmd.ErrOrStderr(), "%d more after that; --days shows further ahead.\n", later)
			}
			return err
		}),
	}
	cmd.Flags().IntVar(&days, "days", 90, "how far to look ahead")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	cmd.Flags().BoolVar(&deleted, "deleted", false, "show the events that you deleted instead")
	return cmd
}

// A desk is an open drop folder, and the start of the day on which it was opened.
type desk struct {
	*drop.Desk
	today time.Time
}

// atDesk makes a command of work that needs the drop folder. It needs no server, so it reads no secret.
func (s *settings) atDesk(work func(*cobra.Command, desk, []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		now, err := s.now()
		if err != nil {
			return err
		}
		open, err := drop.Folder{Dir: s.dir, Zone: time.Local}.Desk()
		if err != nil {
			return err
		}
		year, month, day := now.In(time.Local).Date()
		err = work(cmd, desk{open, time.Date(year, month, day, 0, 0, 0, 0, time.Local)}, args)
		return errors.Join(err, open.Close())
	}
}

// collect returns what pick makes of each entry, in order of time.
func (d desk) collect(pick func(calendar.Entry) []calendar.Entry) (picked []calendar.Entry, err error) {
	for en, err := range d.All {
		if err != nil {
			return nil, err
		}
		picked = append(picked, pick(en)...)
	}
	slices.SortStableFunc(picked, func(a, b calendar.Entry) int { return local(&a, a.Start).Compare(local(&b, b.Start)) })
	return picked, nil
}

// local returns one of an entry's times in the user's zone. A whole day starts at midnight there.
func local(en *calendar.Entry, t time.Time) time.Time {
	if en.AllDay {
		return time.Date(t.Year(), t.Month(), t.Day(), 0, 0, 0, 0, time.Local)
	}
	return t.In(time.Local)
}

// show prints entries as the user sees them, or a message if there are none.
func show(w io.Writer, entries []calendar.Entry, asJSON bool, none string) error {
	if asJSON {
		return showJSON(w, entries)
	}
	var text strings.Builder
	for _, en := range entries {
		text.WriteString(summary(&en))
	}
	_, err := io.WriteString(w, cmp.Or(text.String(), none+"\n"))
	return err
}

// summary returns an entry's line, and a line for each doubt.
func summary(en *calendar.Entry) string {
	line := fmt.Sprintf("%s  %-27s  %s", en.UID[:idLength], when(en), inert.Visible(en.Title))
	if en.Location != "" {
		line += " (" + inert.Visible(en.Location) + ")"
	}
	if state := status(en); state != "confirmed" {
		line += "  [" + state + "]"
	}
	if en.Doubtful() {
		for _, flag := range en.Flags {
			line += "\n          Check: " + inert.Visible(flag)
		}
	}
	return line + "\n"
}

func when(en *calendar.Entry) string {
	const day, clock = "Mon 2006-01-02", "15:04"
	start, end := local(en, en.Start), local(en, en.End)
	last := end.Add(-time.Second)
	switch oneDay := !last.After(start) || last.Format(day) == start.Format(day); {
	case en.AllDay && oneDay:
		return start.Format(day)
	case en.AllDay:
		return start.Format(day) + " to " + last.Format(day)
	case oneDay:
		return start.Format(day+" "+clock) + "-" + end.Format(clock)
	}
	return start.Format(day+" "+clock) + " to " + end.Format(day+" "+clock)
}

func status(en *calendar.Entry) string {
	switch {
	case en.ByUser.Deleted:
		return "deleted"
	case en.Cancelled:
		return "cancelled"
	case en.Doubtful():
		return "tentative"
	}
	return "confirmed"
}

// A listed is an event in JSON. For whole days, End is the last day.
type listed struct {
	ID       string   `json:"id"`
	UID      string   `json:"uid"`
	Title    string   `json:"title"`
	Start    string   `json:"start"`
	End      string   `json:"end"`
	Status   string   `json:"status"`
	Doubts   []string `json:"doubts,omitempty"`
	Repeat   string   `json:"repeat,omitempty"`
	Location string   `json:"location,omitempty"`
	Link     string   `json:"link,omitempty"`
	From     string   `json:"from,omitempty"`
	Quote    string   `json:"quote,omitempty"`
}

func showJSON(w io.Writer, entries []calendar.Entry) error {
	all := make([]listed, len(entries))
	for i, en := range entries {
		start, end := local(&en, en.Start).Format(time.RFC3339), local(&en, en.End).Format(time.RFC3339)
		if en.AllDay {
			start, end = en.Start.Format(time.DateOnly), en.End.AddDate(0, 0, -1).Format(time.DateOnly)
		}
		all[i] = listed{en.UID[:idLength], en.UID, en.Title, start, end, status(&en), en.Flags, en.Repeat, en.Location, en.Link, en.From, en.Quote}
	}
	text, err := json.MarshalIndent(all, "", "  ")
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(w, escapeUnseen(string(text)))
	return err
}

// escapeUnseen escapes the characters that JSON allows as they are, but that a terminal would act on.
func escapeUnseen(text string) string {
	var out strings.Builder
	for _, r := range text {
		if r != '\n' && unicode.In(r, unicode.Cc, unicode.Bidi_Control) {
			fmt.Fprintf(&out, `\u%04x`, r)
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}
