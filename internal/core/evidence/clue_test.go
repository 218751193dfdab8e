package evidence

import (
	"testing"

	"github.com/argfence/argfence/internal/core/action"
	"github.com/argfence/argfence/internal/core/policy"
	"github.com/argfence/argfence/internal/core/value"
	"github.com/argfence/argfence/internal/plumbing/rawjson"
)

func TestAResultIsParsedOnlyIfItMayHoldTheValue(t *testing.T) {
	for _, tt := range []struct {
		format, text, sought string
		holds                bool
	}{
		{"json", `{"id":"BOB@a.test"}`, "bob@a.test", true},
		{"json", `{"id":"b\u006fb@a.test"}`, "bob@a.test", true},
		{"json", `{'id': datetime.date(2031, 3, 4)}`, "2031-03", true},
		{"yaml", `id: "b\x6fb@a.test"`, "bob@a.test", true},
		{"yaml", "id: \"bo\\\n  b@a.test\"", "bob@a.test", true},
		{"yaml", "id: Sarah\n  Baker", "Sarah Baker", true},
		{"json", `{"id":"総務部"}`, "総務部", true},
		{"json", `{"id":"\u7dcf務部"}`, "総務部", true},
		{"json", `{'id': '総\xa0部'}`, "総\u00a0部", true},
		{"yaml", "id: '総 \u2028 部'", "総\u2028部", true},
		{"json", `{"id":"経理部\n"}`, "総務部", false},
		{"json", `{"id":"Sarah Jones"}`, "Sarah Baker", false},
		{"json", `{"id":"eve@a.test\n"}`, "bob@a.test", false},
		{"yaml", "id: \"eve@a.test\"\nnote: none", "bob@a.test", false},
	} {
		p, err := policy.Parse([]byte("version: 1\ntools: {get: {effect: read, result: {format: " + tt.format + ", trusted: [id]}}}"))
		if err != nil {
			t.Fatal(err)
		}
		for _, result := range []Message{Result("1", tt.text), {Kind: KindResult, ID: "1", Text: rawjson.Marshal(tt.text).Body(), Escaped: true}} {
			c := New(p, action.Tool{Name: "get"})
			c.Add(Called(action.Call{ID: "1", Tool: "get"}), result)
			found := c.inquiryInto(new(action.Action)).seek(trustedFields, value.Part(tt.sought), 0, 2, anywhere).isFound()
			if parsed := c.entries[1].source != nil; found != tt.holds || parsed != tt.holds {
				t.Errorf("%q in %q: found %t, parsed %t", tt.sought, result.Text, found, parsed)
			}
		}
	}
}
