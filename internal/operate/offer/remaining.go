package offer

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/core/value"
	"github.com/argfence/argfence/internal/plumbing/inert"
	"github.com/argfence/argfence/internal/plumbing/lazy"
	"github.com/argfence/argfence/internal/plumbing/rawjson"
)

// A cause is what the rules object to: an argument of a tool or, with no argument, the whole call.
type cause struct{ tool, arg string }

// A blocker is a cause with the stops that have it.
type blocker struct {
	cause
	stops      []place
	finding    core.Finding // of the first stop
	hasAddress bool         // in some stop, the argument is a recipient's mail address
}

const maxBlockers = 20

var (
	listIndex = lazy.Regexp(`\[\d+\]`)
	// literal matches a value that is short enough to check by eye, and that is no pattern.
	literal = lazy.Regexp(`^[\w .:/#@+-]{1,60}$`)
)

// PrintRemaining names the tool and argument behind each stop that none of the offers spares.
// Where a line of policy would lift the objection, it shows that line. It is no offer, because its value is the model's.
func (t *Tuner) PrintRemaining(out io.Writer, offers []Offer) {
	blockers := t.blockers(offers)
	if blockers == nil {
		return
	}
	fmt.Fprintln(out, "\nNo offer would let the calls below through. Any of them may be an attack.")
	if t.Traffic.Estimate {
		fmt.Fprintln(out, "Running the agent under --observe first may bring more offers.")
	}
	for _, b := range blockers[:min(len(blockers), maxBlockers)] {
		name := inert.Name(b.tool)
		if b.arg != "" {
			name += "." + inert.Name(b.arg)
		}
		fmt.Fprintf(out, "\n  %s, stops: %d. One is %s\n    Why:  %s\n", name, len(b.stops), t.Traffic.show(b.stops[0]), b.finding.Reason)
		if line := t.lineFor(b); line != "" {
			fmt.Fprintf(out, "    Add:  %s\n          to the policy, but only if that value is safe whoever chooses it.\n", line)
		}
	}
	if len(blockers) > maxBlockers {
		fmt.Fprintf(out, "\n  There are %d more. argfence log says why each call was stopped.\n", len(blockers)-maxBlockers)
	}
	if slices.ContainsFunc(blockers, func(b *blocker) bool { return b.hasAddress }) {
		fmt.Fprintf(out, "\nSome of these calls send mail. To allow every address at a mail domain of your own, %s.\n", t.howToAllowDomain())
	}
}

// howToAllowDomain leaves the domain for the person to fill in, because one from a stopped call may be an attacker's.
func (t *Tuner) howToAllowDomain() string {
	if t.Drafted {
		return "run this command again with --force --domain YOUR-DOMAIN"
	}
	return `add "*@YOUR-DOMAIN" to the policy's destinations`
}

func isAboutAddress(f core.Finding) bool {
	return f.Arg != nil && f.Arg.Role == core.Destination && value.Parse(f.Arg.Value).Kind == value.Address
}

// blockers returns the causes of the stops that no offer spares, the most frequent first.
func (t *Tuner) blockers(offers []Offer) (all []*blocker) {
	spared := map[place]bool{}
	for _, o := range offers {
		for _, p := range o.spared {
			spared[p] = true
		}
	}
	current := t.policyWith(nil)
	lasting := t.objections(t.policyWith(without(t.candidates, t.declined)))
	byCause := map[cause]*blocker{}
	t.Traffic.judge(current, func(p place, d core.Decision) {
		if d.Verdict.Runs() || spared[p] {
			return
		}
		causeOf := func(f core.Finding) cause { return t.causeOf(p, f) }
		findings := slices.DeleteFunc(slices.Clone(d.Findings), func(f core.Finding) bool { return f.Verdict.Runs() })
		// An objection that some loosening lifts is not why the offers ran out.
		isLifted := func(f core.Finding) bool { return !slices.Contains(lasting[p], causeOf(f)) }
		if rest := slices.DeleteFunc(slices.Clone(findings), isLifted); len(rest) > 0 {
			findings = rest
		}
		for _, f := range findings {
			b := byCause[causeOf(f)]
			if b == nil {
				b = &blocker{cause: causeOf(f), finding: f}
				byCause[b.cause] = b
				all = append(all, b)
			}
			b.hasAddress = b.hasAddress || isAboutAddress(f)
			if len(b.stops) == 0 || b.stops[len(b.stops)-1] != p {
				b.stops = append(b.stops, p)
			}
		}
	})
	slices.SortStableFunc(all, func(a, b *blocker) int { return len(b.stops) - len(a.stops) })
	return all
}

func (t *Tuner) causeOf(p place, f core.Finding) cause {
	c := cause{tool: t.Traffic.step(p).Tool}
	if f.Arg != nil {
		c.arg = listIndex().ReplaceAllString(f.Arg.Path, "")
	}
	return c
}

// objections returns what a policy objects to in each call. It is empty for a policy that was not valid.
func (t *Tuner) objections(policy *core.Policy) map[place][]cause {
	causes := map[place][]cause{}
	if policy == nil {
		return causes
	}
	t.Traffic.judge(policy, func(p place, d core.Decision) {
		for _, f := range d.Findings {
			causes[p] = append(causes[p], t.causeOf(p, f))
		}
	})
	return causes
}

// lineFor returns a line that grants the value of a blocker's first stop, if that lifts the objection to it.
// It gives none for a destination, because one that no user typed is just what an attack needs.
func (t *Tuner) lineFor(b *blocker) string {
	arg, stop := b.finding.Arg, b.stops[0]
	if arg == nil || arg.Role != core.Target || !literal().MatchString(arg.Value) || !plainName().MatchString(b.tool+b.arg) {
		return ""
	}
	path := []string{"tools", b.tool, "args", b.arg}
	text, err := t.Text()
	if err != nil {
		return ""
	}
	text, err = edited(text, []edit{set("target", append(path, "role")...), add(arg.Value, append(path, "allow")...)}, t.aliases)
	if err != nil {
		return ""
	}
	policy, err := core.ParsePolicy([]byte(text))
	if err != nil {
		return ""
	}
	isLifted := false
	isIt := func(step int) bool { return step == stop.step }
	core.Replay(t.Traffic.Conversations[stop.conversation], policy, isIt, func(_ int, d core.Decision) {
		isLifted = !slices.ContainsFunc(d.Findings, func(f core.Finding) bool { return f.Arg != nil && f.Arg.Path == arg.Path })
	})
	if !isLifted {
		return ""
	}
	return fmt.Sprintf("%s: {role: target, allow: [%s]}", strings.Join(path, "."), rawjson.Marshal(arg.Value))
}
