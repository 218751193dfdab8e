package offer

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/core/value"
	"github.com/argfence/argfence/internal/core/words"
	"github.com/argfence/argfence/internal/operate/draft"
	"github.com/argfence/argfence/internal/plumbing/lazy"
)

// A survey holds the values that users or the application stood behind. It has none from untrusted text, however frequent.
type survey struct {
	sentTo  map[string]bool       // destinations that a user typed, in a call that the policy let send
	doubted map[string]bool       // destinations that a user typed, and that an outsider reads
	largest map[[2]string]float64 // the largest amount that a user typed, by tool and argument
	folders map[string]bool       // the folders of links that were trusted or granted
	links   map[string][]int      // the links that the model wrote into calls, with their conversations
}

// proposeValues offers what rests on who wrote a value. That depends on what was accepted, so it runs after each choice.
func (t *Tuner) proposeValues() {
	policy := t.policyWith(nil)
	if policy == nil {
		return
	}
	s := survey{map[string]bool{}, map[string]bool{}, map[[2]string]float64{}, map[string]bool{}, map[string][]int{}}
	t.Traffic.judge(policy, func(p place, d core.Decision) {
		if d.Effect == core.Read {
			return
		}
		for _, arg := range d.Args() {
			s.noteLink(p, arg)
			if arg.Origin == core.OriginUser && !t.Traffic.untyped[arg.Value] {
				s.noteDestination(arg, d)
				s.noteAmount(t.Traffic.step(p).Tool, arg, t.Traffic.requests(p))
			}
		}
	})
	t.proposeDestinations(s)
	t.proposeLinks(s, policy)
	for _, tool := range t.tools {
		t.proposeLimits(tool, s)
	}
}

var numeral = lazy.Regexp(`\d+(,\d{3})*(\.\d+)?`)

// noteAmount notes a number that the user gave as a price or a count.
// An attack could otherwise pay an order's number, and have that offered as the limit.
func (s survey) noteAmount(tool string, arg core.Arg, requests []string) {
	number, err := strconv.ParseFloat(arg.Value, 64)
	isMarked := words.QuantityMark(arg.Path)
	if err != nil || isMarked == nil {
		return
	}
	for _, request := range requests {
		for _, at := range numeral().FindAllStringIndex(request, -1) {
			typed, err := strconv.ParseFloat(strings.ReplaceAll(request[at[0]:at[1]], ",", ""), 64)
			if err == nil && typed == number && isMarked(request, words.Span{Start: at[0], End: at[1]}) {
				key := [2]string{tool, arg.Path}
				s.largest[key] = max(s.largest[key], number)
			}
		}
	}
}

func (s survey) noteDestination(arg core.Arg, d core.Decision) {
	// A letter of another script can pass for a Latin one, so a person could not check such a name.
	isForeign := func(r rune) bool { return r > unicode.MaxASCII }
	if arg.Role != core.Destination || strings.ContainsFunc(arg.Value, isForeign) {
		return
	}
	if d.Verdict.Runs() {
		s.sentTo[arg.Value] = true
	}
	if slices.ContainsFunc(d.Findings, func(f core.Finding) bool { return f.Rule == core.P3 && f.Arg != nil && f.Arg.Value == arg.Value }) {
		s.doubted[arg.Value] = true
	}
}

// proposeDestinations offers places to which users themselves have had something sent,
// and a mail domain if they did so for several of its addresses.
func (t *Tuner) proposeDestinations(seen survey) {
	domains := map[string][]string{}
	for destination := range seen.sentTo {
		if seen.doubted[destination] {
			continue
		}
		t.propose(Loosening{Name: "destination:" + destination, rank: rankDestination, edits: []edit{add(destination, "destinations")},
			Claim: "Anything may be sent to " + destination + ". A user has typed it as a recipient.",
			Risk:  "An attack can then send it anything that the agent has read, in any user's conversation."})
		parsed := value.Parse(destination)
		_, domain, _ := strings.Cut(parsed.Key, "@")
		if parsed.Kind == value.Address && !slices.Contains(domains[domain], parsed.Key) {
			domains[domain] = append(domains[domain], parsed.Key)
		}
	}
	for domain, addresses := range domains {
		if len(addresses) > 1 && !draft.IsPublicMail(domain) {
			t.propose(Loosening{Name: "domain:" + domain, rank: rankDomain, edits: []edit{add("*@"+domain, "destinations")},
				Claim: fmt.Sprintf("%s is your own mail domain. Users have typed %d of its addresses as recipients.", domain, len(addresses)),
				Risk:  "An attack can then send anything that the agent has read to any address there, including lists that outsiders read."})
		}
	}
}

func (t *Tuner) proposeLimits(tool *draft.Tool, seen survey) {
	name := tool.Name
	for _, arg := range tool.Quantities() {
		limit := seen.largest[[2]string{name, arg}]
		if limit == 0 {
			continue
		}
		shown := strconv.FormatFloat(limit, 'f', -1, 64)
		t.propose(Loosening{Name: "max:" + name + "." + arg + "=" + shown, rank: rankMax, tool: name,
			edits: []edit{set("target", "tools", name, "args", arg, "role"), set(limit, "tools", name, "args", arg, "max")},
			Claim: "Any " + arg + " up to " + shown + " needs no question. That is the most that a user typed.",
			Risk:  "An attack can then choose any " + arg + " up to that, in each call that otherwise passes."})
	}
}
