package operator

import (
	"context"

	"github.com/argfence/argfence/internal/plumbing/rawjson"
	"github.com/argfence/argfence/internal/store"
)

// page is how many records one query reads.
const page = 1000

// EachPage calls visit with the records that f selects, up to the present head, in order and with
// their fates. It ignores f's Limit and Latest, and returns the number up to which it has looked.
func EachPage(ctx context.Context, st *store.Store, f store.Filter, visit func([]store.Record) error) (int64, error) {
	head, err := st.Head(ctx)
	if err != nil {
		return f.After, err
	}
	if f.Before == 0 || f.Before > head.Seq {
		f.Before = head.Seq + 1
	}
	f.Limit, f.Latest = page, false
	for f.After < f.Before-1 {
		records, err := st.Records(ctx, f)
		if err == nil {
			err = st.WithFates(ctx, records)
		}
		if err == nil {
			err = visit(records)
		}
		if err != nil {
			return f.After, err
		}
		f.After = f.Before - 1
		if len(records) == page {
			f.After = records[page-1].Seq
		}
	}
	return f.After, nil
}

// JSONLine returns a record as a line of JSON.
func JSONLine(r store.Record) string { return JSON(rawjson.Marshal(r)) + "\n" }
