package operator

import (
	"encoding/csv"
	"slices"
	"strings"
	"testing"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/store"
)

func TestCellsStayText(t *testing.T) {
	for value, want := range map[string]string{
		"=1+1": "'=1+1", "+49 30": "'+49 30", "-2": "'-2", "@SUM(A1)": "'@SUM(A1)", "\t=1": "' =1", "＝1": "'＝1",
		"007": "'007", "12345678901234567890": "'12345678901234567890", "TRUE": "'TRUE", "May 5": "'May 5",
		"a;=1": "a;'=1", "a\r\n=1": "a\n'=1", `say "hi", Zoë`: `say "hi", Zoë`, "eve@evil.test": "eve@evil.test", "a\x1b": "a⟨U+001B⟩",
	} {
		record := store.Record{Detail: store.Detail{CallerName: value, Args: []core.Traced{{Arg: core.Arg{Value: value, Role: core.Destination}}}}}
		rows, err := csv.NewReader(strings.NewReader(CSVHeader + CSVLine(record))).ReadAll()
		if err != nil || len(rows) != 2 {
			t.Fatalf("%q gives the rows %q: %v", value, rows, err)
		}
		for _, column := range []string{"caller_name", "destinations"} {
			if got := rows[1][slices.Index(rows[0], column)]; got != want {
				t.Errorf("%s: %q became %q, want %q", column, value, got, want)
			}
		}
	}
}
