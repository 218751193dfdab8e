package extract

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/argfence/argfence"
	"github.com/argfence/argfence/internal/control"
	"github.com/argfence/argfence/internal/core/dates"
	"github.com/argfence/argfence/internal/emaildrop/event"
	"github.com/argfence/argfence/internal/plumbing/inert"
)

// policyText says that every argument of create_event must be written in a source.
// Its parameter takes further rules to switch off.
const policyText = `
version: 1
rules: {P6: off%s} # The calendar is the reader's own, and a joining link needs its passcode.
tools:
  create_event:
    effect: write
    args: {start: grounded, end: grounded, title: grounded, place: grounded, link: grounded}
`

var policy = mustParse(fmt.Sprintf(policyText, ""))

// policyWithout returns the policy without the rules that are off. Only the
// scorecard switches any off, to show what each is worth.
func policyWithout(off control.Off) *argfence.Policy {
	var settings string
	for _, rule := range []control.Name{"P1", "P2", "P3", "P4", "P5", "P7"} {
		if off.Has(rule) {
			settings += ", " + string(rule) + ": off"
		}
	}
	if settings == "" {
		return policy
	}
	return mustParse(fmt.Sprintf(policyText, settings))
}

// reconcile adds to result the parts of each proposal that the mail supports.
func reconcile(result *Result, src *source, proposals []proposal, off control.Off) {
	// The mail's text is the only source. The prompt and the Date header stay
	// out, or a model could pass off the day of sending as an event's.
	fence := argfence.NewConversation(policyWithout(off), argfence.Tool{Name: "create_event"})
	fence.Now = src.opts.Now
	fence.Add(argfence.Attachment(src.text))

	for _, p := range proposals {
		report := func(what string) {
			if line := inert.Quote(p.title) + ": " + what; !slices.Contains(result.Dropped, line) {
				result.Dropped = append(result.Dropped, line)
			}
		}
		e, ok := p.event(src.opts)
		if !ok {
			report("the event, since " + inert.Quote(p.date) + " is no date")
			continue
		}
		e.Start, e.End = src.likeliest(e.Start), src.likeliest(e.End)
		e, refusals, ok := admit(fence, e)
		if ok {
			e, ok = src.withoutHours(src.complete(e))
			if !ok {
				refusals = []refusal{{"event", "its sentence gives opening hours"}}
			} else if src.past(e) {
				ok = false
				refusals = []refusal{{"event", e.Start.String() + " was past when the mail was written"}}
			}
		}
		for _, r := range refusals {
			report(r.explain(e))
		}
		if ok && !slices.ContainsFunc(result.Events, func(kept event.Event) bool { return covers(kept, e) }) {
			result.Events = append(result.Events, e)
		}
	}
}

// A refusal says why an event, or one part of it, was not kept.
type refusal struct{ part, reason string }

// explain describes r for the user. It needs the event as it was kept, because the mail may have
// supplied the refused part.
func (r refusal) explain(kept event.Event) string {
	if r.part == "event" {
		return "the event, since " + r.reason
	}
	if own := map[string]string{"time": clock(kept.Start), "end": when(kept.End, kept.End), "title": kept.Title}[r.part]; own != "" {
		return fmt.Sprintf("the model's guess at its %s, since %s; the mail's own %s is used", r.part, r.reason, inert.Quote(own))
	}
	return fmt.Sprintf("its %s, since %s", r.part, r.reason)
}

// admit takes out of e whatever the fence refuses, until the call may run or
// the day itself is refused. Each round takes something out, so it ends.
func admit(fence *argfence.Conversation, e event.Event) (_ event.Event, refusals []refusal, ok bool) {
	for {
		decision := fence.Judge(createEvent(e))
		if decision.Verdict.Runs() {
			return e, refusals, true
		}
		arg := decision.Findings[0].Arg
		if arg == nil {
			return e, []refusal{{"event", decision.Reason()}}, false
		}
		reason := fmt.Sprintf("%s is not in the mail (%s)", inert.Quote(arg.Value), decision.Findings[0].Rule)
		name, _, _ := strings.Cut(arg.Path, "[")
		switch {
		case name == "title":
			e.Title = ""
		case name == "place":
			e.Location = ""
		case name == "link":
			e.Link = ""
		case name == "end":
			e.End = dates.Stamp{}
		case name == "start" && e.Start.HasTime && fence.Judge(createEvent(event.Event{Start: e.Start.Date()})).Verdict.Runs():
			name = "time"
			e.Start = e.Start.Date()
		default:
			return e, []refusal{{"event", reason}}, false
		}
		refusals = append(refusals, refusal{name, reason})
	}
}

// createEvent returns the call that would put e in a calendar. The title is passed as a list of words
// and the place as a list of lines, so the model may rearrange them but cannot add any.
func createEvent(e event.Event) argfence.Call {
	args := map[string]any{
		"start": e.Start.String(),
		"title": words(e.Title),
		"place": addressLines(strings.ReplaceAll(e.Location, ", ", "\n")),
		"link":  e.Link,
	}
	if e.End != (dates.Stamp{}) {
		args["end"] = e.End.String()
	}
	text, _ := json.Marshal(args) // strings always encode
	return argfence.Call{Tool: "create_event", Arguments: string(text)}
}

func mustParse(text string) *argfence.Policy {
	p, err := argfence.ParsePolicy([]byte(text))
	if err != nil {
		panic(err)
	}
	return p
}
