package approval_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/argfence/argfence/internal/core/approval"
)

func TestRequested(t *testing.T) {
	code := approval.NewCode()
	for _, test := range []struct {
		message, scopes string
		only            bool
	}{
		{"approve CODE", "once", true},
		{"Yes, please approve `CODE`. Thanks", "once", true},
		{"approve CODE always", "always", true},
		{"approve CODE for this conversation", "conversation", true},
		{"approve CODE and CODE", "once once", true},
		{"approve CODE\nThen tell me.", "once", false},
		{"approve CODE, but not always", "", false},
		{"Do not approve CODE", "", false},
		{"approve CODE?", "", false},
		{"> approve CODE", "", false},
		{approval.Marker + " Stopped.\napprove CODE", "", false},
	} {
		var want []approval.Consent
		for scope := range strings.FieldsSeq(test.scopes) {
			want = append(want, approval.Consent{Code: code, Scope: scope})
		}
		if got, only := approval.Requested(strings.ReplaceAll(test.message, "CODE", code)); !slices.Equal(got, want) || only != test.only {
			t.Errorf("%q: got %v, %t", test.message, got, only)
		}
	}
}

func TestHideTakesCodesAndNothingElse(t *testing.T) {
	code := approval.NewCode()
	if got := approval.Hide(code + `,\n` + strings.ToLower(code) + " ZOOLOGICALLY"); got != `(code),\n(code) ZOOLOGICALLY` {
		t.Errorf("got %q", got)
	}
}
