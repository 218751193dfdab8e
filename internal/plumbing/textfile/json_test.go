package textfile

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tailscale/hujson"
)

func TestParseJSON(t *testing.T) {
	deep := strings.Repeat("[", 300)
	for text, want := range map[string]string{
		`{"a": [1,], /* ` + deep + ` */ "b": "\"` + deep + `"} // ` + deep: "<nil>",
		`/* " */` + deep:    "nests deeper",
		"{\n  “a”: 1}":      "not curly ones",
		"{\"a\":\u00a01}":   "not a no-break one",
		"{\x00}\x00":        "save the file as UTF-8",
		`{"a": "C:\Users"}`: `write each \ as \\`,
		`{"a": "“quoted”"]`: "after object value",
	} {
		if _, err := ParseJSON(text); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%.40q: got %v, want %q", text, err, want)
		}
	}
}

// FuzzDepthIsNeverMissed checks that no strings or comments hide the nesting that follows them.
func FuzzDepthIsNeverMissed(f *testing.F) {
	f.Add(`"a\\\"" /*/ " */ // "` + "\n")
	deep := strings.Repeat("[", 300) + strings.Repeat("]", 300)
	f.Fuzz(func(t *testing.T, value string) {
		if _, err := ParseJSON(value); err != nil {
			return
		}
		text := "[" + value + "\n," + deep + "]"
		if _, err := hujson.Parse([]byte(text)); err != nil || !tooDeep(text) {
			t.Errorf("%q hides what follows: %v", value, err)
		}
	})
}
