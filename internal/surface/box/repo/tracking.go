//go:build linux

package repo

import (
	"slices"
	"strings"
)

// notePushed notes the remote-tracking refs that the user's Git would have moved after a push.
func (r *Repo) notePushed(transfer Transfer, failures map[string]string) {
	if !transfer.IsOwn {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	user, err := r.real.readRefs()
	if err != nil {
		return // The push has succeeded, and the user's next fetch moves the refs.
	}
	for _, update := range transfer.Updates {
		name := r.real.trackingRef(transfer.Remote, update.Ref)
		_, hasFailed := failures[update.Ref]
		if name != "" && !hasFailed && user.links[name] == "" {
			r.run.pushed[name] = step{name, user.refs[name], update.ID}
		}
	}
}

// trackingRef returns the ref under refs/remotes/ to which the user fetches a branch, or "".
func (r *Real) trackingRef(remote, branch string) string {
	name := "refs/remotes/" + remote + "/" + strings.TrimPrefix(branch, heads)
	specs := []string{heads + "*:refs/remotes/" + remote + "/*", branch + ":" + name}
	for _, s := range r.settings {
		if s.key == "remote."+remote+".fetch" && isBranch(branch) && slices.Contains(specs, strings.TrimPrefix(s.value, "+")) {
			return name
		}
	}
	return ""
}

// trackPushed moves each such ref once its commit has crossed, so that a push is no way
// past the review. It leaves a ref that the user's own fetch has moved meanwhile.
func (s *round) trackPushed() {
	for name, due := range s.run.pushed {
		if s.user.refs[name] != due.from || due.from == due.to {
			delete(s.run.pushed, name)
			s.problem(name, nil)
			continue
		}
		if due.to != "" && (s.run.newRefs >= maxNewRefs || !s.user.reaches(s.real.git, due.to)) {
			continue
		}
		err := s.real.setRef(name, due.from, due.to)
		s.problem(name, err)
		if err != nil {
			continue
		}
		if due.from == "" {
			s.run.newRefs++
		}
		delete(s.run.pushed, name)
		s.user.refs.set(name, due.to)
		if s.inBox[name] != s.saved.Base[name] {
			s.saved.Base.set(name, due.to) // The box's own value may be newer still.
		}
	}
}
