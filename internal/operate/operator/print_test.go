package operator_test

import (
	"strings"
	"testing"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/operate/operator"
	"github.com/argfence/argfence/internal/store"
)

func TestACallShowsItsPermitsAsText(t *testing.T) {
	record := store.Record{Kind: store.KindCall, Tool: "send_email", Verdict: "allow"}
	record.Args = []core.Traced{{Arg: core.Arg{Path: "to", Value: "ops@acme.example"}}}
	var older, newer strings.Builder
	operator.Printer{W: &older}.Call(record)
	if got := older.String(); !strings.Contains(got, "to = ops@acme.example") || strings.Contains(got, "permit") {
		t.Errorf("a record without permits shows as %q", got)
	}

	record.Permit = &core.Permit{By: "approval", Approval: 7, Reason: "Approved."}
	record.Args[0].Permit = &core.Permit{By: "policy", Line: 3, Reason: "Listed\x1b[2J\u202e."}
	operator.Printer{W: &newer}.Call(record)
	for _, want := range []string{"permit (approval 7): Approved.", "permit (policy, line 3 of the policy): Listed"} {
		if got := newer.String(); !strings.Contains(got, want) || strings.ContainsAny(got, "\x1b\u202e") {
			t.Errorf("want %q as text in %q", want, got)
		}
	}
}
