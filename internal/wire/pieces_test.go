package wire

import (
	"testing"

	"github.com/argfence/argfence/internal/plumbing/rawjson"
)

func TestExtendMatchesAppend(t *testing.T) {
	for _, list := range []string{`[]`, `[ ]`, `[1]`, `[ {"a":[]} , "]" ]`} {
		for _, added := range [][]rawjson.Value{nil, {"2"}, {"[]", "{}"}} {
			r := NewRequest(`{"twin":` + list + `,"list":` + list + `,"last":0}`)
			old := rawjson.Value(r.Body).Get("list")
			want := rawjson.Splice(r.Body, rawjson.Edit{Old: old, New: old.Append(added...)})
			if got := r.Extend(old, added); got.String() != want || got.Len() != len(want) {
				t.Errorf("got %s of length %d, want %s", got, got.Len(), want)
			}
		}
	}
}
