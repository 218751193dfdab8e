package console

import (
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/operate/operator"
	"github.com/argfence/argfence/internal/store"
)

// formats are those of argfence log.
var formats = map[string]struct {
	mediaType, header string
	line              func(store.Record) string
}{
	"jsonl": {"application/jsonl", "", operator.JSONLine},
	"csv":   {"text/csv; charset=utf-8", operator.CSVHeader, operator.CSVLine},
}

// export streams all the records that a search finds, in order.
func (a api) export(w http.ResponseWriter, r *http.Request) {
	name := r.URL.Query().Get("format")
	format, ok := formats[name]
	if !ok {
		fail(w, fmt.Errorf("%w: format must be jsonl or csv", errBadRequest))
		return
	}
	s, err := searchOf(r)
	if err != nil {
		fail(w, err)
		return
	}
	w.Header().Set("Content-Type", format.mediaType)
	w.Header().Set("Content-Disposition", "attachment; filename=argfence."+name)
	_, _ = io.WriteString(w, format.header) // The next write fails too.
	_, err = operator.EachPage(r.Context(), a.store, s.Filter, func(records []store.Record) error {
		var page strings.Builder
		for _, record := range slices.DeleteFunc(records, s.skips) {
			page.WriteString(format.line(record))
		}
		_, err := io.WriteString(w, page.String())
		return err
	})
	if err != nil {
		panic(http.ErrAbortHandler) // A broken connection keeps a part from passing for the whole.
	}
}
