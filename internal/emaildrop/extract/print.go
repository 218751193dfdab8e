package extract

import (
	"fmt"
	"strings"
	"time"

	"github.com/argfence/argfence/internal/core/dates"
	"github.com/argfence/argfence/internal/emaildrop/event"
	"github.com/argfence/argfence/internal/plumbing/inert"
)

// A Record is a mail's line in the output of "emaildrop extract --json".
type Record struct {
	File      string        `json:"file"`
	Events    []eventRecord `json:"events"`
	Cancelled []eventRecord `json:"cancelled,omitempty"`
	Doubted   []eventRecord `json:"doubted,omitempty"` // perhaps moved or cancelled
	Dropped   []string      `json:"dropped,omitempty"`
	Error     string        `json:"error,omitempty"`
}

type eventRecord struct {
	Title    string  `json:"title"`
	Date     *string `json:"date"`
	Start    *string `json:"start"`
	End      *string `json:"end"`
	EndDate  *string `json:"end_date"`
	Location *string `json:"location"`
}

// Record returns r with its times as the mail wrote them, and null for what it left unsaid.
func (r Result) Record(file string) Record {
	record := Record{File: file, Events: []eventRecord{}, Dropped: r.Dropped}
	for _, e := range r.Events {
		list := &record.Events
		switch {
		case e.Announces:
		case e.Doubtful, e.Accepts, e.Action == event.Move && e.Start.Date() == dates.Stamp{}:
			list = &record.Doubted
		case e.Action == event.Cancel:
			list = &record.Cancelled
		}
		row := eventRecord{
			Title: e.Title, Location: orNull(e.Location), Date: orNull(format(e.Start, time.DateOnly)),
			Start: orNull(clock(e.Start)), End: orNull(clock(e.End)),
		}
		if e.End.Date() != e.Start.Date() {
			row.EndDate = orNull(format(e.End, time.DateOnly))
		}
		*list = append(*list, row)
	}
	return record
}

// Text returns r as indented lines, which are safe to print on a terminal.
func (r Result) Text() string {
	var b strings.Builder
	detail := func(label, text string) {
		if text != "" {
			fmt.Fprintf(&b, "      %-7s %s\n", label, inert.Line(oneLine(text), 200))
		}
	}
	for _, e := range r.Events {
		action := map[event.Action]string{event.Move: "moved to ", event.Cancel: "cancelled "}[e.Action]
		if e.Doubtful {
			action = "perhaps " + action
		}
		fmt.Fprintf(&b, "  %s  %s\n", strings.TrimSpace(action+when(e.Start, e.End)), inert.Line(e.Title, 120))
		if e.Zone != nil {
			detail("zone", e.Zone.String())
		}
		detail("at", e.Location)
		detail("repeats", e.Repeat)
		for _, day := range e.Except {
			detail("but not", when(day, day))
		}
		detail("link", e.Link)
		detail("from", e.Quote)
		for _, flag := range e.Flags {
			detail("check", flag)
		}
	}
	if len(r.Events) == 0 {
		b.WriteString("  no events\n")
	}
	for _, line := range r.Dropped {
		fmt.Fprintf(&b, "  dropped %s\n", line)
	}
	return b.String()
}

// A Date is one expression in the output of "emaildrop dates".
type Date struct {
	Text  string `json:"text"`
	Start string `json:"start"`
	when  string
}

// String returns the date for a person, and the words that it was read from.
func (d Date) String() string { return fmt.Sprintf("%-28s %s", d.when, inert.Line(d.Text, 120)) }

// Dates returns every date that text holds, past ones too.
func Dates(text string, opts dates.Options) []Date {
	found := []Date{}
	for _, m := range dates.Find(text, opts) {
		found = append(found, Date{text[m.From:m.To], m.Start.String(), when(m.Start, m.End)})
	}
	return found
}

// when returns a period such as "Fri 14 May 2027 14:00–17:00".
func when(start, end dates.Stamp) string {
	spell := func(s dates.Stamp) string { return strings.TrimSpace(format(s, "Mon 2 Jan 2006") + " " + clock(s)) }
	switch {
	case end == dates.Stamp{} || end == start:
		return spell(start)
	case end.Date() == start.Date():
		return spell(start) + "–" + clock(end)
	}
	return spell(start) + " – " + spell(end)
}

func format(s dates.Stamp, layout string) string {
	if s.Date() == (dates.Stamp{}) && layout != "15:04" {
		return ""
	}
	return s.In(time.UTC).Format(layout)
}

func clock(s dates.Stamp) string {
	if !s.HasTime {
		return ""
	}
	return format(s, "15:04")
}

func orNull(s string) *string {
	if s == "" {
		return nil
	}
	return &s
}
