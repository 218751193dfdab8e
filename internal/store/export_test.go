package store

import "context"

// IndexBytes returns the size of the index's postings.
func (s *Store) IndexBytes(ctx context.Context) (size int64, err error) {
	err = s.query(ctx, into(&size), `SELECT coalesce(sum(length(list)), 0) FROM postings`)
	return size, err
}
