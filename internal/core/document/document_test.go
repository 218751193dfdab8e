package document

import (
	"math/rand/v2"
	"runtime"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/argfence/argfence/internal/plumbing/rawjson"
)

var usual = []string{
	"- name: Sarah Baker\n  email: sb@a.test\n  tags: [a, 'b c', {k: v}]\n- {name: Bob, \"n\":1}\n",
	"attachments: []\ncc:\n- a@b.test\n- ~\nbody: 'Hi,\n\n  it''s late.\n\n  '\nsubject: a long\n  line#1",
	"a: \"tab\\t\\\n  \\ caf\\xE9 \\u7DCF \\U0001F600\"\n\"b c\": null\nd:\ne: -5\n",
	"a: |\n  one\n\n    two\nb: >-\n  three\n  four\n\n  five\nc:\n  - - 1\n    - 2\n  -\n    d: http://a.test/#x\n",
	"名前: 総務部\nnote: one\n  - two\n\n  three",
}

// agree reports whether a text is usual YAML. If it is, the library must read it alike.
func agree(t *testing.T, text string) bool {
	got, ok := readUsualYAML(text, nil)
	if !ok {
		return false
	}
	if want, ok := readAnyYAML(text, nil); !ok || got != want {
		t.Fatalf("%q:\ngot  %+v\nwant %+v, %t", text, got, want, ok)
	}
	return true
}

func FuzzUsualYAML(f *testing.F) {
	for _, text := range usual {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) { agree(t, text) })
}

var pieces = strings.Split("a^b^c d^k: ^j: ^i:\n^- ^- ^-\n^\n^\n^\n  ^\n  ^\n ^\n    ^ ^:^-^#^'^'^\"^\"^\\^\\n^\\x41^[^]^{^}^, ^,^|\n  ^>\n  ^|-\n ^~^null^?^&a ^*a^---^...^é^\t^!", "^")

// rounds is how many random texts each test tries.
const rounds = 20_000

func TestChangedYAMLReadsAsTheLibraryReadsIt(t *testing.T) {
	for _, text := range usual {
		if !agree(t, text) {
			t.Errorf("%q was left to the library", text)
		}
	}
	random, read := rand.New(rand.NewPCG(1, 2)), 0
	starts := append([]string{"a: ", "- ", "- a: b\n  c: ", "a: [b]\n", "- {a: b}\n"}, usual...)
	for range rounds {
		text := starts[random.IntN(len(starts))]
		for range 1 + random.IntN(5) {
			at := len(text) - random.IntN(2)*random.IntN(len(text)+1)
			text = text[:at] + pieces[random.IntN(len(pieces))] + text[min(len(text), at+random.IntN(2)):]
		}
		if agree(t, text) {
			read++
		}
	}
	if read < rounds/10 {
		t.Errorf("only %d texts were usual, so little was compared", read)
	}
}

func randomValue(random *rand.Rand, depth int) any {
	text := func() (s string) {
		for range random.IntN(4) {
			s += pieces[random.IntN(len(pieces))]
		}
		return s
	}
	list, mapping := []any{}, map[string]any{}
	for range random.IntN(4) * min(depth, 1) {
		list = append(list, randomValue(random, depth-1))
		mapping["k"+strings.ReplaceAll(text(), "\n", "")] = list[len(list)-1]
	}
	return []any{list, mapping, text(), nil}[random.IntN(4)]
}

func TestWrittenYAMLIsUsual(t *testing.T) {
	random, read := rand.New(rand.NewPCG(3, 4)), 0
	const documents = rounds / 20
	for range documents {
		text, err := yaml.Marshal([]any{randomValue(random, 3)})
		if err == nil && agree(t, string(text)) {
			read++
		}
	}
	if read < documents/2 {
		t.Errorf("only %d of %d were usual", read, documents)
	}
}

func TestScalarsKeepTheirKindAndText(t *testing.T) {
	doc, ok := Read(`[&a '\~"', ~, *a, "\\*"]`, "yaml", nil)
	var got []yamlScalar
	for token := range rawjson.Value(doc.JSON).Elements() {
		got = append(got, yamlScalar{text: Scalar(token), kind: KindOf(token)})
	}
	want := [...]yamlScalar{{text: `\~"`}, {text: "~", kind: Null}, {text: "a", kind: Reference}, {text: `\*`}}
	if !ok || len(got) != len(want) || [len(want)]yamlScalar(got) != want {
		t.Errorf("got %v from %s", got, doc.JSON)
	}
	if _, ok := Read(`["\~"]`, "json", nil); ok {
		t.Error("JSON forged one of YAML's nulls")
	}
}

func TestReadingTakesNoMoreThanItReserves(t *testing.T) {
	repeat := func(s string) string { return strings.Repeat(s, 3000) }
	for _, text := range []string{
		repeat("- name: Bob\n  id: 7\n"), repeat("-\n"), repeat("- \"a\\n\n  b\"\n"),
		"# comment\n" + repeat("- name: Bob\n  id: 7\n"), "[&a a" + repeat(",a") + "]", "[&a a" + repeat(",{a}") + "]", "&a " + repeat("long text "),
		"['a'" + repeat(", 1") + "]", "[" + repeat("{'a': 'b'}, ") + "None]", "[" + repeat("A(b=1), ") + "None]",
	} {
		reserved := 0
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, ok := Read(text, "yaml", NewAllowance(func(bytes int) bool { reserved += bytes; return true }))
		runtime.ReadMemStats(&after)
		// Some of this was garbage before the rest was allocated.
		allocated := int(after.TotalAlloc - before.TotalAlloc)
		if !ok || allocated > reserved+reserved/4 {
			t.Errorf("%.20q: read %t, with %d bytes allocated and %d reserved", text, ok, allocated, reserved)
		}
		if _, ok := Read(text, "yaml", NewAllowance(func(int) bool { return false })); ok {
			t.Errorf("%.20q was read without memory", text)
		}
	}
}
