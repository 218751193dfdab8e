//go:build linux

package repo

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// agree notes that both sides have the same value for a ref.
func (s *round) agree(name, value string) {
	delete(s.saved.Held, name)
	s.saved.Base.set(name, value)
}

func (r refs) set(name, value string) {
	if value == "" {
		delete(r, name)
		return
	}
	r[name] = value
}

// affectsHead reports whether moving a ref changes the commit that is checked out.
func (r refs) affectsHead(name string) bool { return name == "HEAD" || r["HEAD"] == symbolic+name }

// follow gives a real ref the box's value.
func (s *round) follow(name string) error {
	old, value := s.user.refs[name], s.inBox[name]
	if s.run.followed[name] != old {
		s.run.usersTip[name] = old
	}
	if old == "" {
		s.run.newRefs++
	}
	// This ref may be the last that reaches a commit which the user had on another.
	for _, other := range names("", s.run.usersTip) {
		if err := s.keep("before", name, s.run.usersTip[other], value); err != nil {
			return err
		}
	}
	if err := s.moveReal(name, value); err != nil {
		return err
	}
	s.run.followed[name] = value
	s.agree(name, value)
	return s.dropParked("box", name, value)
}

// keep parks the commit old, if a move of the ref to value would leave it on none.
func (s *round) keep(kind, name, old, value string) error {
	after := realRefs{refs: maps.Clone(s.user.refs)}
	after.refs.set(name, value)
	if !s.real.isID(old) || after.reaches(s.real.git, old) {
		return nil
	}
	_, err := s.park(kind, name, old)
	return err
}

// reaches reports whether a commit is in the history of the refs.
func (u realRefs) reaches(g git, id string) bool {
	out, err := g.given(id+"\n"+exclusions(u.all())).run("rev-list", "--max-count=1", "--stdin")
	return err == nil && out == ""
}

// moveReal first records what undo, and the next start after a kill, will need.
func (s *round) moveReal(name, value string) error {
	old := s.user.refs[name]
	if s.user.refs.affectsHead(name) {
		s.saved.RealIndexAt = cmp.Or(s.saved.RealIndexAt, s.user.refs.commit(), s.real.emptyTree())
		if err := s.save(); err != nil {
			return err
		}
	}
	if err := s.record(step{name, old, value}); err != nil {
		return err
	}
	if err := s.real.setRef(name, old, value); err != nil {
		return err
	}
	s.user.refs.set(name, value)
	return nil
}

// bringIn gives a ref in the box the user's value.
func (s *round) bringIn(name string) error {
	value := s.user.refs[name]
	if s.inBox.affectsHead(name) {
		if s.isBoxBusy {
			return nil
		}
		s.saved.BoxIndexAt = cmp.Or(s.saved.BoxIndexAt, s.inBox.commit(), s.real.emptyTree())
		if err := s.save(); err != nil {
			return err
		}
	}
	if err := s.setBoxRef(name, s.inBox[name], value); err != nil {
		return err
	}
	s.inBox.set(name, value)
	s.agree(name, value)
	return nil
}

// showUsers lets the box see the user's side of a branch that both have moved.
func (s *round) showUsers(name string) error {
	shown := ours + "user/" + strings.TrimPrefix(name, heads)
	if s.inBox[shown] == s.user.refs[name] {
		return nil
	}
	return s.setBoxRef(shown, s.inBox[shown], s.user.refs[name])
}

// showOthers carries in the user's changes to tags, remote branches and parked
// refs. The box's changes to those never cross.
func (s *round) showOthers() {
	for _, name := range names("refs/", s.user.refs, s.saved.Base) {
		value := s.user.refs[name]
		isLost := s.run.isStarting && s.inBox[name] == ""
		if strings.HasPrefix(name, heads) || value == s.saved.Base[name] && !isLost {
			continue
		}
		if s.setBoxRef(name, s.inBox[name], value) == nil {
			s.saved.Base.set(name, value)
		}
	}
}

func parkedStem(kind, name string) string {
	return ours + kind + "/" + strings.TrimPrefix(name, heads) + "-"
}

// park gives an installed commit a ref such as refs/argfence/box/main-1a2b3c4d5e.
// With the id in its name, it never replaces another.
func (s *round) park(kind, name, id string) (string, error) {
	ref := fmt.Sprintf("%s%.10s", parkedStem(kind, name), id)
	if s.user.refs[ref] != id {
		if err := s.real.setRef(ref, "", id); err != nil {
			return "", err
		}
		s.run.newRefs++
	}
	err := s.dropParked(kind, name, id)
	s.user.refs[ref] = id
	s.run.parked[ref] = true
	return ref, err
}

// dropParked removes the refs that this run parked for a name, if tip has their commits.
func (s *round) dropParked(kind, name, tip string) error {
	for _, ref := range names(parkedStem(kind, name), s.user.refs) {
		id := s.user.refs[ref]
		isReplaced := id != tip || s.user.refs[name] == tip
		if !s.run.parked[ref] || !isReplaced || !s.real.isID(tip) || !s.real.git.isAncestor(id, tip) {
			continue
		}
		if err := s.real.setRef(ref, id, ""); err != nil {
			return err
		}
		delete(s.user.refs, ref)
		delete(s.run.parked, ref)
		s.run.newRefs--
	}
	return nil
}

func (s *round) isParked(id string) bool   { return s.user.refs.holds(ours, id) }
func (s *round) isSetAside(id string) bool { return s.user.refs.holds(ours+"waiting/", id) }

func (r refs) holds(prefix, id string) bool {
	return slices.ContainsFunc(names(prefix, r), func(name string) bool { return r[name] == id })
}
