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

// A runFinder follows the reading of one history.
type runFinder struct {
	known   *Known
	request *Request
	reader  *rawjson.Reader
	read    ElementReader

	isInRun bool // The reader is inside a run that is not known.
	start   rawjson.Mark
	key     runKey
}

// beforeElement ends the current run if it is long enough, and then passes over the known runs that come next.
// Since a run ends with a comma, the reader still stands before an element afterwards.
func (f *runFinder) beforeElement() {
	if f.known == nil {
		return
	}
	if f.isInRun {
		stretch := f.reader.Since(f.start)
		if len(stretch.Text) < shortestRun {
			return
		}
		if len(stretch.Text) <= longestRun && f.known.wants(f.key) {
			f.known.keep(f.key, readAgain(stretch, f.read))
		}
		f.isInRun = false
	}
	for rest := f.reader.Rest(); len(rest) > shortestRun; rest = f.reader.Rest() {
		f.key = f.known.keyOf(rest[:shortestRun])
		found := f.known.find(f.key)
		if found == nil || !f.reader.Skip(found.Stretch) {
			f.isInRun, f.start = true, f.reader.Mark()
			return
		}
		f.known.renew(f.key)
		f.request.makeRoom(len(found.Messages), f.reader.Offset())
		f.request.Add(found.Messages...)
		f.request.Asides = append(f.request.Asides, found.Asides...)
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
