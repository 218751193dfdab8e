//go:build linux

package repo

import (
	"slices"
	"strings"
	"sync"
)

// A pushQueue holds the remote-tracking refs that pushes have moved, in order, with their new values.
type pushQueue struct {
	sync.Mutex
	moves []step
}

func (q *pushQueue) add(move step) {
	q.Lock()
	defer q.Unlock()
	q.moves = append(q.moves, move)
}

func (q *pushQueue) take() []step {
	q.Lock()
	defer q.Unlock()
	moves := q.moves
	q.moves = nil
	return moves
}

// notePushed notes the remote-tracking refs that the user's Git would have moved after a push.
// It does not wait for the repository, which is often busy with the very commit that was pushed.
func (r *Repo) notePushed(transfer Transfer, failures map[string]string) {
	if !transfer.IsOwn {
		return
	}
	for _, update := range transfer.Updates {
		name := r.real.trackingRef(transfer.Remote, update.Ref)
		_, hasFailed := failures[update.Ref]
		if name != "" && !hasFailed {
			r.pushes.add(step{name: name, to: update.ID})
		}
	}
	go func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.takePushes()
	}()
}

// takePushes makes the noted moves due, from the values that the user's refs have now.
func (r *Repo) takePushes() {
	moves := r.pushes.take()
	if moves == nil {
		return
	}
	user, err := r.real.readRefs()
	if err != nil {
		return // The push has succeeded, and the user's next fetch moves the refs.
	}
	for _, move := range moves {
		if user.links[move.name] == "" {
			r.run.pushed[move.name] = step{move.name, user.refs[move.name], move.to}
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
