// Package operator shows the record to a person on a terminal. A record's text
// may be an attacker's, so all of it passes through package inert.
package operator

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"os/user"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/gate"
	"github.com/argfence/argfence/internal/plumbing/inert"
	"github.com/argfence/argfence/internal/store"
)

// User returns the name under which this process's decisions are recorded.
func User() string {
	if u, err := user.Current(); err == nil && u.Username != "" {
		return u.Username
	}
	return "uid " + strconv.Itoa(os.Getuid())
}

// A Printer writes records for a person to read.
type Printer struct {
	W      io.Writer
	Colour bool
}

const (
	bold, dim, marked = "1", "2", "1;7"
	whole             = 2000 // characters: more than a record keeps of any text
)

var colours = map[string]string{"block": "31", "ask": "33", "redact": "36", "allow": "32"}

func (p Printer) paint(code, text string) string {
	if !p.Colour {
		return text
	}
	return "\x1b[" + code + "m" + text + "\x1b[0m"
}

func (p Printer) headline(r store.Record, rest string) {
	word := inert.Line(cmp.Or(r.Verdict, r.Kind), 16)
	parts := []string{fmt.Sprintf("%5d", r.Seq), p.paint(dim, r.Time.Local().Format(time.DateTime)), p.paint(cmp.Or(colours[word], bold), fmt.Sprintf("%-7s", word))}
	if r.Tool != "" {
		parts = append(parts, p.paint(bold, inert.Line(r.Tool, 128)))
	}
	if len(r.Rules) > 0 {
		parts = append(parts, inert.Line(fmt.Sprint(r.Rules), 80))
	}
	if whose := strings.Trim(r.App+"/"+r.CallerName, "/"); whose != "" {
		parts = append(parts, p.paint(dim, "for "+inert.Line(whose, 100)))
	}
	if r.Observed && r.Verdict != core.Allow.String() {
		parts = append(parts, "(observed; it ran)")
	}
	fmt.Fprintln(p.W, strings.TrimRight(strings.Join(append(parts, rest), "  "), " "))
}

// Line writes a record on one line.
func (p Printer) Line(r store.Record) { p.headline(r, gist(r)) }

func gist(r store.Record) string {
	by := "by " + inert.Line(r.By, 100)
	switch r.Kind {
	case store.KindCall:
		return strings.TrimSpace(outcome(r.Fate) + "  " + values(r))
	case store.KindApprove:
		return fmt.Sprintf("call %d, %s, %s", r.Ref, inert.Name(string(r.Scope)), by)
	case store.KindDeny:
		return fmt.Sprintf("call %d, %s", r.Ref, by)
	case store.KindRelease:
		return fmt.Sprintf("call %d", r.Ref)
	case store.KindRevoke:
		return fmt.Sprintf("approval %d, %s", r.Ref, by)
	case store.KindReopen:
		return inert.Line(r.Reason, whole)
	case store.KindPrune:
		last, _, _ := strings.Cut(r.Pruned, ":")
		return "records up to " + inert.Name(last)
	}
	return by
}

// outcome says what became of a call, unless its verdict says so.
func outcome(f *store.Fate) string {
	if f == nil {
		return ""
	}
	by := ""
	if f.By != "" {
		by = " by " + inert.Line(f.By, 100)
	}
	switch f.Status {
	case store.FateApproved:
		if f.Release != 0 {
			return fmt.Sprintf("(approved%s; it ran once, in record %d)", by, f.Release)
		}
		if f.Ran {
			return "(approved" + by + "; it ran)"
		}
		return "(approved" + by + "; it has not run)"
	case store.FateRefused:
		if f.Seq != 0 {
			return fmt.Sprintf("(it did not leave the box; see call %d)", f.Seq)
		}
	case store.FateDenied, store.FatePending, store.FateExpired:
		return "(" + f.Status + by + ")"
	}
	return ""
}

// values returns a call's first few values that are no content.
func values(r store.Record) string {
	const most = 3
	var shown []string
	more := r.MoreArgs
	for _, a := range r.Args {
		switch {
		case a.Role == core.Content:
		case len(shown) == most:
			more++
		default:
			shown = append(shown, inert.Line(a.Path, 30)+"="+inert.Line(a.Value, 60))
		}
	}
	if more > 0 {
		shown = append(shown, fmt.Sprintf("and %d more", more))
	}
	return strings.Join(shown, ", ")
}

// indent lines text up under a headline's time.
const indent = "       "

// Call writes a call's record with its permits, and marks each value in the passage that it came from.
func (p Printer) Call(r store.Record) {
	p.headline(r, outcome(r.Fate))
	if r.Reason != "" {
		fmt.Fprintln(p.W, indent+inert.Line(r.Reason, whole))
	}
	if r.Permit != nil {
		fmt.Fprintln(p.W, indent+gate.PermitLine(*r.Permit))
	}
	for _, a := range r.Args {
		origin := fmt.Sprintf("%s, origin %s", a.Role, a.Origin)
		if a.Source != "" && a.Source != string(a.Origin) {
			origin += ": " + a.Source
		}
		fmt.Fprintf(p.W, "%s%s = %s  %s\n", indent, inert.Line(a.Path, whole), inert.Line(a.Value, whole), p.paint(dim, "["+inert.Line(origin, 120)+"]"))
		if a.From != "" {
			fmt.Fprintf(p.W, "%s  from %s\n", indent, inert.Line(a.From, whole))
		}
		if a.Permit != nil {
			fmt.Fprintf(p.W, "%s  %s\n", indent, gate.PermitLine(*a.Permit))
		}
		if a.Passage != nil {
			fmt.Fprintf(p.W, "%s  │ %s%s%s\n", indent, unmarked(a.Passage.Before), p.paint(marked, "⟦"+unmarked(a.Passage.Match)+"⟧"), unmarked(a.Passage.After))
		}
	}
	if r.MoreArgs > 0 {
		fmt.Fprintf(p.W, "%sand %d more values, which the record does not keep\n", indent, r.MoreArgs)
	}
	context := fmt.Sprintf("through %s, caller %.8s, conversation %.8s, policy %s", r.Surface, r.Caller, r.Conversation, r.Policy)
	if r.App != "" {
		context += ", application " + r.App
	}
	if r.CallerName != "" {
		context += ", for " + r.CallerName
	}
	fmt.Fprintln(p.W, indent+p.paint(dim, inert.Line(context, whole)))
}

// unmarked replaces the brackets that mark a value, so that a source's text cannot fake the mark.
func unmarked(text string) string {
	return strings.NewReplacer("⟦", "[", "⟧", "]").Replace(inert.Line(text, whole))
}

// Whole writes a call's record, and then all of the call, which is what an approval runs.
func (p Printer) Whole(w store.Waiting) {
	p.Call(w.Record)
	p.arguments(w)
}

// Waiting writes an entry of the queue, with all of its call.
func (p Printer) Waiting(w store.Waiting) {
	state := "(until " + w.Expires.Local().Format("15:04") + ")"
	if w.Held {
		state = "(the agent is waiting)"
	}
	if w.Count > 1 {
		state += fmt.Sprintf(" (made %d times)", w.Count)
	}
	p.headline(w.Record, state+"  "+values(w.Record))
	p.arguments(w)
}

func (p Printer) arguments(w store.Waiting) {
	length := "1 line"
	if n := strings.Count(w.Whole, "\n"); n > 0 {
		length = fmt.Sprintf("%d lines", n+1)
	}
	fmt.Fprintln(p.W, indent+p.paint(bold, "The whole call:"))
	for line := range strings.SplitSeq(w.Whole, "\n") {
		fmt.Fprintln(p.W, indent+"  "+strings.Map(printable, line))
	}
	// The length comes last, where it stays in view when the call has scrolled away.
	fmt.Fprintln(p.W, indent+p.paint(dim, fmt.Sprintf("End of call %s (%s).", inert.Line(w.Shown().String(), 40), length)))
}

// printable replaces control characters. A whole copy has none, unless someone edited the store.
func printable(r rune) rune {
	if r == '\t' || unicode.IsPrint(r) {
		return r
	}
	return unicode.ReplacementChar
}

// Remembered writes a remembered approval on one line.
func (p Printer) Remembered(r store.Remembered) {
	scope := "always"
	if r.Conversation != "" {
		scope = "one conversation, until " + r.Expires.Local().Format(time.DateTime)
	}
	if r.App != "" {
		scope += "; application " + inert.Name(r.App)
	}
	fmt.Fprintf(p.W, "%5d  %s  %s\n", r.ID, gate.Covers(r.Approval), p.paint(dim, fmt.Sprintf("(%s; by %s; caller %.8s; %s)", scope, inert.Line(r.By, 100), inert.Name(r.Caller), r.Shown())))
}
