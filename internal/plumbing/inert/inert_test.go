package inert

import (
	"strings"
	"testing"
)

func TestName(t *testing.T) {
	for text, want := range map[string]string{
		"send_email":                        "send_email",
		"a`<b>\n\x1b":                       "`a'‹b›\\n\\u001b`",
		"[a](https://www.a.test)":           "`[a] (https[:]//www[.]a.test)`",
		"b\u043eb@a.test":                   "`b\\u043eb@a.test`",
		strings.Repeat("a", 99) + "@a.test": "`" + strings.Repeat("a", 40) + "…" + strings.Repeat("a", 33) + "@a.test`",
	} {
		if got := Name(text); got != want {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
}
