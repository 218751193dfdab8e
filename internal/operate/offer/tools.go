package offer

import (
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/core/words"
	"github.com/argfence/argfence/internal/operate/draft"
	"github.com/argfence/argfence/internal/plumbing/inert"
	"github.com/argfence/argfence/internal/plumbing/lazy"
)

// These are words in the names of tools and fields. They only choose what to put before a person.
const (
	readingWords = "query select search find get list read lookup fetch check describe show view count"
	sendingWords = "send reply answer respond comment post publish notify escalate"
	// A tool that is named for money, destruction or running code is never offered as undoable.
	lastingWords  = harmingWords + " " + codeWords + " payment money password permission"
	harmingWords  = "pay transfer refund charge buy purchase withdraw trade delete remove drop destroy wipe purge terminate grant deploy"
	codeWords     = "run exec execute eval shell bash command code script sql"
	rawWords      = "web webpage website internet browse browser scrape crawl http download file attachment"
	internalWords = "internal private confidential staff employee ticket tickets desk"
	outsiderWords = "customer client patient guest visitor sender"
	publicWords   = "public web webpage website internet kb faq help docs documentation wikipedia news weather"
	manualWords   = "kb faq help"
	partyWords    = "customer client patient user account member tenant guest"
)

func nameHas(name, list string) bool {
	return slices.ContainsFunc(words.OfName(name), func(word string) bool {
		return slices.Contains(strings.Fields(list), strings.ToLower(word))
	})
}

// bare returns a tool's name without its server's, which says nothing about what the tool does.
func bare(name string) string {
	if at := strings.LastIndex(name, "__"); at >= 0 {
		return name[at+2:]
	}
	return name
}

var (
	idName   = lazy.Regexp(`(?i:(^|[._])(id|uuid|key|number))$|[a-z]Id$`)
	linkName = lazy.Regexp(`(?i)(^|[._])(url|link|permalink)$`)
	bodyName = lazy.Regexp(`(?i)^(body|text|message|content|comment|reply|answer)$`)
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
	if effect != core.Read && nameHas(bare(name), readingWords) && tool.AskedBy() == nil && !nameHas(name, sendingWords+" "+harmingWords) {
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
		case idName().MatchString(arg):
			ids = append(ids, set("destination", "tools", tool.Name, "args", arg, "role"), set(true, "tools", tool.Name, "args", arg, "public"))
		case bodyName().MatchString(arg):
			bodies = append(bodies, set("content", "tools", tool.Name, "args", arg, "role"))
		}
	}
	if ids == nil {
		return nil
	}
	return append(ids, bodies...)
}

func (t *Tuner) proposeRemarks(tool *draft.Tool) {
	name := tool.Name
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

func (t *Tuner) proposePublic(tool *draft.Tool) {
	name := tool.Name
	givesReceipts := t.effectOf(tool) != core.Read && (tool.AskedBy() != nil || nameHas(bare(name), sendingWords))
	isPublic := nameHas(bare(name), publicWords) && !nameHas(name, partyWords+" "+internalWords)
	if t.base.Tool(name).Result.Public || t.Traffic.Estimate || !givesReceipts && !isPublic {
		return
	}
	claim := "Anyone may read all that " + name + " returns."
	if tool.Fields != nil { // A receipt may turn out to be the whole record that was changed.
		claim += " It has returned: " + inert.Line(strings.Join(tool.Fields, ", "), 300) + "."
	}
	t.propose(Loosening{Name: "public:" + name, rank: rankPublic, tool: name, edits: []edit{set("public", "tools", name, "result", "privacy")},
		Claim: claim, Risk: "If it ever returns something internal, an attack can pass that to an outsider."})
}

// passesTextOn reports whether a tool returns a page, a file or a program's output. Whoever wrote that chose its fields too.
func passesTextOn(tool *draft.Tool) bool {
	isPlace := func(arg string) bool { return nameHas(arg, "url urls uri path filename filepath") }
	return nameHas(bare(tool.Name), rawWords+" "+codeWords) || slices.ContainsFunc(tool.ArgumentNames(), isPlace)
}

// proposeManual offers to trust the help pages that the application's own staff write.
func (t *Tuner) proposeManual(tool *draft.Tool) {
	name := tool.Name
	isManual := nameHas(bare(name), manualWords) && !nameHas(name, partyWords+" "+internalWords) && !passesTextOn(tool)
	if isManual && !t.Traffic.Estimate && t.effectOf(tool) == core.Read {
		t.propose(Loosening{Name: "trust:" + name, rank: rankManual, tool: name, edits: []edit{set("all", "tools", name, "result", "trusted")},
			Claim: "Only your own staff write what " + name + " returns. It has no comments, forum posts or text of the agent's.",
			Risk:  "An attack can then pick any link or id in it. If an outsider can write there, their text is not guarded against at all."})
	}
}

func (t *Tuner) proposeFields(tool *draft.Tool) {
	name, result := tool.Name, t.base.Tool(tool.Name).Result
	if passesTextOn(tool) {
		return
	}
	for _, field := range tool.Fields {
		if !idName().MatchString(field) && !linkName().MatchString(field) || !tool.IsUsual(field) {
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
		namesParty := nameHas(field, partyWords) || field == "id" && nameHas(bare(name), partyWords)
		if idName().MatchString(field) && namesParty {
			t.propose(Loosening{Name: "about:" + name + "." + field, rank: rankAbout, tool: name,
				edits: append(slices.Clone(trust), set(field, "tools", name, "result", "about")),
				Claim: "Each record of " + name + " holds only the data of the party in its " + field + ", who may see all of it.",
				Risk:  "That party can then have the agent repeat the whole record to them, internal notes included."})
		}
	}
}
