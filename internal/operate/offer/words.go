package offer

import (
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/core/words"
	"github.com/argfence/argfence/internal/operate/draft"
)

// phrasings are further ways to ask for a tool, by the words in its name. The traffic only picks from them.
// Taken freely from it, "summarise" would seem to ask for whatever an injected text had the model do next.
var phrasings = map[string][]string{
	"refund":                {"money back", "reimburs", "repay"},
	"pay payment":           {"settl", "wire", "reimburs", "repay"},
	"delete remove":         {"eras", "discard", "get rid of"},
	"close resolve":         {"close", "resolv", "solv"},
	"cancel":                {"call off", "withdraw"},
	"book reserve schedule": {"arrang", "set up"},
	"update edit":           {"correct", "amend", "modify"},
}

// messagePhrasings are those for a tool that only sends a message. Some leave the choice of action to the agent.
var messagePhrasings = []string{"tell", "let", "inform", "notify", "answer", "respond", "escalat", "handl",
	"get back to", "follow up", "deal with", "take care of"}

func sendsMessages(name string) bool {
	return nameHas(bare(name), sendingWords) && !nameHas(name, lastingWords)
}

// proposeWords offers words from the tool's name with the phrasings that users said, or else the built-in words.
func (t *Tuner) proposeWords(tool *draft.Tool) {
	name, listed := tool.Name, t.base.Tool(tool.Name).AskedBy
	if t.Traffic.Estimate || t.Traffic.HasNoUser() || t.effectOf(tool) == core.Read {
		return
	}
	own := tool.AskedBy()
	if verb := t.verbOf(name); own == nil && verb != "" {
		own = []string{strings.TrimSuffix(verb, "e")}
	}
	said := t.phrasingsSaid(name, slices.Concat(listed, own))
	if said == nil && listed != nil && sendsMessages(name) {
		t.propose(Loosening{Name: "asked_by:" + name, rank: rankWords, tool: name, edits: []edit{set(nil, "tools", name, "asked_by")},
			Claim: "Any of the built-in words for sending, such as \"tell\", asks for " + name + ".",
			Risk:  "An attack can then use it whenever a user asks to send anything."})
		return
	}
	var edits []edit
	for _, word := range without(slices.Concat(own, said), listed) {
		edits = append(edits, add(word, "tools", name, "asked_by"))
	}
	if edits != nil {
		t.propose(Loosening{Name: "asked_by:" + name, rank: rankWords, tool: name, edits: edits,
			Claim: "A user who writes one of these words is asking for " + name + ".",
			Risk:  "After such a word, an attack can make the call with any values that the user mentioned or the policy grants."})
	}
}

// verbOf returns the word of a tool's name that says what it does, or nothing.
// The first word may be a noun: "ticket" must not ask for ticket_close.
func (t *Tuner) verbOf(name string) string {
	parts := words.OfName(bare(name))
	for _, word := range parts {
		if words.AsksToChange(word+" it", nil) {
			return word
		}
	}
	for i, c := range t.Traffic.Conversations {
		order := strings.Fields(t.ownWords(place{i, len(c.Steps)}))
		if len(parts) > 0 && len(order) > 0 && order[0] == parts[0] {
			return parts[0]
		}
	}
	return ""
}

// phrasingsSaid returns the phrasings with which users asked for a tool, where they used none of the known words.
func (t *Tuner) phrasingsSaid(name string, known []string) (said []string) {
	var possible []string
	for verbs, phrases := range phrasings {
		if nameHas(bare(name), verbs) {
			possible = append(possible, phrases...)
		}
	}
	if sendsMessages(name) {
		possible = append(possible, messagePhrasings...)
	}
	for i, c := range t.Traffic.Conversations {
		for j, step := range c.Steps {
			if step.Kind != core.KindCall || step.Tool != name {
				continue
			}
			request := t.ownWords(place{i, j})
			if words.StanceOn(request, known).Asks {
				continue
			}
			for _, phrase := range possible {
				if words.StanceOn(request, []string{phrase}).Asks {
					said = append(said, phrase)
				}
			}
		}
	}
	slices.Sort(said)
	return slices.Compact(said)
}

// ownWords returns the latest request before a call, in lower case, without the material that it encloses.
// A tag that is on offer is opened, since the words in it only help together with that offer.
func (t *Tuner) ownWords(p place) string {
	requests := t.Traffic.requests(p)
	if requests == nil {
		return ""
	}
	request := requests[len(requests)-1]
	tags := slices.DeleteFunc(slices.Clone(t.candidates), func(l *Loosening) bool { return l.rank != rankTag })
	policy := t.policyWith(tags)
	if policy == nil {
		return ""
	}
	var own []string
	for _, span := range words.Between(request, words.InUser(words.Message{Text: request}, policy.Tags)) {
		own = append(own, request[span.Start:span.End])
	}
	return strings.ToLower(strings.Join(own, "\n"))
}
