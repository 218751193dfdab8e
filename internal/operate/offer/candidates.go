package offer

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/core/words"
	"github.com/argfence/argfence/internal/operate/draft"
	"github.com/argfence/argfence/internal/plumbing/inert"
	"github.com/argfence/argfence/internal/plumbing/lazy"
)

// A candidate rests on what an outsider cannot write: the names of tools, the fields that a service sets,
// a prompt that never varies, or what users typed. The traffic only shows which candidates help.

// A rank orders loosenings by risk. Where either of two would spare a stop, the lower is offered.
type rank int

const (
	rankPack rank = iota
	rankWords
	rankContent
	rankSystem
	rankTag
	rankField
	rankAbout
	rankPublic
	rankDestination
	rankLink
	rankDomain
	rankMax
	rankWrite
	rankRead
	rankManual
)

// plainName matches what can stand in a loosening's name, which people paste into a shell.
var plainName = lazy.Regexp(`^[\pL\pN_.:@=/#+-]+$`)

func (t *Tuner) propose(l Loosening) {
	if !plainName().MatchString(l.Name) || t.candidate(l.Name) != nil {
		return
	}
	for _, e := range l.edits {
		l.Lines = append(l.Lines, inert.Line(e.String(), 400))
	}
	t.candidates = append(t.candidates, &l)
	slices.SortFunc(t.candidates, func(a, b *Loosening) int {
		return cmp.Or(cmp.Compare(a.rank, b.rank), strings.Compare(a.Name, b.Name))
	})
}

// candidate returns the candidate of that name, or nil.
func (t *Tuner) candidate(name string) *Loosening {
	at := slices.IndexFunc(t.candidates, func(l *Loosening) bool { return l.Name == name })
	if at < 0 {
		return nil
	}
	return t.candidates[at]
}

func (t *Tuner) findCandidates() {
	d := draft.New(t.Traffic.Tools())
	t.Traffic.Teach(d)
	t.tools = d.Tools
	if !t.Traffic.Estimate {
		t.proposeSystem()
		t.proposeTags()
	}
	t.proposePacks(d)
	for _, tool := range d.Tools {
		t.proposeEffect(tool)
		t.proposeWords(tool)
		t.proposeRemarks(tool)
		t.proposePublic(tool)
		t.proposeFields(tool)
		t.proposeManual(tool)
	}
	t.proposeValues()
}

// An agent is the conversations that had the same tools.
type agent struct {
	systems, requests map[string]bool
	relayed           bool // a tainted model wrote some of a system prompt
}

// proposeSystem offers to trust system prompts if each agent's stayed the same while its users' requests varied.
func (t *Tuner) proposeSystem() {
	agents, count := map[string]*agent{}, 0
	for _, c := range t.Traffic.Conversations {
		system, request, relayed := opening(c)
		if c.Gateway {
			continue
		}
		key := toolNames(c)
		if agents[key] == nil {
			agents[key] = &agent{systems: map[string]bool{}, requests: map[string]bool{}}
		}
		a := agents[key]
		a.systems[system], a.requests[request] = true, true
		a.relayed = a.relayed || relayed
		if system != "" {
			count++
		}
	}
	if count == 0 || t.base.TrustedSystem {
		return
	}
	all := slices.Collect(maps.Values(agents))
	varies := func(a *agent) bool { return len(a.systems) > 1 || a.relayed }
	isUnproven := func(a *agent) bool { return len(a.requests) < 2 && !a.systems[""] }
	switch {
	case slices.ContainsFunc(all, varies):
		t.Notes = append(t.Notes, "The system prompt varies between conversations, or holds a model's text, so trusting it is not offered.")
	case slices.ContainsFunc(all, isUnproven):
		t.Notes = append(t.Notes, "A system prompt was seen with one request only, so trusting it is not offered. Observe some more.")
	default:
		t.propose(Loosening{Name: "system", rank: rankSystem, edits: []edit{set("trusted", "system")},
			Claim: fmt.Sprintf("Your application writes all of the system prompt. It never varied in %d conversations.", count),
			Risk:  "If it ever holds retrieved text, memory or a repository's files, whoever wrote those can name destinations as the user does, and calls are not guarded until other untrusted text is read."})
	}
}

// opening returns a conversation's system text before its first user message, and that message.
func opening(c *core.Transcript) (system, request string, relayed bool) {
	for _, step := range c.Steps {
		if step.Kind == core.KindUser {
			return system, step.Text, relayed
		}
		if step.Kind == core.KindSystem {
			system += step.Text
			relayed = relayed || step.Relay[1] > 0
		}
	}
	return system, "", relayed
}

func toolNames(c *core.Transcript) string {
	var names []string
	for _, tool := range c.Tools {
		names = append(names, tool.Name)
	}
	slices.Sort(names)
	return strings.Join(names, "\n")
}

var (
	openingTag = lazy.Regexp(`<([A-Za-z][\w-]{0,40})>`)
	requestTag = lazy.Regexp(`(?i)user|human|task|query|question|request|prompt|instruction|input|goal`)
)

// proposeTags offers a tag that is named for a request, and that every conversation's first user message has.
// An outsider can put a tag in some messages, but not in all.
func (t *Tuner) proposeTags() {
	counts, total := map[string]int{}, 0
	for _, c := range t.Traffic.Conversations {
		_, request, _ := opening(c)
		if request == "" {
			continue
		}
		total++
		seen := map[string]bool{}
		for _, match := range openingTag().FindAllStringSubmatch(request, 64) {
			if !seen[match[1]] {
				counts[match[1]]++
			}
			seen[match[1]] = true
		}
	}
	for tag, count := range counts {
		if count == total && count > 1 && requestTag().MatchString(tag) && !words.NamesMaterial(tag) && !nameHas(tag, outsiderWords) {
			t.propose(Loosening{Name: "user_tags:" + tag, rank: rankTag, edits: []edit{add(tag, "user_tags")},
				Claim: fmt.Sprintf("<%s> holds only what the user typed. All %d conversations have it.", tag, count),
				Risk:  "If your application puts a mail, a ticket or another agent's text in that tag, its author can direct the agent as the user does."})
		}
	}
}

func (t *Tuner) proposePacks(d *draft.Draft) {
	for _, name := range t.Packs {
		alone, err := core.ParsePolicy([]byte("{version: 1, use: [" + name + "]}"))
		if err != nil {
			continue
		}
		edits, isUsed := []edit{add(name, "use")}, false
		for _, tool := range d.Tools {
			isUsed = isUsed || t.base.Tool(tool.Name).Pack == name
			if t.Drafted && alone.Tool(tool.Name).Pack == name {
				edits = append(edits, set(nil, "tools", tool.Name))
			}
		}
		if !isUsed {
			t.propose(Loosening{Name: "use:" + name, rank: rankPack, edits: edits,
				Claim: "These tools are the ones that the " + name + " pack describes.",
				Risk:  "If they only share its names, a tool that acts may pass for a read, and an outsider's text for a trusted field."})
		}
	}
}
