package main

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/argfence/argfence/internal/emaildrop/calendar"
)

// An edit is what the user typed for an event's fields. An empty one is left alone.
type edit struct{ title, start, end, location string }

// nowhere is the place that removes an event's place.
const nowhere = "-"

func (e *edit) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&e.title, "title", "", "the new title")
	cmd.Flags().StringVar(&e.start, "start", "", `"2027-05-21 09:30", 09:30 for the same day, or 2027-05-21 for all day`)
	cmd.Flags().StringVar(&e.end, "end", "", "likewise; without it, the event keeps its length")
	cmd.Flags().StringVar(&e.location, "location", "", "the new place, or "+nowhere+" for none")
	cmd.MarkFlagsOneRequired("title", "start", "end", "location")
}

// apply changes an entry, and settles its doubts.
func (e *edit) apply(en *calendar.Entry) error {
	if en.ByUser.Deleted {
		return errors.New("the event is deleted; restore it first")
	}
	if e.start != "" || e.end != "" {
		if err := e.retime(en); err != nil {
			return err
		}
	}
	if title := strings.TrimSpace(e.title); title != "" {
		en.ByUser.Title = &title
	}
	if e.location == nowhere {
		en.SetLocation("", true)
	} else if e.location != "" {
		en.SetLocation(e.location, true)
	}
	return accept(en)
}

func (e *edit) retime(en *calendar.Entry) (err error) {
	shown := en.Shown()
	start, allDay := shown.Start.In(time.Local), shown.AllDay
	if allDay {
		start = shown.Start
	}
	if e.start != "" {
		start, allDay, err = parseMoment(e.start, start)
	}
	if err != nil {
		return err
	}
	end, endAllDay := start.Add(shown.End.Sub(shown.Start)), allDay
	switch {
	case e.end != "":
		end, endAllDay, err = parseMoment(e.end, start)
		if endAllDay {
			end = end.AddDate(0, 0, 1) // The user names the last day.
		}
	case allDay && !shown.AllDay:
		end = start.AddDate(0, 0, 1)
	case !allDay && shown.AllDay:
		end = start.Add(time.Hour)
	}
	switch {
	case err != nil:
		return err
	case endAllDay != allDay:
		return errors.New("give both the start and the end a time, or neither")
	case hasFixedDays(&shown) && start.Format(time.DateOnly) != local(&shown, shown.Start).Format(time.DateOnly):
		return errors.New("it repeats on fixed days or up to a fixed one, so give only a time of day; change its days in your calendar app")
	case !end.After(start):
		return errors.New("the end must be after the start")
	}
	en.SetTime(start, end, allDay)
	return nil
}

// hasFixedDays reports whether a repeat names days, which would not move with its start.
func hasFixedDays(en *calendar.Entry) bool {
	return strings.Contains(en.Repeat, "BY") || strings.Contains(en.Repeat, "UNTIL") || len(en.Except) > 0
}

// parseMoment reads a day, a day and a time in the user's zone, or a time on the day of usual.
func parseMoment(text string, usual time.Time) (t time.Time, allDay bool, err error) {
	t, err = time.Parse(time.DateOnly, text)
	if err == nil {
		return t, true, nil
	}
	full := strings.Replace(text, "T", " ", 1)
	if !strings.Contains(full, " ") {
		full = usual.Format(time.DateOnly) + " " + text
	}
	for _, layout := range []string{"2006-01-02 15:04", time.DateTime, time.DateTime + "Z07:00"} {
		t, err = time.ParseInLocation(layout, full, time.Local)
		if err == nil {
			return t, false, nil
		}
	}
	return t, false, fmt.Errorf(`%q is no time; write it like "2027-05-21 09:30", 09:30 or 2027-05-21`, text)
}
