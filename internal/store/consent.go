package store

// Consent approves a pending call in the name of a user who gave its code. Unlike
// [Store.Use] it releases nothing: the call passes when the model makes it again.
func (s *Store) Consent(seq int64, scope Scope, by string) error {
	return s.update(func(t *tx) error {
		r, tool, err := t.loadApproval(seq)
		if err != nil || r.Status == Approved {
			return err
		}
		return t.approve(r, tool, scope, by)
	})
}
