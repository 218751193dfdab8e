//go:build linux

package repo

import "fmt"

func (s *round) collectOnce() {
	if !s.hasCollected {
		s.collect()
	}
	s.hasCollected = true
}

// admit puts the history of tip into the real repository, unless it must wait.
func (s *round) admit(name, old, tip string) (isAdmitted bool, err error) {
	if tip == "" {
		return true, nil
	}
	s.collectOnce()
	key := [2]string{old, tip}
	found, isReviewed := s.run.reviews[key]
	if !isReviewed {
		found, err = s.review(s.user, old, tip)
	}
	if err != nil {
		return false, err
	}
	if len(found.waiting) > 0 && !s.run.approved[tip] {
		s.run.reviews[key] = found
		s.saved.Held[name] = tip
		return false, nil
	}
	if err := s.bring(found, tip); err != nil {
		return false, err
	}
	delete(s.saved.Held, name)
	return true, nil
}

// bring installs reviewed commits.
func (s *round) bring(found review, tip string) error {
	if s.run.newRefs >= maxNewRefs {
		return fmt.Errorf("one run may add at most %d refs", maxNewRefs)
	}
	if err := s.tell(s.stage, found.changes); err != nil {
		return err
	}
	return s.install(tip + "\n" + exclusions(s.user.all()))
}

// rescue parks commits that no real ref can follow, if there are any.
func (s *round) rescue(name, tip string) error {
	s.collectOnce()
	if s.user.reaches(s.stage, tip) {
		delete(s.saved.Held, name)
		return nil
	}
	isAdmitted, err := s.admit(name, "", tip)
	if isAdmitted {
		_, err = s.park("box", name, tip)
	}
	return err
}
