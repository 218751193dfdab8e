package calendar

import (
	"maps"
	"slices"
)

// One mail can change thousands of a series' dates. Reading the whole family for each of them would
// take minutes, so a plain change reads only the series, and the family is settled once at the end.

const (
	// mostSeriesWork bounds what one mail can make the editor do with series, in left-out dates that it reads.
	// That is enough for some 2,800 changed dates of one series, or 200 of each of 200.
	mostSeriesWork = 4_000_000
	// These are what one member counts as. One that stands for all later dates has a rule to work out.
	memberWork = 10
	onwardWork = 200

	tooMuchWork = "the mail changes more dates of its series than the limit allows, so this event and the later ones are dropped; split it"
)

// A batch is what an editor remembers of the series that one mail touches. Its keys are their invitations' UIDs.
type batch struct {
	taken     map[string][]Member // the dates that have had a member
	unsettled map[string]bool
	work      int
}

func newBatch() *batch { return &batch{taken: map[string][]Member{}, unsettled: map[string]bool{}} }

func workOf(members []Entry) (work int) {
	for i := range members {
		work += memberWork + onwardWork*count(members[i].Member.Onward) + len(members[i].Except)
	}
	return work
}

// familyFor returns as much of a family as a change to one of its dates needs. The members are
// needed to cancel dates, and to find the date's entry if its own UID has not found it.
func (ed Editor) familyFor(uid string, m Member, cancels, isFound bool) (family, error) {
	if cancels {
		return ed.family(uid)
	}
	f, err := ed.seriesAlone(uid)
	if err != nil || isFound {
		return f, err
	}
	taken, err := ed.mayBeTaken(uid, f, m)
	if err != nil || !taken {
		return f, err
	}
	return ed.family(uid)
}

// mayBeTaken reports whether a series could have a member for the same date as m.
func (ed Editor) mayBeTaken(uid string, f family, m Member) (bool, error) {
	taken, known := ed.batch.taken[uid]
	if !known {
		whole, err := ed.family(uid)
		if err != nil {
			return false, err
		}
		for _, en := range whole.members {
			taken = append(taken, en.Member)
		}
		ed.batch.taken[uid] = taken
	}
	const near = 2 * 24 * 60 * 60 // seconds; no two spellings of one date are further apart
	return slices.ContainsFunc(taken, func(other Member) bool {
		apart := other.Was.Unix() - m.Was.Unix()
		return -near < apart && apart < near && f.sameDate(other, m)
	}), nil
}

func (b *batch) take(uid string, m Member) {
	if taken, known := b.taken[uid]; known {
		b.taken[uid] = append(taken, m)
	}
}

// settleRest settles the families whose dates the mail has changed.
func (ed Editor) settleRest() error {
	for _, uid := range slices.Sorted(maps.Keys(ed.batch.unsettled)) {
		if err := ed.settleFamily(uid); err != nil {
			return err
		}
	}
	return nil
}

func (ed Editor) settleFamily(uid string) error {
	f, err := ed.family(uid)
	if err != nil {
		return err
	}
	return ed.settle(f)
}
