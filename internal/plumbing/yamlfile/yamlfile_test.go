package yamlfile

import (
	"strings"
	"testing"
)

func TestReadRefuses(t *testing.T) {
	walk := func(n Node) { n.JSON() }
	for text, want := range map[string]string{
		"a:\n\tb: 1":                "not tabs",
		"a: &x {b: 1}\nc: {<<: *x}": "line 2: merge keys",
		"a: caf\xe9":                "in UTF-8",
		"a\x00:\x00":                "in UTF-8",
		`a: "C:\Users"`:             "in single quotes",
		"a: %TEMP%":                 "starts with %",
		"a: [“b, c”]":               "curly quotes",
		"a:\n\u00a0\u00a0b: 1":      "line 2: \"\\u00a0\\u00a0b\" has no-break",
		"a:\n- b\n \u00a0- c":       "no-break",
		"a:\n  -\u00a0b":            "no-break",
		"a: &a [*a]":                "nest deeper",
		"a: [&a " + strings.Repeat("a", 1<<20) + strings.Repeat(", *a", 100) + "]": "aliases expanded",
		"a: 1\na: 2":                   "already stands on line 1",
		strings.Repeat(" ", MaxSize+1): "over the limit",
	} {
		if err := Read([]byte(text), walk); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %q", text, err, want)
		}
	}
}

func TestPastedValuesAreReadAsTheyLook(t *testing.T) {
	for text, want := range map[string]string{
		"“a”: [“*@acme.example”, ‘7’]":      `{"a":["*@acme.example","7"]}`,
		"a: {b: 1,\u00a0c: 2\u00a0}":        `{"a":{"b":1,"c":2}}`,
		"a: “Bob’s team”":                   `{"a":"Bob’s team"}`,
		"\u200ba: true\u3000":               `{"a":true}`,
		"a: “Yes” or “no”\nb: '“kept”'":     `{"a":"“Yes” or “no”","b":"“kept”"}`,
		"a: |\r\n  \u3000b\r\nc: 'C:\\d'\r": "{\"a\":\"\u3000b\\n\",\"c\":\"C:\\\\d\"}",
	} {
		var got string
		if err := Read([]byte(text), func(n Node) { got = string(n.JSON()) }); err != nil || got != want {
			t.Errorf("%q: got %s, %v; want %s", text, got, err, want)
		}
	}
}
