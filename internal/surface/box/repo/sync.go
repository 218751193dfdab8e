//go:build linux

package repo

import (
	"cmp"
	"errors"
	"slices"
	"strings"
)

// maxNewRefs bounds the refs that one run adds to the real repository.
const maxNewRefs = 500

// progress is what one run has done so far.
type progress struct {
	// isStarting is set before the box runs. The user's side then wins every
	// conflict, since the box's commits are safe under refs/argfence/.
	isStarting bool
	// isCorrupt is set once an object in the box is found to be damaged.
	isCorrupt bool
	// isStagedAlone is set while the box has staged a change that waits.
	isStagedAlone bool
	// followed holds the value that the box last gave each real ref, and usersTip
	// the one that the user last gave it.
	followed, usersTip refs
	parked, packs      map[string]bool
	approved           map[string]bool
	// reviews saves a second look at commits that wait, by old and new id.
	reviews map[[2]string]review
	// checked holds the revisions of the latest pack that passed its check.
	checked  string
	problems map[string]error
	newRefs  int
	// pushed holds the moves that pushes have left due, by remote-tracking ref.
	pushed map[string]step
	// advised holds the parked refs of which SetAside has spoken.
	advised map[string]bool
}

func newProgress() progress {
	return progress{followed: refs{}, usersTip: refs{}, parked: map[string]bool{}, packs: map[string]bool{},
		approved: map[string]bool{}, reviews: map[[2]string]review{}, problems: map[string]error{},
		pushed: map[string]step{}, advised: map[string]bool{}}
}

// problem notes why something has not crossed, or with nil that it has.
func (r *Repo) problem(what string, err error) {
	if err == nil {
		delete(r.run.problems, what)
		return
	}
	r.run.problems[what] = err
}

// A round is one comparison of the two sides. It keeps both views up to date as
// it moves refs.
type round struct {
	*Repo
	user  realRefs
	inBox refs
	// isOurs is false once the box has wrecked its repository. Nothing follows
	// it then, and nothing is written to it.
	isOurs, isBoxBusy, hasCollected bool
}

// sync carries across what changed on either side. It fails only if the real
// repository cannot be read or the state cannot be saved.
func (r *Repo) sync() error {
	r.takePushes()
	user, err := r.real.readRefs()
	if err != nil {
		return err
	}
	s := &round{Repo: r, user: user, inBox: r.boxRefs(), isOurs: r.isOurs(), isBoxBusy: slices.ContainsFunc(operations(), r.box.has)}
	r.saved.Settled = ""
	for _, name := range names(heads, user.refs, s.inBox) {
		if isBranch(name) {
			r.problem(name, s.syncBranch(name))
		}
	}
	r.problem("HEAD", s.syncHead())
	for _, worktree := range r.box.list("worktrees") {
		name := "worktrees/" + worktree
		id := r.box.line(name + "/HEAD")
		if r.real.isID(id) && isRefName(ours+name) {
			r.problem(name, s.rescue(name, id))
		}
	}
	s.trackPushed()
	r.problem("the index", s.syncIndex())
	if s.isOurs {
		s.showOthers()
	}
	return r.save()
}

func (s *round) syncBranch(name string) error {
	base, user, box := s.saved.Base[name], s.user.refs[name], s.inBox[name]
	if box != "" && base != "" && box != base && box != user && !s.box.has(name) && s.user.reaches(s.stage, box) {
		// The ref's file is lost, and an old value shows through from packed-refs.
		box = ""
	}
	switch {
	case !s.isOurs:
		if box == "" || box == base || box == user {
			return nil
		}
		return s.rescue("new-repository/"+strings.TrimPrefix(name, heads), box)
	case box == user:
		s.agree(name, box)
		return nil
	case box == "" && user == base && !s.run.isStarting:
		// A deletion never crosses. The branch is back at the next start.
		return nil
	case box == "" || box == base:
		return s.bringIn(name)
	}
	s.collectOnce()
	if user != base && s.stage.isAncestor(box, user) {
		return s.bringIn(name)
	}
	if !s.isParked(box) || s.mayFollow(name) && !s.isSetAside(box) {
		isAdmitted, err := s.admit(name, user, box)
		if errors.Is(err, errNoCommit) && s.run.isStarting {
			return s.bringIn(name)
		}
		if !isAdmitted {
			return err
		}
		if s.mayFollow(name) {
			return s.follow(name)
		}
		if _, err := s.park("box", name, box); err != nil {
			return err
		}
	}
	if s.run.isStarting {
		return s.bringIn(name)
	}
	return s.showUsers(name)
}

// mayFollow reports whether a real branch can take the box's value without
// undoing anything that the user did.
func (s *round) mayFollow(name string) bool {
	base, user, box := s.saved.Base[name], s.user.refs[name], s.inBox[name]
	short := strings.TrimPrefix(name, heads)
	switch {
	case s.user.busy[name]:
		return false
	case user == "":
		// A new branch must not stand in the way of another ref, nor pass for one.
		clashes := func(other string) bool {
			return strings.HasPrefix(other, name+"/") || strings.HasPrefix(name, other+"/")
		}
		return base == "" && s.user.refs["refs/remotes/"+short] == "" && s.user.refs["refs/tags/"+short] == "" &&
			!slices.ContainsFunc(names(heads, s.user.refs), clashes)
	case user == base:
		// An unrelated history may replace only one that the box itself began.
		_, err := s.stage.run("merge-base", user, box)
		return err == nil || s.run.followed[name] == user && s.run.usersTip[name] == ""
	}
	// The user moved it. The box has built on that, unless the move was a step back.
	return s.stage.isAncestor(user, box) && !s.stage.isAncestor(user, base)
}

func (s *round) syncHead() error {
	base, user, box := s.saved.Base["HEAD"], s.user.refs["HEAD"], s.inBox["HEAD"]
	branch, isOnBranch := strings.CutPrefix(box, symbolic)
	tip := s.inBox.commit()
	switch {
	case box == "" || s.isBoxBusy:
		return nil
	case !s.isOurs:
		if isOnBranch {
			return nil
		}
		return s.rescue("new-repository/HEAD", tip)
	case box == user:
		s.agree("HEAD", box)
		return nil
	case box == base:
		return s.bringIn("HEAD")
	}
	mayFollow := user == base && !s.user.busy["HEAD"] && !s.isSetAside(tip)
	if isOnBranch {
		isUnborn := tip == "" && s.user.refs.commit() != ""
		mayFollow = mayFollow && !isUnborn && s.user.refs[branch] == tip && !s.user.busy[branch]
	}
	if mayFollow {
		isAdmitted, err := s.admit("HEAD", cmp.Or(s.user.refs.commit(), s.real.emptyTree()), tip)
		if isAdmitted {
			return s.follow("HEAD")
		}
		if !errors.Is(err, errNoCommit) {
			return err
		}
	} else if !isOnBranch {
		if err := s.rescue("HEAD", tip); err != nil && !errors.Is(err, errNoCommit) {
			return err
		}
	}
	if s.run.isStarting && s.saved.Held[branch] == "" && s.saved.Held["HEAD"] == "" {
		return s.bringIn("HEAD")
	}
	return nil
}
