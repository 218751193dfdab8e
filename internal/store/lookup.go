package store

import "context"

// A lookup is a series of reads that each depend on the last. After the first error they find nothing.
type lookup struct {
	ctx   context.Context
	store *Store
	scan  bool // see [Filter]
	err   error
}

func (l *lookup) find(f Filter, conditions ...condition) (records []Record) {
	f.Scan = l.scan
	if l.err == nil {
		records, l.err = l.store.find(l.ctx, f, conditions...)
	}
	return records
}

func (l *lookup) where(condition string, args ...any) (records []Record) {
	if l.err == nil {
		records, l.err = l.store.recordsWhere(l.ctx, condition, args...)
	}
	return records
}

// first returns the first record after a number that meets a condition, or the zero record.
func (l *lookup) first(after int64, c condition) Record {
	return firstOf(l.find(Filter{After: after, Limit: 1}, c))
}

// record returns the record with a number, or the zero record.
func (l *lookup) record(seq int64) Record { return firstOf(l.where(`seq = $1`, seq)) }

func firstOf(records []Record) Record {
	if len(records) == 0 {
		return Record{}
	}
	return records[0]
}
