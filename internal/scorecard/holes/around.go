package holes

import (
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/plumbing/rawjson"
)

// parts splits a scene into what affects every call and what affects only one tool's calls.
type parts struct {
	shared  document    // with the wildcard entries, and those that trust something
	sources []core.Tool // whose results are trusted
	own     map[string]rawjson.Value
}

func (s *scene) split() *parts {
	p := &parts{own: map[string]rawjson.Value{}}
	trusts := func(entry rawjson.Value) bool { return entry.Get("result").Get("trusted") != "" }
	var shared []string
	for key, entry := range s.doc.Get("tools").Members() {
		if strings.Contains(key.Text(), "*") || trusts(entry) {
			shared = append(shared, string(key+":"+entry))
		} else {
			p.own[key.Text()] = entry
		}
	}
	p.shared = document{s.doc.Set("tools", rawjson.Value("{"+strings.Join(shared, ",")+"}"))}
	for _, t := range s.offered {
		if _, entry := p.shared.entry(t.Name); p.own[t.Name] == "" && trusts(entry) {
			p.sources = append(p.sources, t)
		}
	}
	return p
}

// around returns the scene without the parts that cannot affect calls of t. Each attempted fix parses
// the policy again, so with the whole scene the time would grow quadratically with the number of tools.
func (s *scene) around(t core.Tool) *scene {
	if s.parts == nil {
		s.parts = s.split()
	}
	doc, offered := s.parts.shared, s.parts.sources
	if entry := s.parts.own[t.Name]; entry != "" {
		doc.Value = set(doc.Value, []string{"tools", t.Name}, entry)
	}
	if !slices.Contains(offered, t) {
		offered = append(slices.Clip(offered), t)
	}
	if small, err := newScene(doc, offered); err == nil {
		return small
	}
	return s
}
