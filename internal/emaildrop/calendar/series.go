package calendar

import (
	"cmp"
	"reflect"
	"slices"
	"time"

	"github.com/argfence/argfence/internal/core/dates"
	"github.com/argfence/argfence/internal/emaildrop/event"
)

// A Member is the part that an entry plays in an invitation's series. A date that was changed or added
// is an entry of its own, and so is "this and all later dates", which few calendar programs can read.
type Member struct {
	Was      time.Time // the start that the series gave it
	Floating bool      `json:",omitzero"` // Was has no zone of its own
	Extra    bool      `json:",omitzero"` // as in [event.Event]
	Changed  bool      `json:",omitzero"` // an invitation to this date has been read
	Onward   bool      `json:",omitzero"` // as in [event.Event]
	Repeat   string    `json:",omitzero"` // the rule that an onward change brought with it
}

// A family is a series with its members. They may arrive in any order.
type family struct {
	series  *Entry // nil if it has not arrived
	members []Entry
	stored  map[string]Entry // all of them as they were found, by UID
}

func familyKey(uid string) string { return digest("members", uid) }

// seriesAlone returns a family without its members.
func (ed Editor) seriesAlone(uid string) (family, error) {
	f := family{stored: map[string]Entry{}}
	series, err := ed.findAll(invitationKey(uid))
	series = ed.changeable(series)
	if len(series) > 0 {
		f.series = &series[0]
		f.stored[f.series.UID] = *f.series
		ed.batch.work += len(f.series.Except)
	}
	return f, err
}

// family returns the entries of an invitation that the mail's sender may change.
func (ed Editor) family(uid string) (family, error) {
	f, err := ed.seriesAlone(uid)
	if err != nil {
		return f, err
	}
	members, err := ed.Store.FindMany(ed.Mail.From, familyKey(uid))
	f.members = keep(members, ed.speaksFor)
	ed.batch.work += workOf(members)
	for _, en := range f.members {
		f.stored[en.UID] = en
	}
	return f, err
}

// enrol makes the entry that an invitation has just been applied to a member of its series.
func (ed Editor) enrol(uid string, m Member, e event.Event) error {
	entries, err := ed.findAll(invitationKey(e.UID))
	if err != nil {
		return err
	}
	for _, en := range keep(ed.changeable(entries), (*Entry).invited) {
		en.Member = m
		if en.Sequence == 0 { // It is bound to look like the other dates of its series.
			en.Flags = slices.DeleteFunc(en.Flags, func(flag string) bool { return flag == lookAlike })
		}
		if err := ed.Store.Save(en, familyKey(uid)); err != nil {
			return err
		}
	}
	ed.batch.take(uid, m)
	switch {
	case e.Extra:
	case m.Onward:
		return ed.settleFamily(uid)
	default:
		ed.batch.unsettled[uid] = true
	}
	return nil
}

func stampOf(t time.Time) dates.Stamp {
	return dates.Stamp{Year: t.Year(), Month: t.Month(), Day: t.Day(), HasTime: true, Hour: t.Hour(), Minute: t.Minute()}
}

// dayOf returns the day of the series that a member stands for.
func (f family) dayOf(m Member) dates.Stamp {
	if m.Floating || f.series == nil || f.series.AllDay {
		return day(stampOf(m.Was))
	}
	return day(stampOf(m.Was.In(f.series.zone())))
}

// deleted reports whether the user has deleted the series, or the one day that a member stands for.
func (f family) deleted(m Member) bool {
	if f.series == nil {
		return false
	}
	own := f.series.ByUser
	return own.Deleted || !m.Onward && own.Skipped[f.dayOf(m).In(time.UTC).Format(dayLayout)]
}

// sameDate reports whether two members stand for one date. Programs write one start in several ways.
func (f family) sameDate(a, b Member) bool { return f.dayOf(a) == f.dayOf(b) && f.sameSlot(a, b) }

// sameSlot reports whether two members of one day stand for one date. Only listed dates can share a day.
func (f family) sameSlot(a, b Member) bool {
	if a.Floating != b.Floating && f.series != nil {
		return f.series.AllDay || f.clock(a) == f.clock(b)
	}
	return a.Was.Equal(b.Was)
}

func (f family) clock(m Member) dates.Stamp {
	if m.Floating {
		return stampOf(m.Was)
	}
	return stampOf(m.Was.In(f.series.zone()))
}

// skip takes a day out of the entry's repeat, unless it is out already.
func (en *Entry) skip(s dates.Stamp) {
	if !en.leavesOut(s) {
		en.Except = append(slices.Clip(en.Except), en.on(s).In(en.zone()))
	}
}

// takeOut removes from the series what a member replaces, and reports whether that changed it.
func (f family) takeOut(m Member) bool {
	series, before, from := f.series, *f.series, f.dayOf(m)
	switch first := daysBetween(series.wall(), from); {
	case m.Extra:
	case series.Repeat == "":
		series.Cancelled = series.Cancelled || first == 0
	case !m.Onward:
		series.skip(from)
	case first <= 0:
		series.Cancelled = true
	default:
		series.Uncut = cmp.Or(series.Uncut, series.Repeat)
		series.Repeat = series.ruleBefore(series.Repeat, from)
	}
	return !reflect.DeepEqual(*series, before)
}

// retire cancels the members that a new version of their series does away with: all if it is cancelled,
// the listed dates that it no longer lists, and the changed ones if it has a new schedule.
func (ed Editor) retire(f *family, old Entry, e event.Event) {
	if f.series == nil || e.Action != event.Cancel && e.Sequence == old.Revision {
		return
	}
	sameSchedule := f.series.startsLike(&old) && endless(cmp.Or(old.Uncut, old.Repeat)) == endless(f.series.Repeat)
	resent := map[dates.Stamp]bool{}
	for _, other := range ed.Mail.Events {
		if len(other.UID) > len(e.UID) && other.UID[:len(e.UID)] == e.UID && occurrence.MatchString(other.UID) {
			resent[f.dayOf(ed.member(occurrence.FindStringSubmatch(other.UID)[2], other))] = true
			ed.batch.work += memberWork
		}
	}
	for i := range f.members {
		en := &f.members[i]
		was := f.dayOf(en.Member)
		switch {
		case e.Action == event.Cancel:
			en.Cancelled = true
		case en.Sent.After(ed.Mail.Date), resent[was]:
		case en.Member.Extra, !sameSchedule, !f.series.fallsOn(was):
			en.Cancelled, en.Member = true, Member{} // It no longer stands for any date.
		}
	}
}

// settle makes a series and its members agree, and saves those that have changed.
func (ed Editor) settle(f family) error {
	all := f.members
	if f.series != nil {
		f.divide()
		all = append(slices.Clip(all), *f.series)
	}
	for _, en := range all {
		if reflect.DeepEqual(en, f.stored[en.UID]) {
			continue
		}
		if _, err := ed.save(Changed, en, event.Event{}); err != nil {
			return err
		}
	}
	return nil
}

const onwardNotKept = "the invitation also moves all later dates, in a way that is not kept; add them by hand"

// divide takes the members' dates out of the series, and gives each onward member its share of the rule.
func (f family) divide() {
	slices.SortStableFunc(f.members, func(a, b Entry) int { return a.Member.Was.Compare(b.Member.Was) })
	whole := *f.series
	whole.Repeat = cmp.Or(whole.Uncut, whole.Repeat)
	var parts []*Entry
	for i, en := range f.members {
		if en.Member.Was.IsZero() {
			continue
		}
		f.takeOut(en.Member)
		if en.Member.Onward && whole.Repeat != "" && !en.Cancelled {
			parts = append(parts, &f.members[i])
		}
	}
	for i, part := range parts {
		from, rest := f.dayOf(part.Member), whole
		if i+1 < len(parts) {
			rest.Repeat = rest.ruleBefore(rest.Repeat, f.dayOf(parts[i+1].Member))
		}
		later := daysBetween(from, part.wall())
		rule, ok := rest.ruleFrom(from, later)
		if own := part.Member.Repeat; own != "" && endless(own) != endless(whole.Repeat) {
			rule, ok = own, true
		}
		part.Repeat = rule
		if !ok && !slices.Contains(part.Flags, onwardNotKept) {
			part.Flags = append(slices.Clip(part.Flags), onwardNotKept)
		}
		for _, start := range f.series.Except {
			if s := stampOf(start.In(whole.zone())); ok && daysBetween(from, s) > 0 {
				part.skip(stampOf(s.In(time.UTC).AddDate(0, 0, later)))
			}
		}
	}
}
