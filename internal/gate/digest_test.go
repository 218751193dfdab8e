package gate

import (
	"testing"

	"github.com/argfence/argfence/internal/core"
)

func TestOnlyTheSameArgumentsShareACanonicalForm(t *testing.T) {
	for _, c := range []struct {
		a, b string
		same bool
	}{
		{`{"b":1, "a":"\ud83d\ude00"}`, `{"a":"😀","b":1}`, true},
		{`{"b":1, "a":"\ufffd"}`, `{"a":"\ufffd","b":1}`, true},
		{`{"a":"\udc80"}`, `{"a":"\udc81"}`, false},
		{`{"a":"\uDC80"}`, `{"a":"\ufffd"}`, false},
	} {
		if same := canonical(core.Call{Arguments: c.a}) == canonical(core.Call{Arguments: c.b}); same != c.same {
			t.Errorf("%s and %s are the same: %t", c.a, c.b, same)
		}
	}
}
