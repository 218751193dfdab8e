package calendar

import (
	"regexp"
	"slices"

	"github.com/argfence/argfence/internal/emaildrop/event"
	"github.com/argfence/argfence/internal/emaildrop/rules"
)

// announce applies an event that no word of its own calls a move. It is one all the same if the mail
// is a correction, or gives an entry's reservation at another time.
func (ed Editor) announce(e event.Event) (Outcome, error) {
	reply := len(ed.Mail.Thread) > 0
	if reply && !e.Offered {
		outcome, settled, err := ed.accept(e)
		if settled || err != nil {
			return outcome, err
		}
	}
	replaces := e.Revises || e.Booking != ""
	if !replaces && !ed.mayReplace(e, reply) {
		return ed.add(e)
	}
	m, err := ed.match(e)
	if err != nil {
		return Outcome{}, err
	}
	unchanged := slices.ContainsFunc(m.entries, func(en Entry) bool {
		sameTime := !e.Start.HasTime || en.AllDay || en.on(e.Start) == e.Start || e.Zone != nil && en.Start.Equal(e.Start.In(e.Zone))
		return ed.claimed[en.UID] || en.fallsOn(e.Start) && sameTime && (!e.Revises || e.Location == "")
	})
	if len(m.entries) == 0 && (e.Revises || e.Hinted) {
		return ed.addOrDoubt(e)
	}
	if len(m.entries) == 0 || unchanged {
		return ed.add(e)
	}
	en := &m.entries[0]
	// An entry may lack its booking number, but a flight leaves only once a day.
	sameFlight := flightNumber(e.Title) != "" && flightNumber(e.Title) == flightNumber(en.Title) && en.fallsOn(e.Start) && en.Bookings == nil
	if e.Revises || replaces && (m.clue == byBooking || sameFlight) {
		e.Action = event.Move
		return ed.followUp(m, e)
	}
	// The mail gives another time for what looks like the same event, and does not say why.
	near := e.Hinted || !m.clue.nameOnly() || en.fallsOn(e.Start)
	if replaces || !near || len(m.entries) > 1 || !m.voice.sure || ed.forged() || en.Cancelled || ed.over(en) ||
		en.Repeat != "" || rules.Distinct(en.event(), e) || ed.otherBooking(e, en) {
		if e.Hinted {
			return ed.addOrDoubt(e)
		}
		return ed.add(e)
	}
	ed.evidence = m.evidence()
	e.Action = event.Move
	return ed.doubt(m.entries, e)
}

// further matches the words which show that an event comes on top of others like it, or leads up to one.
var further = regexp.MustCompile(`(?i)\b(?:also|too|another|extra|additional|added|next|second|third|again|follow-up|return|arrive|doors)\b|次回|追加|[2２]回目`)

// mayReplace reports whether an announcement is worth comparing with the sender's earlier ones: it is
// all that a reply, or a mail about a booking or a flight, has to say, or its mail hints at a change.
func (ed Editor) mayReplace(e event.Event, reply bool) bool {
	about := reply || len(ed.numbers) > 0 || flightNumber(e.Title) != ""
	return (about && ed.lone || e.Hinted) && !e.Offered && e.Repeat == "" && !ed.Mail.Forwards && !further.MatchString(e.Quote)
}
