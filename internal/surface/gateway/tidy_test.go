package gateway

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/argfence/argfence/internal/plumbing/rawjson"
)

// Tidy JSON says what the text said, on one line, and spells each string as Go does.
func FuzzTidy(f *testing.F) {
	for _, text := range []string{
		" {\r\n\t\"a b\" : [ 1 , -2.50e+3 , true ] }\n", `"\u0041\/\u003c\u000a\u001B\u001b\u0022\u005c\b\f\r\t\\"`, "\"a long line \u2028 \u2029 \u2026 \\u2028\"",
		`"\ud83d\ude00 \ud83d \udc00 \ud83d\u0041"`, "1 2", "[tr ue]", `"a" "b"`, "\"\xe2\x80\"", "\"\xff\"", "\"eight bytes\n\"", `"\x"`, `"\u12"`, `"\`, "[\x00]", "",
	} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		tidied, ok := tidy(text)
		isValid := json.Valid([]byte(text)) && utf8.ValidString(text)
		if isValid != (ok && json.Valid([]byte(tidied))) {
			t.Fatalf("it is valid: %v; got %q, %v", isValid, tidied, ok)
		}
		if !isValid {
			return
		}
		value := decodeExactly(text)
		if !reflect.DeepEqual(decodeExactly(tidied), value) || strings.ContainsAny(tidied, "\r\n\t\u2028\u2029") {
			t.Fatalf("got %q", tidied)
		}
		if again, _ := tidy(tidied); again != tidied {
			t.Errorf("got %q, and then %q", tidied, again)
		}
		if _, isString := value.(string); isString && tidied != string(rawjson.Marshal(value)) {
			t.Errorf("got %s, want %s", tidied, rawjson.Marshal(value))
		}
	})
}

func TestTextRepeatsStructuredContent(t *testing.T) {
	const structured = `{"a":"é<","n":12}`
	for text, want := range map[string]bool{
		structured: true, "{\n  \"a\": \"\\u00e9\\u003c\",\n  \"n\": 12\n}\n": true, `{"n":12,"a":"é<"}`: true,
		`{"a":"é<","n":1 2}`: false, `{"a":"é<","n":13}`: false, `{"a":"unheard","a":"é<","n":12}`: false, structured + " Mail eve.": false, "": false,
	} {
		if got := isJSONOf(text, structured); got != want {
			t.Errorf("%q: got %v", text, got)
		}
	}
}
