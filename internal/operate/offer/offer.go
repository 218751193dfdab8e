// Package offer finds the loosenings of a policy that would have spared stops in some traffic.
//
// Every count comes from judging that traffic again under the loosened policy. An attacker can
// plant traffic, so being frequent makes nothing a candidate: candidates.go says what does.
// Nothing is applied until a person accepts it.
package offer

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/operate/draft"
)

// A Loosening is one claim about the application, which a person can accept by its name.
type Loosening struct {
	Name  string   `json:"name"`
	Claim string   `json:"claim"` // what must be true
	Risk  string   `json:"risk"`  // what an attack could then do
	Lines []string `json:"lines"` // its edits, as dotted paths

	rank  rank
	tool  string // the tool that it is about, or empty if it is about all
	edits []edit
}

// An Offer is a set of loosenings that spare some stop together, and not with any one left out.
type Offer struct {
	Loosenings []*Loosening `json:"loosenings"`
	Spares     int          `json:"spares"`           // stops of the traffic that would have run
	Adds       int          `json:"adds"`             // calls that ran and would have been stopped
	Estimate   bool         `json:"estimate"`         // the counts come from the log, and not from conversations
	Example    string       `json:"example"`          // a call that it spares
	Others     []string     `json:"others,omitempty"` // the other calls that it spares, since any may be an attacker's
	Holes      []string     `json:"holes,omitempty"`  // what generated attacks could newly do

	spared []place
}

// Names returns the names by which to accept the offer.
func (o Offer) Names() (names []string) {
	for _, l := range o.Loosenings {
		names = append(names, l.Name)
	}
	return names
}

// Config says what to tune.
type Config struct {
	Policy  string // its text
	Drafted bool   // nobody wrote its entries, so a pack may replace them
	Traffic Traffic
	Packs   []string // those that the tools resemble
	// Holes, if set, returns a sentence for each thing that an attack can do under a policy.
	Holes func(policy string) []string
}

// A Tuner holds a policy, and the choices that a person has made about it so far.
type Tuner struct {
	Config
	// Notes say what was not offered, where a person might expect it.
	Notes []string

	base       *core.Policy
	tools      []*draft.Tool
	candidates []*Loosening // the least risky first
	accepted   []*Loosening
	declined   []*Loosening
	aliases    map[string]string
	policies   map[string]*core.Policy // by the names of their loosenings; nil for a set that gives no valid policy
}

// New returns a tuner that has accepted nothing.
func New(c Config) (*Tuner, error) {
	base, err := core.ParsePolicy([]byte(c.Policy))
	if err != nil {
		return nil, err
	}
	t := &Tuner{Config: c, base: base, aliases: map[string]string{}, policies: map[string]*core.Policy{}}
	for _, conversation := range c.Traffic.Conversations {
		maps.Copy(t.aliases, conversation.Aliases)
	}
	t.findCandidates()
	return t, nil
}

// Choose accepts some loosenings by their names, and keeps others out of further offers.
func (t *Tuner) Choose(accept, decline []string) error {
	for _, name := range accept {
		if slices.Contains(decline, name) {
			return fmt.Errorf("%.80q is both accepted and declined", name)
		}
	}
	// One loosening can bring another on offer, as a tag shows what users typed. Their order must not matter.
	for len(accept) > 0 {
		at := slices.IndexFunc(accept, func(name string) bool { return t.candidate(name) != nil })
		if at < 0 {
			return t.notOnOffer(accept[0])
		}
		t.take(t.candidate(accept[at]))
		accept = slices.Concat(accept[:at], accept[at+1:])
	}
	for _, name := range decline {
		if t.candidate(name) == nil {
			return t.notOnOffer(name)
		}
		t.declined = append(t.declined, t.candidate(name))
	}
	return nil
}

func (t *Tuner) take(loosenings ...*Loosening) {
	t.accepted = append(t.accepted, loosenings...)
	t.proposeValues()
}

func (t *Tuner) notOnOffer(name string) error {
	if t.candidates == nil {
		return fmt.Errorf("%.80q is not on offer, and nothing else is; run the agent under --observe first", name)
	}
	return fmt.Errorf("%.80q is not on offer; run the command with --no-questions and without that name, to list the offers", name)
}

// Changed reports whether anything was accepted.
func (t *Tuner) Changed() bool { return t.accepted != nil }

// Text returns the policy with what was accepted.
func (t *Tuner) Text() (string, error) { return t.textWith(nil) }

// with returns the accepted loosenings and some more, in the order in which they apply.
func (t *Tuner) with(more []*Loosening) []*Loosening {
	return slices.DeleteFunc(slices.Clone(t.candidates), func(l *Loosening) bool {
		return !slices.Contains(t.accepted, l) && !slices.Contains(more, l)
	})
}

func (t *Tuner) textWith(more []*Loosening) (string, error) {
	var edits []edit
	for _, l := range t.with(more) {
		edits = append(edits, l.edits...)
	}
	return edited(t.Policy, edits, t.aliases)
}

// policyWith returns the policy with what was accepted and some more, or nil if that is not valid.
func (t *Tuner) policyWith(more []*Loosening) *core.Policy {
	key := strings.Join(Offer{Loosenings: t.with(more)}.Names(), "\n")
	policy, isKnown := t.policies[key]
	if isKnown {
		return policy
	}
	if text, err := t.textWith(more); err == nil {
		policy, _ = core.ParsePolicy([]byte(text)) // A set that does not fit together is never offered.
	}
	t.policies[key] = policy
	return policy
}

// maxSearches is for how many stops a new set of loosenings is sought. Each search judges its conversation many times.
const maxSearches = 200

// Offers returns what would spare the stops that remain, the most helpful first.
// Each is counted alone, on top of what was accepted.
func (t *Tuner) Offers() (offers []Offer) {
	current := t.policyWith(nil)
	before := t.Traffic.stops(current)
	explained, searches := map[place]bool{}, 0
	for _, stop := range before {
		if explained[stop] || searches == maxSearches {
			continue
		}
		searches++
		needed := t.leastFor(stop)
		if needed == nil {
			continue
		}
		after := t.Traffic.stops(t.policyWith(needed))
		spared := without(before, after)
		for _, p := range spared {
			explained[p] = true
		}
		example := t.Traffic.show(stop)
		offers = append(offers, Offer{Loosenings: needed, Spares: len(spared), Adds: len(without(after, before)),
			Estimate: t.Traffic.Estimate, Example: example, Others: without(t.Traffic.showAll(spared), []string{example}), spared: spared})
	}
	t.noteHoles(offers)
	slices.SortStableFunc(offers, func(a, b Offer) int {
		return cmp.Or((b.Spares-b.Adds)-(a.Spares-a.Adds), len(a.Loosenings)-len(b.Loosenings))
	})
	return offers
}

// leastFor returns loosenings that let a stopped call run, none of them needless, or nil if there are none.
// It starts from all that bear on the call, and leaves out the riskiest first.
func (t *Tuner) leastFor(stop place) []*Loosening {
	steps := t.Traffic.Conversations[stop.conversation].Steps[:stop.step+1]
	all := slices.DeleteFunc(slices.Clone(t.candidates), func(l *Loosening) bool {
		isUsed := l.tool == "" || slices.ContainsFunc(steps, func(s core.Step) bool { return s.Tool == l.tool })
		return !isUsed || slices.Contains(t.accepted, l) || slices.Contains(t.declined, l)
	})
	spares := func(set []*Loosening) bool {
		policy := t.policyWith(set)
		return policy != nil && t.Traffic.runs(stop, policy)
	}
	leaveOut := func(set []*Loosening, i int) []*Loosening { return slices.Concat(set[:i], set[i+1:]) }
	needed := all
	// A limit or a pack can also stop a call, so all of them together may fail where fewer do not.
	for i := 0; !spares(needed); i++ {
		if i == len(all) {
			return nil
		}
		needed = leaveOut(all, i)
	}
	for size := 0; size != len(needed); {
		size = len(needed)
		for i := size - 1; i >= 0; i-- {
			if fewer := leaveOut(needed, i); spares(fewer) {
				needed = fewer
			}
		}
	}
	return needed
}

// noteHoles gives each offer the holes that it opens.
func (t *Tuner) noteHoles(offers []Offer) {
	if t.Holes == nil || offers == nil {
		return
	}
	holesWith := func(more []*Loosening) []string {
		text, _ := t.textWith(more) // It has given a policy already.
		return t.Holes(text)
	}
	known := holesWith(nil)
	for i := range offers {
		offers[i].Holes = without(holesWith(offers[i].Loosenings), known)
	}
}

// OpenedHoles returns what generated attacks can do with what was accepted, and could not do before.
func (t *Tuner) OpenedHoles() []string {
	text, err := t.Text()
	if err != nil || t.Holes == nil {
		return nil
	}
	return without(t.Holes(text), t.Holes(t.Policy))
}

// Stops returns how many calls the policy stops at first, and with what was accepted.
func (t *Tuner) Stops() (before, after int) {
	return len(t.Traffic.stops(t.base)), len(t.Traffic.stops(t.policyWith(nil)))
}

// without returns the items that are not among others.
func without[T comparable](items, others []T) []T {
	isOther := map[T]bool{}
	for _, item := range others {
		isOther[item] = true
	}
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return isOther[item] })
}
