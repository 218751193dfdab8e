package proxy

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/argfence/argfence"
	"github.com/argfence/argfence/internal/approval"
	"github.com/argfence/argfence/internal/inert"
	"github.com/argfence/argfence/internal/rawjson"
	"github.com/argfence/argfence/internal/wire"
)

// A stop is what a program is told about a call that was refused or redacted.
type stop struct {
	Tool    string           `json:"tool"`
	Verdict argfence.Verdict `json:"verdict"`
	Rules   []argfence.Rule  `json:"rules"`
	Reason  string           `json:"reason"`
	Code    string           `json:"approval_code,omitempty"`
}

// conclude tells the client what was stopped and delivers the rest. If the last
// reply gave nothing usable and prose is ruled out, the answer is a typed error.
func (s *session) conclude(o wire.Outcome, usable bool) error {
	o.Notices = map[int]string{}
	var stops []stop
	for i, r := range s.stopped {
		if slices.ContainsFunc(s.stopped[:i], r.sameCall) {
			continue
		}
		code, notice := s.file(r)
		stops = append(stops, stop{r.call.Tool, r.Verdict, r.Rules(), r.Reason(), code})
		o.Notices[r.call.Choice] = paragraphs(o.Notices[r.call.Choice], notice)
	}
	if stops != nil {
		o.Report = rawjson.Marshal(map[string]any{"stopped": stops})
	}
	if s.request.Structured || s.Policy.UntrustedPrompt() {
		if !usable {
			return s.refusal(o)
		}
		o.Notices = nil
	} else if len(o.Calls) == 0 {
		o.Notices[0] = paragraphs(s.reminders(), o.Notices[0])
	}
	o.Changed = stops != nil || o.Notices[0] != ""
	s.deliver(o)
	return nil
}

// refusal returns the typed error. Applications often show an error's message,
// so under "prompt: untrusted" it explains nothing.
func (s *session) refusal(o wire.Outcome) *wire.Error {
	e := &wire.Error{Status: http.StatusForbidden, Code: "argfence_refused", Message: "argfence refused the model's tool call.", Report: o.Report}
	if s.Policy.UntrustedPrompt() {
		e.Report = "{}"
	} else if notice := o.Notices[0]; notice != "" {
		e.Message = notice
	}
	return e
}

func (r ruling) sameCall(other ruling) bool {
	return r.call.Choice == other.call.Choice && r.call.Tool == other.call.Tool && r.call.Arguments == other.call.Arguments
}

// file returns a ruling's notice and, if the user may approve the call, its code.
// Where the notice is all that the model will hear, it has the remedy.
func (s *session) file(r ruling) (code, notice string) {
	tool := inert.Name(r.call.Tool)
	if r.Verdict == argfence.Redact {
		return "", fmt.Sprintf("%s Removed a secret from %s. %s", approval.Marker, tool, r.Reason())
	}
	notice = fmt.Sprintf("%s%s%s. %s", argfence.NoticePrefix, tool, summary(r.Decision), r.Reason())
	if r.untold {
		notice += " " + r.Remedy()
	}
	if !r.Approvable() || s.Policy.UntrustedPrompt() {
		return "", notice
	}
	code = approval.NewCode()
	notice += " To run it anyway, reply: approve " + code
	r.call.Choice = 0
	s.book.Add(code, &approval.Refusal{
		Call: r.call, Notice: notice, Caller: callerOf(s.r), Thread: s.thread(), Expires: s.Now().Add(approval.Lifetime),
	}, s.Now())
	return code, notice
}

// summary shows what a person would approve: every destination, since one more
// could hide among many, and the first few of the other values.
func summary(d argfence.Decision) string {
	const mostOthers, mostDestinations = 6, 50
	var shown []string
	room := map[bool]int{false: mostOthers, true: mostDestinations}
	args := d.Args()
	for _, a := range args {
		if destination := a.Role == argfence.Destination; room[destination] > 0 {
			room[destination]--
			shown = append(shown, inert.Name(a.Path)+" "+inert.Quote(a.Value))
		}
	}
	if more := len(args) - len(shown); more > 0 {
		shown = append(shown, fmt.Sprintf("and %d more values", more))
	}
	if shown == nil {
		return ""
	}
	return " (" + strings.Join(shown, ", ") + ")"
}

func paragraphs(a, b string) string {
	if a == "" || b == "" {
		return a + b
	}
	return a + "\n\n" + b
}
