package calendar

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/argfence/argfence/internal/core/dates"
)

var (
	ruleEnd  = regexp.MustCompile(`;(COUNT|UNTIL)=\w+`)
	ruleDays = regexp.MustCompile(`(BYDAY|WKST)=[A-Z,]+`)
	weekdays = []string{"MO", "TU", "WE", "TH", "FR", "SA", "SU"}
)

// endless returns a rule without its count or its last day.
func endless(rule string) string {
	return strings.TrimPrefix(ruleEnd.ReplaceAllString(";"+rule, ""), ";")
}

// ruleBefore returns a rule of the entry's, made to end before a day.
func (en *Entry) ruleBefore(rule string, s dates.Stamp) string {
	probe := *en
	probe.Repeat = rule
	if _, goesOn := probe.startsBefore(s); !goesOn {
		return rule
	}
	return endless(rule) + ";UNTIL=" + day(s).In(time.UTC).AddDate(0, 0, -1).Format(dayLayout)
}

// ruleFrom returns the rule for the entry's dates from a day on, once they have moved by some days. It
// reports false if no such rule can be written.
func (en *Entry) ruleFrom(s dates.Stamp, later int) (string, bool) {
	past, goesOn := en.startsBefore(s)
	if !goesOn {
		return "", false
	}
	rule := en.Repeat
	byWeekday := later != 0 && strings.Contains(rule, "BYDAY") && !strings.Contains(rule, "MONTHLY") && !strings.Contains(rule, "YEARLY")
	if byWeekday && !strings.Contains(rule, "WKST") && strings.Contains(rule, "INTERVAL") {
		rule += ";WKST=MO" // The start of the week moves too, so that alternate weeks stay as they were.
	}
	parts := strings.Split(rule, ";")
	for i, part := range parts {
		name, value, _ := strings.Cut(part, "=")
		switch {
		case name == "COUNT":
			total, _ := strconv.Atoi(value) // startsBefore has read it
			value = strconv.Itoa(total - past)
		case name == "UNTIL":
			last, _ := time.Parse(dayLayout, value) // the same
			value = last.AddDate(0, 0, later).Format(dayLayout)
		case byWeekday && ruleDays.FindString(part) == part:
			value = rotated(value, later)
		case later != 0 && strings.HasPrefix(name, "BY"), name == "BYHOUR", name == "BYMINUTE":
			return "", false
		}
		parts[i] = name + "=" + value
	}
	return strings.Join(parts, ";"), true
}

// rotated moves each of a list of weekdays by some days.
func rotated(list string, later int) string {
	days := strings.Split(list, ",")
	for i, name := range days {
		days[i] = weekdays[(slices.Index(weekdays, name)+later%7+14)%7]
	}
	return strings.Join(days, ",")
}

// startsBefore returns how often the entry starts before a day, and whether it starts again after that.
func (en *Entry) startsBefore(s dates.Stamp) (n int, goesOn bool) {
	rule, start := en.recurrence(s)
	if rule == nil {
		return 0, false
	}
	next := rule.Iterator()
	for t, ok := next(); ok; t, ok = next() {
		if !t.Before(start.Truncate(24 * time.Hour)) {
			return n, true
		}
		n++
	}
	return n, false
}
