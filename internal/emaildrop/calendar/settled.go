package calendar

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
			return "you deleted it"
		case old.ByUser.Time != nil && named && shown.startsLike(en) && ed.mayBeOne(&shown, en):
			return "you have moved it to that time already"
		}
	}
	return ""
}
