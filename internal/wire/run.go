package wire

import (
	"slices"

	"github.com/argfence/argfence/internal/plumbing/rawjson"
)

// An agent sends its history again with each turn. This file cuts a history into runs of
// elements, so that the runs which were read for an earlier request need only be compared.

const (
	// A run ends at the first element that starts shortestRun bytes or more after it. So
	// a history that has grown at its end is cut in the same places as before.
	shortestRun = 16 << 10
	// A longer run is mostly one text or file, which is as quick to read as to compare.
	longestRun = 128 << 10
)

// A run is some consecutive elements, each with the comma after it, and what they hold. It never changes.
type run struct {
	rawjson.Stretch
	History
}

// skipKnown ends the current run if it is long enough, and then passes over the known runs that come next.
// Since a run ends with a comma, the reader still stands before an element afterwards.
func (l *listReader) skipKnown() {
	if l.known == nil {
		return
	}
	if l.isInRun {
		stretch := l.reader.Since(l.runStart)
		if len(stretch.Text) < shortestRun {
			return
		}
		if len(stretch.Text) <= longestRun && l.known.wants(l.runKey) {
			l.known.keep(l.runKey, readAgain(stretch, l.read))
		}
		l.isInRun = false
	}
	for rest := l.reader.Rest(); len(rest) > shortestRun; rest = l.reader.Rest() {
		l.runKey = l.known.keyOf(rest[:shortestRun])
		found := l.known.find(l.runKey)
		if found == nil || !l.reader.Skip(found.Stretch) {
			l.isInRun = true
			l.runStart = l.reader.Mark()
			return
		}
		l.known.renew(l.runKey)
		l.makeRoom(len(found.Messages))
		l.history.Add(found.Messages...)
		l.history.Asides = append(l.history.Asides, found.Asides...)
	}
}

// readAgain reads a run from a copy of its text. The messages that were read
// first point into the request's body, and would keep all of it in memory.
func readAgain(stretch rawjson.Stretch, read ElementReader) *run {
	list := "[" + stretch.Text
	stretch.Text = list[1:]
	var history History
	reader := rawjson.NewReader(list)
	for range reader.Array() {
		if reader.Rest() == "" {
			break
		}
		read(&history, reader)
	}
	history.Messages = slices.Clone(history.Messages) // This drops the list's spare room.
	return &run{stretch, history}
}
