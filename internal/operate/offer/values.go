package offer

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/core/value"
	"github.com/argfence/argfence/internal/operate/draft"
)

// A survey holds the values that users stood behind. It has none from untrusted text, however frequent.
type survey struct {
	sentTo  map[string]bool       // destinations that a user typed, in a call that the policy let send
	doubted map[string]bool       // destinations that a user typed, and that an outsider reads or nobody asked to send to
	largest map[[2]string]float64 // the largest number that a user typed, by tool and argument
}

func (t *Tuner) survey() survey {
	s := survey{map[string]bool{}, map[string]bool{}, map[[2]string]float64{}}
	t.Traffic.judge(t.base, func(p place, d core.Decision) {
		if d.Effect == core.Read {
			return
		}
		for _, arg := range d.Args() {
			if arg.Origin == core.OriginUser {
				s.note(t.Traffic.step(p).Tool, arg, d)
			}
		}
	})
	return s
}

func (s survey) note(tool string, arg core.Arg, d core.Decision) {
	number, err := strconv.ParseFloat(arg.Value, 64)
	if err == nil && !math.IsInf(number, 0) && !math.IsNaN(number) {
		key := [2]string{tool, arg.Path}
		s.largest[key] = max(s.largest[key], number)
	}
	if arg.Role != core.Destination {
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

func (t *Tuner) proposeArguments(tool *draft.Tool, seen survey) {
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
	if t.effectOf(tool) != core.Irreversible {
		return
	}
	for _, arg := range tool.Labels() {
		t.propose(Loosening{Name: "content:" + name + "." + arg, rank: rankContent, tool: name,
			edits: []edit{set("content", "tools", name, "args", arg, "role")},
			Claim: "The " + arg + " of " + name + " is a remark, and does not change what the call does.",
			Risk:  "An attack can then word it, and so pass private data to whoever reads it."})
	}
}
