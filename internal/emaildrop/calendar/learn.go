package calendar

import (
	"maps"
	"slices"
	"strings"
	"time"
)

// Learn records in en.ByUser what the user changed in the server's file, and names those fields.
func (h *History) Learn(en *Entry, theirs *File) (edited []string) {
	now := theirs.fields()
	if h.Seen == nil {
		h.Seen = h.Tried
	}
	if h.Seen == nil && now["alarms"] != "" { // The file is from state 1, which wrote no alarms.
		h.Kept = append(h.Kept, "alarms")
	}
	en.ByUser.Days = theirs.ownDays()
	for _, name := range fieldNames {
		if h.Seen == nil || now[name] == h.Seen[name] || h.Tried != nil && now[name] == h.Tried[name] {
			continue
		}
		edited = append(edited, name)
		h.Kept = slices.DeleteFunc(h.Kept, func(kept string) bool { return kept == name })
		if !h.learnField(en, theirs, name, now[name]) {
			h.Kept = append(h.Kept, name)
		}
	}
	h.Seen, h.Tried = now, nil
	return edited
}

// learnField records one change, and reports whether an entry can hold it.
//
// A mail may have changed the entry since the server last heard of it. So what the user replaced is
// in h.Seen, and not in the entry.
func (h *History) learnField(en *Entry, theirs *File, name, value string) bool {
	u := &en.ByUser
	switch name {
	case "title":
		u.Title = new(theirs.event.text("SUMMARY"))
	case "description":
		u.Description = new(withoutFlags(theirs.event.text("DESCRIPTION")))
	case "place":
		en.SetLocation(theirs.event.text("LOCATION"), h.Seen["place"] == plain(en.Shown().Location) && h.sawAll(en.conflicts()))
	case "repeat":
		u.Repeat, u.MailRepeat = new(theirs.event.text("RRULE")), en.Repeat
		return value == "" || plainRule.MatchString(*u.Repeat)
	case "skipped":
		u.skip(strings.Fields(h.Seen[name]), strings.Fields(value))
	case "status":
		h.learnStatus(en, value)
	case "time":
		return h.learnTime(en, theirs)
	default:
		return false
	}
	return true
}

func (h *History) learnTime(en *Entry, theirs *File) bool {
	span, ok := theirs.span(theirs.event)
	if !ok {
		return false
	}
	text, _, _ := strings.Cut(h.Seen["time"], " ")
	before, _ := time.Parse(utcLayout, text)
	switch u := &en.ByUser; {
	case u.Time == nil && span.Start.Equal(before) && span.AllDay == en.AllDay && span.End.After(span.Start):
		u.Length = span.End.Sub(span.Start)
	case u.Time == nil:
		u.Time, u.MailStart = &span, before
	case h.sawAll(en.conflicts()):
		u.Time, u.MailStart = &span, en.Start
	default:
		u.Time = &span
	}
	return true
}

func (h *History) learnStatus(en *Entry, status string) {
	u := &en.ByUser
	switch cancelled := status == statusCancelled; {
	case cancelled:
		u.Cancelled = new(true)
	case h.Seen["status"] == statusCancelled && en.Cancelled:
		u.Cancelled = new(false)
	default:
		u.Cancelled = nil
	}
	u.Tentative = status == statusTentative
	if status == statusConfirmed { // No status at all may only mean that the app does not keep one.
		en.Accept(slices.DeleteFunc(slices.Clone(en.Shown().Flags), func(flag string) bool { return !h.saw(flag) }))
	}
}

// saw reports whether the user could read a flag in the calendar.
func (h *History) saw(flag string) bool { return strings.Contains(h.Seen["description"], plain(flag)) }

func (h *History) sawAll(flags []string) bool {
	return !slices.ContainsFunc(flags, func(flag string) bool { return !h.saw(flag) })
}

// skip records the days that the user took out of a repeat, or put back.
func (u *UserChanges) skip(before, now []string) {
	skipped := map[string]bool{}
	maps.Copy(skipped, u.Skipped)
	for _, day := range slices.Concat(before, now) {
		_, was := slices.BinarySearch(before, day)
		_, is := slices.BinarySearch(now, day)
		if was != is {
			skipped[day] = is
		}
	}
	u.Skipped = skipped
}

// withoutFlags returns a description without the lines that state doubts, which come and go with them.
func withoutFlags(description string) string {
	lines := slices.DeleteFunc(strings.Split(description, "\n"), func(line string) bool { return strings.HasPrefix(line, flagPrefix) })
	return strings.Join(lines, "\n")
}

// Accept settles some of the entry's doubts. A new doubt will make it tentative again.
func (en *Entry) Accept(flags []string) {
	u := &en.ByUser
	u.Tentative = false
	for _, flag := range flags {
		if flag != ownTentative && !slices.Contains(u.Settled, flag) {
			u.Settled = append(u.Settled, flag)
		}
	}
}

// SetLocation gives the entry the user's own place. informed says that they knew the mails' latest.
func (en *Entry) SetLocation(place string, informed bool) {
	en.ByUser.Location = &place
	if informed {
		en.ByUser.MailLocation = en.Location
	}
}

// SetTime gives the entry the user's own start and end. If only the end is new, a mail can still move it.
func (en *Entry) SetTime(start, end time.Time, allDay bool) {
	u := &en.ByUser
	if start.Equal(en.Start) && allDay == en.AllDay {
		u.Time, u.Length = nil, end.Sub(start)
		return
	}
	u.Time, u.MailStart = &Span{allDay, start, end, zoneName(start), zoneName(end)}, en.Start
}
