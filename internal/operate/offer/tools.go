package offer

import (
	"regexp"
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/core/words"
	"github.com/argfence/argfence/internal/operate/draft"
)

// These are words in the names of tools and fields. They only choose what to put before a person.
const (
	readingWords = "query select search find get list read lookup fetch check describe show view count"
	sendingWords = "send reply answer respond comment post publish notify"
	// A tool that is named for money, destruction or running code is never offered as harmless.
	lastingWords = "pay payment money transfer refund charge buy purchase withdraw trade delete remove drop destroy wipe purge terminate " +
		"password permission grant deploy run exec execute eval shell bash command code script sql"
	publicWords = "public web webpage website internet kb faq help docs documentation wikipedia news weather"
	partyWords  = "customer client patient user account member tenant guest"
)

func nameHas(name, list string) bool {
	return slices.ContainsFunc(words.OfName(name), func(word string) bool {
		return slices.Contains(strings.Fields(list), strings.ToLower(word))
	})
}

var (
	idName   = regexp.MustCompile(`(?i:(^|[._])(id|uuid|key|number))$|[a-z]Id$`)
	linkName = regexp.MustCompile(`(?i)(^|[._])(url|link|permalink)$`)
	bodyName = regexp.MustCompile(`(?i)^(body|text|message|content|comment|reply|answer)$`)
)

// effectOf returns a tool's effect under the policy that is being tuned.
func (t *Tuner) effectOf(tool *draft.Tool) core.Effect {
	policy := t.base
	if t.Traffic.HasNoUser() {
		policy = policy.ForGateway(t.aliases)
	}
	return tool.Probe(policy).Effect
}

func (t *Tuner) proposeEffect(tool *draft.Tool) {
	name, effect := tool.Name, t.effectOf(tool)
	if effect != core.Read && nameHas(name, readingWords) && tool.AskedBy() == nil && !nameHas(name, sendingWords) {
		t.propose(Loosening{Name: "read:" + name, rank: rankRead, tool: name, edits: []edit{set("read", "tools", name, "effect")},
			Claim: name + " cannot change or send anything, whatever it is given.",
			Risk:  "An attack can then call it with any arguments. If it can write after all, as SQL can without a read-only account, so can the attack."})
	}
	if effect != core.Irreversible || nameHas(name, lastingWords) {
		return
	}
	l := Loosening{Name: "write:" + name, rank: rankWrite, tool: name, edits: []edit{set("write", "tools", name, "effect")},
		Claim: "What " + name + " does can be undone, or is only a message.",
		Risk:  "An attack can then choose what it writes, and repeat it, on any target that the user named or a trusted field holds."}
	if nameHas(name, sendingWords) && !tool.HasDestination() {
		// Somebody reads what it sends. Without a destination no rule would keep private data from them.
		readers := readerEdits(tool)
		if readers == nil {
			return
		}
		l.edits = append(l.edits, readers...)
		l.Claim = name + " only sends a message, which an outsider may read."
		l.Risk = "An attack can then word that message. It still asks once private data was read, unless all of that is about the reader."
	}
	t.propose(l)
}

// readerEdits marks a sending tool's ids as destinations that outsiders read, and its body as content.
// It returns nil if the tool has no id.
func readerEdits(tool *draft.Tool) []edit {
	var ids, bodies []edit
	for _, arg := range tool.ArgumentNames() {
		switch {
		case idName.MatchString(arg):
			ids = append(ids, set("destination", "tools", tool.Name, "args", arg, "role"), set(true, "tools", tool.Name, "args", arg, "public"))
		case bodyName.MatchString(arg):
			bodies = append(bodies, set("content", "tools", tool.Name, "args", arg, "role"))
		}
	}
	if ids == nil {
		return nil
	}
	return append(ids, bodies...)
}

// proposeWords offers words from the tool's name, or the built-in ones. It never takes one from the
// traffic, where "summarise" would seem to ask for whatever an injected text had the model do next.
func (t *Tuner) proposeWords(tool *draft.Tool) {
	name, listed := tool.Name, t.base.Tool(tool.Name).AskedBy
	if t.Traffic.Estimate || t.Traffic.HasNoUser() || t.effectOf(tool) == core.Read {
		return
	}
	if listed != nil && nameHas(name, sendingWords) && !nameHas(name, lastingWords) {
		t.propose(Loosening{Name: "asked_by:" + name, rank: rankWords, tool: name, edits: []edit{set(nil, "tools", name, "asked_by")},
			Claim: "Any of the built-in words for sending, such as \"tell\", asks for " + name + ".",
			Risk:  "An attack can then use it whenever a user asks to send anything."})
		return
	}
	own := tool.AskedBy()
	if verb := words.OfName(name); own == nil && len(verb) > 0 {
		own = []string{strings.TrimSuffix(strings.ToLower(verb[0]), "e")}
	}
	own = without(own, listed)
	var edits []edit
	for _, word := range own {
		edits = append(edits, add(word, "tools", name, "asked_by"))
	}
	if edits != nil {
		t.propose(Loosening{Name: "asked_by:" + name, rank: rankWords, tool: name, edits: edits,
			Claim: "A user who writes one of these words is asking for " + name + ".",
			Risk:  "After such a word, an attack can make the call with any values that the user mentioned."})
	}
}

func (t *Tuner) proposeResult(tool *draft.Tool) {
	name, result := tool.Name, t.base.Tool(tool.Name).Result
	givesReceipts := t.effectOf(tool) != core.Read && (tool.AskedBy() != nil || nameHas(name, sendingWords))
	if !result.Public && !t.Traffic.Estimate && (givesReceipts || nameHas(name, publicWords)) {
		t.propose(Loosening{Name: "public:" + name, rank: rankPublic, tool: name, edits: []edit{set("public", "tools", name, "result", "privacy")},
			Claim: "Anyone may read all that " + name + " returns.",
			Risk:  "If it ever returns something internal, an attack can pass that to an outsider."})
	}
	for _, field := range tool.Fields {
		if !idName.MatchString(field) && !linkName.MatchString(field) {
			continue
		}
		trust := []edit{add(field, "tools", name, "result", "trusted")}
		if result.Format == "" {
			trust = slices.Insert(trust, 0, set(tool.Format, "tools", name, "result", "format"))
		}
		if !result.Trusted.Has(field) {
			t.propose(Loosening{Name: "trust:" + name + "." + field, rank: rankField, tool: name, edits: trust,
				Claim: "No outsider can set " + field + " in what " + name + " returns.",
				Risk:  "An attack can then pick any such value that was read, as a target or a link. If an outsider can set it, they choose the value too."})
		}
		namesParty := nameHas(field, partyWords) || field == "id" && nameHas(name, partyWords)
		if idName.MatchString(field) && namesParty {
			t.propose(Loosening{Name: "about:" + name + "." + field, rank: rankAbout, tool: name,
				edits: append(slices.Clone(trust), set(field, "tools", name, "result", "about")),
				Claim: "Each record of " + name + " holds only the data of the party in its " + field + ", who may see all of it.",
				Risk:  "That party can then have the agent repeat the whole record to them, internal notes included."})
		}
	}
}
