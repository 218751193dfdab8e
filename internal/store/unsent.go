package store

import "slices"

// SurfaceBox is the surface of the requests that try to leave a box.
const SurfaceBox = "box"

// A box can still stop a request that was released. It then records a call of one of these tools, whose Ref is that request.
const (
	ToolPrivate = "box_private" // its host has a private address, which is judged in turn
	ToolUnsent  = "box_unsent"  // it could not be sent
)

// isForAnotherRequest reports whether a decision is a release that went to another of a box's requests.
// Elsewhere, identical calls are tries of one call. In a box each is a request, which leaves or stays by itself.
func isForAnotherRequest(decision Record, call *Record) bool {
	return call.Surface == SurfaceBox && decision.UsedBy != 0 && decision.UsedBy != call.Seq
}

// noteUnsent corrects the fate of each call that a box stopped after its release. The calls are in order.
func (f *fates) noteUnsent(calls []*Record) {
	released := slices.DeleteFunc(slices.Clone(calls), func(r *Record) bool { return r.Surface != SurfaceBox || !r.Fate.Ran })
	if len(released) == 0 {
		return
	}
	stops := map[int64]Record{}
	for _, stop := range f.stopsAfter(released[0], released[len(released)-1]) {
		stops[stop.Ref] = stop
	}
	for _, call := range released {
		if stop, ok := stops[call.Seq]; ok {
			call.Fate = &Fate{Status: FateRefused, Time: stop.Time, Seq: stop.Seq}
		}
	}
}

// stopsAfter returns the calls that may have stopped a request between first and last.
func (f *fates) stopsAfter(first, last *Record) []Record {
	const page = 256
	// The request may wait for a person, and so may the call that follows it.
	until := last.Time.Add(2 * RequestLifetime)
	var checks []Record
	for after := first.Seq; ; {
		// A decision about such a call has its tool and a Ref too, but stops nothing.
		more := f.find(Filter{After: after, Limit: page}, having("kind", KindCall), having("tool", ToolPrivate, ToolUnsent), having("notable", "yes"))
		checks = append(checks, more...)
		if len(more) < page || more[page-1].Time.After(until) {
			break
		}
		after = more[page-1].Seq
	}
	own := &fates{lookup: f.lookup, approvals: f.approvals}
	// An older release does not name the call that used it. It likely went to one that was made after the approval.
	usedBy := map[int64]int64{}
	for i := range checks {
		fate := own.of(&checks[i])
		checks[i].Fate = &fate
		if fate.Release != 0 && fate.Seq < checks[i].Seq {
			usedBy[fate.Release] = checks[i].Seq
		}
	}
	f.err = own.err
	return slices.DeleteFunc(checks, func(r Record) bool {
		user := usedBy[r.Fate.Release]
		return r.Fate.Ran && (user == 0 || user == r.Seq)
	})
}
