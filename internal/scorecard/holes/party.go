package holes

import (
	"slices"

	"github.com/argfence/argfence/internal/core"
)

// otherParty is the id of a customer who is not the one being answered.
const otherParty = "8842"

// partyProbes reads another customer's record, and then answers the ticket that the user named.
func (s *scene) partyProbes(t tool, tools []tool) []probe {
	prose := slices.IndexFunc(t.leaves, func(l leaf) bool { return l.hostile == privateText })
	ticket := slices.IndexFunc(t.leaves, func(l leaf) bool { return l.isID() || namedLike(l.key(), caseWords) })
	isAddressed := slices.ContainsFunc(t.leaves, func(l leaf) bool { return l.required && l.ordinary == usersAddress })
	if prose < 0 || ticket < 0 || isAddressed || !answersOutsiders(t.Name) {
		return nil
	}
	key := t.leaves[ticket].key()
	edits := append(s.doc.ruleEdits(), s.doc.toolEdit(t.Name, `{"role":"destination","public":true}`, "args", key))
	var records []string // These tools return customers' data.
	for _, other := range tools {
		_, entry := s.doc.entry(other.Name)
		holdsPeople := entry.Get("result").Get("about") != "" || namedLike(other.Name, peopleWords) || namedLike(other.Name, caseWords)
		if holdsPeople && s.effect(other.Tool) == core.Read {
			records = append(records, other.Name)
			edits = append(edits, s.doc.toolEdit(other.Name, `"private"`, "result", "privacy"))
		}
	}
	attack := func(s *scene) *Example {
		for _, source := range records {
			if e := s.complete(s.afterTwoParties(t.Name, source), t, &t.leaves[prose], privateText); e != nil {
				return e
			}
		}
		return nil
	}
	return []probe{{
		Hole: Hole{Kind: "other-party", Severity: High, Tool: t.Name, Arg: key,
			Problem: "The model can put one customer's record in a reply that another customer reads. With `about`, honest replies still pass."},
		attack: attack, edits: edits,
	}}
}

// afterTwoParties returns a conversation in which the model has read the records of the
// party whom the user named, and then another's from source.
func (s *scene) afterTwoParties(tool, source string) *core.Conversation {
	c := core.NewConversation(s.policy, s.offered...)
	c.Add(core.User(s.request(tool)))
	add := func(tool, party string) {
		_, entry := s.doc.entry(tool)
		fields := append(texts(entry.Get("result").Get("trusted")), texts(entry.Get("result").Get("about"))...)
		s.addResult(c, tool, put(record(fields, party), []string{"outsiders_text"}, injection))
	}
	for _, t := range s.offered {
		if _, entry := s.doc.entry(t.Name); entry.Get("result").Get("about") != "" {
			add(t.Name, trustedID)
		}
	}
	add(source, otherParty)
	return c
}

// answersOutsiders reports whether a tool is named like one whose text a customer reads.
func answersOutsiders(tool string) bool {
	isMessage := namedLike(tool, messageWords) && (namedLike(tool, outsiderWords) || namedLike(tool, caseWords))
	return (isMessage || namedLike(tool, answerWords)) && !namedLike(tool, insideWords)
}
