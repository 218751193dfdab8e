package calendar

import "github.com/argfence/argfence/internal/emaildrop/event"

// stillCounts reports whether the mail may be about an entry. It is not about one that may have been
// forged and that the user deleted, or else a forgery could keep the real event out.
func (ed Editor) stillCounts(old *Entry) bool {
	return !old.ByUser.Deleted || !old.Unauthentic || ed.forged()
}

// settledByUser says why a new entry is not wanted, if it would bring back one of its neighbours that
// the user deleted, or double one that the user moved to its time.
func (ed Editor) settledByUser(neighbours []Entry, en *Entry) string {
	for _, old := range neighbours {
		if old.ByUser.Count == 0 || !ed.stillCounts(&old) {
			continue
		}
		named := sameTitle(plainName(old.Title), plainName(en.Title))
		shown := old.Shown()
		switch {
		case old.ByUser.Deleted && named && ed.mayBeOne(&old, en):
			return deleted
		case old.ByUser.Time != nil && named && shown.startsLike(en) && ed.mayBeOne(&shown, en):
			return "you have moved it to that time already"
		}
	}
	return ""
}

// matchMoved matches a follow-up that names an event by the day to which the user moved it. It returns
// the follow-up as if it had named the day that the mails gave.
func (ed Editor) matchMoved(none match, e event.Event) (match, event.Event, error) {
	old, stated := oldStart(e)
	if !stated {
		return none, e, nil
	}
	found, err := ed.findAll(dayKey(organisation(ed.Mail.From), old))
	for _, en := range found {
		if en.ByUser.Time == nil || en.Repeat != "" || !new(en.Shown()).fallsOn(old) {
			continue
		}
		restated := e
		restated.Was = en.wall()
		if e.Action == event.Cancel {
			restated.Start = en.wall()
		}
		m, err := ed.match(restated)
		if err != nil || len(m.entries) == 1 && m.entries[0].UID == en.UID {
			return m, restated, err
		}
	}
	return none, e, err
}

// asSeen returns the outcome of a change as the user meets it, since their own changes lie over a mail's.
func (en *Entry) asSeen(o Outcome) Outcome {
	overlay(&o.Title, en.ByUser.Title)
	if o.Verb != Changed {
		return o
	}
	if en.ByUser.Deleted {
		return Outcome{Verb: Ignored, Title: o.Title, Reason: deleted}
	}
	if conflicts := en.conflicts(); conflicts != nil {
		return Outcome{Verb: Flagged, Title: o.Title, Reason: conflicts[0]}
	}
	return o
}
