package argfence

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/argfence/argfence/internal/inert"
	"github.com/argfence/argfence/internal/rawjson"
	"github.com/argfence/argfence/internal/secrets"
	"github.com/argfence/argfence/internal/value"
)

// rules are the checks, in the order of their findings.
var rules = []struct {
	id    Rule
	check func(*judgement)
}{
	{P1, (*judgement).askedFor},
	{P2, (*judgement).knownDestinations},
	{P3, (*judgement).privateData},
	{P4, (*judgement).chosenTargets},
	{P5, (*judgement).instructions},
	{P6, (*judgement).secrets},
	{P7, (*judgement).groundedFacts},
}

// A judgement is the judging of one call.
type judgement struct {
	*action
	c        Conversation // a copy, which later messages do not reach
	grant    *Grant
	tainted  bool
	approved bool // a remembered approval has all of its values

	search *value.Search

	rule     Rule // the one being checked
	findings []Finding
	redacted string // the arguments without their secrets

	firstPages map[string]int      // see siteLink
	loads      *bool               // see mayLoadLinks
	hidden     *secrets.Finder     // see hiddenValues
	examples   map[string][]string // see namedDestinations
	lastRecord struct {
		record *record
		role   Role
		named  bool
	}
}

// A call may take this many steps of a [value.Search], and more for each byte of it and of the messages.
const (
	baseSteps    = 4_000_000
	stepsPerByte = 8
)

func (c *Conversation) newJudgement(act *action) *judgement {
	search := &value.Search{Now: c.Now, Steps: baseSteps + stepsPerByte*(c.bytes+len(act.doc))}
	return &judgement{action: act, c: *c, grant: cmp.Or(c.Grant, noGrant), search: search}
}

// afford charges the search for some comparisons of short texts, and reports whether it may go on.
func (j *judgement) afford(comparisons int) bool { return j.search.Spend(8 * comparisons) }

// Judge decides whether call may run, going by the messages added so far. If it
// runs, add it with [Called] before judging the next, even one of the same reply.
func (c *Conversation) Judge(call Call) Decision {
	c.noticeNewTools()
	d := c.judgeWithRedactions(call)
	if !d.Approvable() || !d.judged.hasUndeclared || d.Verdict == Block {
		return d
	}
	// A tool ignores the keys that it does not know, so adding one must never help the model.
	call.Arguments = string(declaredPart(rawjson.Value(d.judged.doc), d.judged.schema))
	declared := c.judgeWithRedactions(call)
	if declared.Verdict < d.Verdict && !declared.Verdict.Runs() {
		d.Verdict, d.Findings = declared.Verdict, slices.Concat(declared.Findings, d.Findings)
		sortFindings(d.Findings)
	}
	return d
}

func (c *Conversation) judgeWithRedactions(call Call) Decision {
	d := c.judgeAsWritten(call)
	if !d.Approvable() || d.Arguments == call.Arguments {
		return d
	}
	// Redaction changes the arguments, and "[redacted]" could complete a link, so judge the redacted call too.
	call.Arguments = d.Arguments
	again := c.judgeAsWritten(call)
	if again.Verdict.Runs() || again.Verdict > d.Verdict {
		return d
	}
	// P6 is told from the text that had the secrets.
	again.Findings = slices.Concat(
		slices.DeleteFunc(again.Findings, func(f Finding) bool { return f.Rule == P6 }),
		slices.DeleteFunc(d.Findings, func(f Finding) bool { return f.Rule != P6 }))
	sortFindings(again.Findings)
	return again
}

func sortFindings(findings []Finding) {
	slices.SortStableFunc(findings, func(a, b Finding) int { return cmp.Compare(a.Rule, b.Rule) })
}

func (c *Conversation) judgeAsWritten(call Call) Decision {
	act, err := c.parse(call)
	if err != nil {
		return malformed("The arguments cannot be read safely: "+inert.Line(err.Error(), 200)+".", "Give the arguments as one JSON object, with each key once.")
	}
	if open, taken := c.open.get(call.ID); taken && call.ID != "" && open.tool != call.Tool {
		return malformed("Another tool's call has the same id, so their results could not be told apart.", "Give each call its own id.")
	}
	j := c.newJudgement(act)
	j.tainted, j.redacted = c.Tainted(), call.Arguments
	j.applyApprovals()
	for _, rule := range rules {
		if c.policy.rules[rule.id] != Allow {
			j.rule = rule.id
			rule.check(j)
		}
	}
	if j.search.Spent() {
		return malformed("The values take so many comparisons that the limit on searching was reached.", "Use fewer or shorter values in one call.")
	}
	verdict := Allow
	for _, f := range j.findings {
		verdict = min(verdict, f.Verdict)
	}
	return Decision{Verdict: verdict, Findings: j.findings, Effect: act.effect, Arguments: j.redacted, judged: j}
}

func malformed(reason, remedy string) Decision {
	return Decision{Effect: Irreversible, Findings: []Finding{{Rule: Malformed, Problem: reason, Reason: reason, Remedy: remedy}}}
}

// maxFindings is how many objections of one rule and verdict are spelt out.
const maxFindings = 5

// object records the current rule's objection to a value, or to the whole call if a is nil.
func (j *judgement) object(verdict Verdict, a *argument, problem string, remedy func(*argument) string) {
	if j.settled(verdict) {
		return
	}
	f := Finding{Rule: j.rule, Verdict: j.configured(verdict), Problem: problem, Reason: problem, Remedy: remedy(a)}
	if a != nil {
		f.Arg, a.objected = j.describe(a), true
		f.Reason = fmt.Sprintf("%s %s", j.attribution(a, f.Arg), problem)
	}
	j.findings = append(j.findings, f)
}

// configured returns the verdict that the policy sets for the current rule, or else its own.
func (j *judgement) configured(verdict Verdict) Verdict {
	if set, ok := j.c.policy.rules[j.rule]; ok {
		return set
	}
	return verdict
}

// settled reports whether more objections from the current rule would change
// nothing, which spares a search of the conversation for each further value.
func (j *judgement) settled(verdict Verdict) bool {
	n := 0
	for _, f := range j.findings {
		if f.Rule == j.rule && f.Verdict == j.configured(verdict) {
			n++
		}
	}
	return n == maxFindings
}
