package gemini

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/plumbing/rawjson"
)

// maxWaiting is how many calls of one step can be tied to results. The results of any more are untrusted.
const maxWaiting = 256

// A ledger ties each result in a history to its call, with or without ids.
type ledger struct {
	step     []made // These are the calls of the model's latest step.
	answered bool   // A result has come since the last call, so the next call begins a step.
	count    int
	byOrder  bool // This is [API.ByOrder].
}

// A made is a call in the history.
type made struct {
	given, name string // These are the id and the name that the request has.
	id          string // This is the id that the judge knows. It is empty if the call cannot be told from another.
	at          int    // This is the index of its message.
	done        bool
}

func (x *exchange) addCall(f function, signature rawjson.Value) {
	l := &x.calls
	if l.answered {
		l.step = l.step[:0]
		l.answered = false
	}
	l.count++
	id := f.id
	if id == "" { // The first call's id tells conversations apart, and only a signature is unique.
		sign := signature.Body()
		id = "#" + strconv.Itoa(l.count) + sign[max(0, len(sign)-16):]
	}
	if len(l.step) < maxWaiting {
		l.step = append(l.step, made{given: f.id, name: f.name, id: id, at: len(x.Req.Messages)})
	}
	x.add(core.Called(core.Call{ID: id, Tool: f.name, Arguments: string(cmp.Or(f.payload, "{}"))}))
}

// answered returns the id of the call that a result answers. If the result could
// answer several calls of one tool, it returns only the tool.
func (x *exchange) answered(result function) (id, tool string) {
	l := &x.calls
	l.answered = true
	fits := func(call made) bool {
		return call.name == result.name && (call.given == result.id || call.given == "" || result.id == "")
	}
	at := slices.IndexFunc(l.step, func(call made) bool { return !call.done && fits(call) })
	if at < 0 {
		// The judge trusts no second result of a call, but it keeps that result's secrets.
		if earlier := slices.IndexFunc(l.step, fits); earlier >= 0 {
			return l.step[earlier].id, ""
		}
		return "#0", ""
	}
	call := &l.step[at]
	call.done = true
	for i := at + 1; i < len(l.step); i++ {
		if twin := &l.step[i]; !twin.done && fits(*twin) && !l.byOrder {
			x.blur(call)
			x.blur(twin)
		}
	}
	if call.id == "" {
		return "", call.name
	}
	return call.id, ""
}

// blur takes a call's id away, so that the judge ties results to its tool alone.
func (x *exchange) blur(call *made) {
	call.id = ""
	x.Req.Messages[call.at].ID = ""
}
