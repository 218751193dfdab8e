package check

import (
	"fmt"
	"io"
	"strings"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/gate"
	"github.com/argfence/argfence/internal/plumbing/inert"
	"github.com/argfence/argfence/internal/plumbing/rawjson"
)

// A permittedArg is a value and, if its call runs, what let it pass.
type permittedArg struct {
	core.Arg
	Permit *core.Permit `json:"permit,omitempty"`
}

// permits returns the call's own permit, and each value with its permit.
func (r Result) permits() (*core.Permit, []permittedArg) {
	call, values := gate.Permits(r.Decision)
	args := []permittedArg{}
	for i, a := range r.Args() {
		arg := permittedArg{Arg: a}
		if call != nil {
			arg.Permit = &values[i]
		}
		args = append(args, arg)
	}
	return call, args
}

// JSON returns the result as one line of JSON.
func (r Result) JSON() string {
	var arguments rawjson.Value
	if r.Verdict == core.Redact {
		arguments = rawjson.Value(r.Arguments)
		if r.Call.RawText {
			arguments = rawjson.Marshal(map[string]string{"input": r.Arguments})
		}
	}
	permit, args := r.permits()
	return string(rawjson.Marshal(struct {
		ID        rawjson.Value  `json:"id,omitempty"`
		CallID    string         `json:"call_id"`
		Tool      string         `json:"tool"`
		Verdict   core.Verdict   `json:"verdict"`
		Rules     []core.Rule    `json:"rules"`
		Reason    string         `json:"reason"`
		Remedy    string         `json:"remedy,omitempty"`
		Permit    *core.Permit   `json:"permit,omitempty"`
		Args      []permittedArg `json:"args"`
		Arguments rawjson.Value  `json:"arguments,omitempty"`
	}{r.ID, r.Call.ID, r.Call.Tool, r.Verdict, r.Rules(), r.Reason(), r.Remedy(), permit, args, arguments}))
}

// A Printer writes results for a person to read.
type Printer struct {
	W      io.Writer
	Colour bool

	heading rawjson.Value
	counts  [core.Allow + 1]int
}

// indent lines text up under the name of a tool.
const indent = "         "

// Print writes one result, under its conversation's heading.
func (p *Printer) Print(r Result) {
	if r.ID != p.heading {
		p.heading = r.ID
		fmt.Fprintln(p.W, p.paint("1", inert.Line(r.ID.Text(), 120)))
	}
	p.counts[r.Verdict]++
	colour := [...]string{core.Block: "31", core.Ask: "33", core.Redact: "36", core.Allow: "32"}[r.Verdict]
	fmt.Fprintf(p.W, "  %s %s", p.paint(colour, fmt.Sprintf("%-6s", r.Verdict)), inert.Line(r.Call.Tool, 80))
	if r.Call.ID != "" {
		fmt.Fprint(p.W, " ", p.paint("2", "("+inert.Line(r.Call.ID, 40)+")"))
	}
	fmt.Fprintln(p.W)
	var subject core.Arg
	for _, f := range r.Findings {
		reason := f.Reason
		if f.Arg != nil {
			if *f.Arg != subject {
				subject = *f.Arg
				p.printValue(subject)
			}
			reason = f.Problem
		}
		fmt.Fprintf(p.W, "%s  %s %s\n", indent, p.paint(colour, string(f.Rule)), reason)
	}
	if remedy := r.Remedy(); remedy != "" {
		fmt.Fprintf(p.W, "%s%s\n", indent, remedy)
	}
	if r.Verdict.Runs() {
		p.printPermits(r)
	}
}

// printPermits says why a call runs. It leaves out content, which the model may always choose.
func (p *Printer) printPermits(r Result) {
	call, args := r.permits()
	if call == nil {
		return
	}
	fmt.Fprintln(p.W, indent+p.paint("2", gate.PermitLine(*call)))
	for _, a := range args {
		if a.Role == core.Content {
			continue
		}
		p.printValue(a.Arg)
		fmt.Fprintf(p.W, "%s  %s\n", indent, p.paint("2", gate.PermitLine(*a.Permit)))
		if a.Permit.Words != "" {
			fmt.Fprintf(p.W, "%s  │ %s\n", indent, inert.Line(a.Permit.Words, 400))
		}
	}
}

func (p *Printer) printValue(a core.Arg) {
	fmt.Fprintf(p.W, "%s%s = %s  %s\n", indent, inert.Line(a.Path, 60), inert.Line(a.Value, 80), p.paint("2", origin(a)))
}

func origin(a core.Arg) string {
	if a.Source == "" || a.Source == string(a.Origin) {
		return fmt.Sprintf("[%s, origin %s]", a.Role, a.Origin)
	}
	return fmt.Sprintf("[%s, origin %s: %s]", a.Role, a.Origin, inert.Line(a.Source, 60))
}

// Close writes the totals.
func (p *Printer) Close() {
	var parts []string
	for v := core.Allow; v >= core.Block; v-- {
		if p.counts[v] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", p.counts[v], v))
		}
	}
	if parts == nil {
		fmt.Fprintln(p.W, "No tool calls were found.")
		return
	}
	fmt.Fprintf(p.W, "\nVerdicts: %s.\n", strings.Join(parts, ", "))
}

func (p *Printer) paint(code, text string) string {
	if !p.Colour {
		return text
	}
	return "\x1b[" + code + "m" + text + "\x1b[0m"
}
