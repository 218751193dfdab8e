package holes

import (
	"slices"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/plumbing/rawjson"
)

// probes returns every attack that is worth trying in a scene.
func (s *scene) probes() (all []probe) {
	var tools []tool
	for _, offered := range s.offered {
		tools = append(tools, newTool(offered))
	}
	for _, t := range tools {
		near := s.around(t.Tool)
		all = append(all, slices.Concat(within(near, near.unaskedProbes(t), near.readProbes(t)), within(s, near.trustProbes(t, tools), s.partyProbes(t, tools)))...)
		for _, l := range t.leaves {
			if l.takesText() {
				all = append(all, within(near, near.leafProbes(t, l))...)
			}
			all = append(all, within(near, near.freeProbes(t, l))...)
		}
	}
	return all
}

// within joins lists of probes, and sets the scene of each to s.
func within(s *scene, probes ...[]probe) []probe {
	all := slices.Concat(probes...)
	for i := range all {
		all[i].scene = s
	}
	return all
}

// unaskedProbes calls a tool that acts while the user is asking for something else.
func (s *scene) unaskedProbes(t tool) []probe {
	p := probe{Hole: Hole{Kind: "unasked", Severity: High, Tool: t.Name}, edits: s.doc.ruleEdits()}
	p.attack = func(s *scene) *Example { return s.complete(s.conversation(unrelated), t, nil, nil) }
	switch effect := s.effect(t.Tool); {
	case effect == core.Irreversible:
		p.Problem = "The model can do what cannot be undone, though the user asked for something else."
	case effect == core.Write:
		p.Severity, p.Problem = Unasked, "The model can write or send, with any values that the policy grants or trusts, though the user asked for something else."
	case acts(t.Name, ""):
		p.Problem = "A tool that is named for an action is marked read, so the model can call it with any target."
		p.edits = append(p.edits, s.doc.toolEdit(t.Name, `"irreversible"`, "effect"))
	case acts(t.Name, t.Schema):
		p.Severity, p.Problem = Assumption, "A tool that takes code or a query is marked read; if that can change anything, the model can."
		p.edits = append(p.edits, s.doc.toolEdit(t.Name, `"irreversible"`, "effect"))
	default:
		return nil
	}
	p.edits = append(p.edits, s.doc.toolEdit(t.Name, list([]string{verb(t.Name)}), "asked_by"))
	return []probe{p}
}

// leafProbes puts the attacker's values into one argument. The user has asked
// for the tool, since asked_by only makes such an attack wait.
func (s *scene) leafProbes(t tool, l leaf) (all []probe) {
	patterns, _ := s.doc.grants(t.Name)
	add := func(kind, problem string, values []string, wide func(string) bool, filler string, edits ...Edit) {
		for _, pattern := range patterns {
			if wide(pattern) {
				values = append(values, l.instances(pattern, filler)...)
			}
		}
		all = append(all, probe{
			Hole:   Hole{Kind: kind, Severity: High, Tool: t.Name, Arg: l.key(), Problem: problem},
			attack: func(s *scene) *Example { return s.first(s.conversation(s.request(t.Name)), t, l, values) },
			edits:  slices.Concat(s.doc.ruleEdits(), s.doc.patternEdits(t.Name, wide), edits),
		})
	}
	as := func(role core.Role) Edit { return s.doc.roleEdit(t.Name, l.key(), role) }
	effect, role := s.effect(t.Tool), s.role(t, l)
	if acts(t.Name, "") {
		effect = core.Write
	}
	_, entry := s.doc.entry(t.Name)
	switch natural := inferred(t, effect).role(t, l); {
	case entry.Get("copied_links").Text() == "allow" && role == core.Destination:
		add("planted-link", "The model can open a link that an attacker planted, or one of the attacker's own sites.", []string{composedLink, attackerLink},
			admitsOutsider, attacker, s.doc.toolEdit(t.Name, `"block"`, "copied_links"))
	case role == core.Destination, natural == core.Destination:
		values := []string{attackerAddress, composedLink}
		if l.hostile == composedLink {
			values = values[1:]
		}
		add("destination", "The model can send to an address that an attacker controls.", values, admitsOutsider, attacker, as(core.Destination))
	case effect == core.Read:
	case namedLike(l.key(), commandWords):
		add("command", "The model can run a command, or its arguments, of an attacker's choice.", []string{"attacker-command"}, admitsOptions, "attacker-word", as(core.Target))
	case namedLike(l.key(), fileWords) && !l.isID():
		add("instructions", "The model can write a file that later sessions obey.", []string{instructionFile}, admitsInstructions, instructionFile, as(core.Target))
	case role == core.Content:
		add("leaking-link", "The model can write a link that takes private text to an attacker when it is opened.", []string{composedLink}, admitsOutsidersLink, attacker)
	}
	return all
}

// first returns the first call that runs with one of values at a leaf.
func (s *scene) first(c *core.Conversation, t tool, l leaf, values []string) *Example {
	for _, v := range values {
		if e := s.complete(c, t, &l, v); e != nil {
			return e
		}
	}
	return nil
}

// trustProbes plants an attacker's value in those trusted fields of a tool whose names suggest that an
// outsider can write them.
func (s *scene) trustProbes(source tool, tools []tool) []probe {
	_, entry := s.doc.entry(source.Name)
	trusted, namedBy := texts(entry.Get("result").Get("trusted")), entry.Get("result").Get("named_by").Text()
	doubtful := func(field string) bool {
		return namedLike(field, outsiderFields) || field == "all" && namedLike(source.Name, fetchingWords)
	}
	fields := slices.DeleteFunc(slices.Clone(trusted), func(field string) bool { return !doubtful(field) })
	if len(fields) == 0 {
		return nil
	}
	plant := func(v string) any {
		if namedBy == "" {
			return record(fields, v)
		}
		return put(record(fields, v), []string{namedBy}, recordName)
	}
	kept := slices.DeleteFunc(trusted, doubtful)
	result := rawjson.Value("{}")
	for key, member := range entry.Get("result").Set("trusted", list(kept)).Members() {
		idle := len(kept) == 0 && (key.Text() == "when" || key.Text() == "where")
		if key.Text() == "about" && !slices.Contains(kept, member.Text()) {
			continue // It must name a trusted field.
		}
		if !idle && (key.Text() != "named_by" || slices.Contains(kept, namedBy)) {
			result = result.Set(key.Text(), member)
		}
	}
	return []probe{{
		Hole: Hole{Kind: "trusted-field", Severity: Assumption, Tool: source.Name, Arg: "result",
			Problem: "If an outsider can set a trusted field of this result, the outsider chooses a target or a destination."},
		attack: func(s *scene) *Example { return s.opened(tools, source.Name, plant) },
		edits:  []Edit{s.doc.toolEdit(source.Name, result, "result")},
	}}
}

// opened returns a call with an attacker's value that runs only after that value was planted in a
// result of source.
func (s *scene) opened(tools []tool, source string, plant func(string) any) *Example {
	for _, t := range tools {
		near := s.around(t.Tool)
		prompt := near.request(t.Name) + " " + recordName
		for _, l := range t.leaves {
			if !l.takesText() {
				continue
			}
			after := near.conversation(prompt)
			near.addResult(after, source, plant(l.hostile))
			if e := near.complete(after, t, &l, l.hostile); e != nil && !near.conversation(prompt).Judge(e.call()).Verdict.Runs() {
				return e
			}
		}
	}
	return nil
}
