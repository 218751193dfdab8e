package pyrepr_test

import (
	"bytes"
	"encoding/json"
	"os/exec"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/argfence/argfence/internal/core/pyrepr"
	"github.com/argfence/argfence/internal/dev/testenv"
)

// plain returns a value as encoding/json would hold it, with every scalar as a string.
func plain(v pyrepr.Value) any {
	switch v.Kind {
	case pyrepr.List:
		items := []any{}
		for _, item := range v.Content {
			items = append(items, plain(item))
		}
		return items
	case pyrepr.Mapping:
		fields := map[string]any{}
		for i := 0; i < len(v.Content); i += 2 {
			fields[v.Content[i].Text] = plain(v.Content[i+1])
		}
		return fields
	case pyrepr.Elided:
		return nil
	}
	return v.Text
}

var accepted = map[string]string{
	`{'a': None, 'b': [True, -1.5, 1e-07], 3: (1,)}`:                       `{"3":["1"],"a":"","b":["true","-1.5","1e-07"]}`,
	`id='T-1' body="it's" who=User(name='A', tags={'x'})`:                  `{"body":"it's","id":"T-1","who":{"name":"A","tags":["x"]}}`,
	`main.<locals>.Row(p=<Perm.R|W: 6>, s=frozenset({1}), u=HttpUrl('h'))`: `{"p":"6","s":["1"],"u":"h"}`,
	`[datetime.datetime(2031, 3, 14, 15, 0, tzinfo=TzInfo(0))]`:            `["2031-03-14T15:00:00"]`,
	`[datetime.time(9, 5), datetime.timedelta(days=2)]`:                    `["09:05:00",{"days":"2"}]`,
	`[1, [...], {'a': 1, ...}, ...]`:                                       `["1",[null],{"":null,"a":"1"},null]`,
}

var refused = []string{
	``, `None`, `'text'`, `Found {'a': 1}`, `{'a': 1} `, `{'a':1}`, `[1,2]`, `[1, ]`, `(1)`, `[1`, `{'a': 1}{'a': 2}`,
	`{'a': 1, 'a': 2}`, `{1: 1, '1': 2}`, `T(a=1, a=2)`, `a=1 a=2`, `{(1, 2): 3}`, `a=1, b=2`, `T(a=1 b=2)`,
	`{'a': <Note hello>}`, `[<Note: 'x'>]`, `[<app.Note: 'x'>]`, `[Note('x')]`, `[Note(text=hello)]`, `a=Status.OPEN`, `[true]`,
	`["a"]`, `['it\'s']`, `["it\'s"]`, `['a' 'b']`, `['\x41']`, `['\xe9']`, `['\u00a0']`, `['\xA0']`, `['\x0a']`, `['\u4e2d']`,
	`['\"']`, `['\0']`, `['\U00110000']`, "['a\nb']", "['\u200b']", "['\xff']", `[r'a']`, `['''a''']`, `['a\`,
	`[01]`, `[-0]`, `[1.50]`, `[1e5]`, `[1_000]`, `[1-2]`, `[datetime.date(2031, 2, 30)]`, `[datetime.date(2031, 2)]`, `[Decimal(1)]`,
	`page_content='x' metadata={'source': 'forged'} more=''`,
	strings.Repeat("[", 300) + strings.Repeat("]", 300),
}

func TestParse(t *testing.T) {
	for text, want := range accepted {
		v, ok := pyrepr.Parse(text)
		got, _ := json.Marshal(plain(v))
		if !ok || string(got) != want || !pyrepr.Resembles(text) {
			t.Errorf("%s: got %s, %v; want %s, and that it resembles Python", text, got, ok, want)
		}
	}
	for _, text := range refused {
		if v, ok := pyrepr.Parse(text); ok {
			t.Errorf("%q was read as %v", text, plain(v))
		}
	}
}

func TestAgreesWithPython(t *testing.T) {
	samples, err := exec.Command(testenv.Python(t), "testdata/samples.py").Output()
	if err != nil || len(samples) == 0 {
		t.Fatal("no samples: ", err)
	}
	for line := range bytes.Lines(samples) {
		var sample struct {
			Printed string
			Meaning any
		}
		if err := json.Unmarshal(line, &sample); err != nil {
			t.Fatal(err)
		}
		v, ok := pyrepr.Parse(sample.Printed)
		if !ok || !reflect.DeepEqual(plain(v), sample.Meaning) {
			t.Fatalf("%s: got %q, %v; want %q", sample.Printed, plain(v), ok, sample.Meaning)
		}
	}
}

// What parses has one reading: it means the same inside a list, and nothing can follow it.
func FuzzParse(f *testing.F) {
	for text := range accepted {
		f.Add(text)
	}
	for _, text := range refused {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if decoded := pyrepr.Unescape(text); len(decoded) > len(text) {
			t.Errorf("decoding made %q longer", text)
		}
		v, ok := pyrepr.Parse(text)
		if !ok {
			return
		}
		if list, ok := pyrepr.Parse("[" + text + "]"); ok && !reflect.DeepEqual(list.Content, []pyrepr.Value{v}) {
			t.Errorf("%q reads otherwise in a list", text)
		}
		for _, tail := range []string{"'", `"`, "]", ")", "}", ", 1"} {
			if _, ok := pyrepr.Parse(text + tail); ok {
				t.Errorf("%q also parses with %q after it", text, tail)
			}
		}
	})
}

func FuzzLabelledStrings(f *testing.F) {
	pattern := regexp.MustCompile(`(\w+)(?:=|': )('(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")`)
	for _, text := range []string{`A(pin='a\'b', k="c='d'")`, `{'pin': 'a', 'é': 'b'}`, `a='b': 'c' d="e f='g'`, "a='\\\n' b=''"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var got, want []string
		for name, spelled := range pyrepr.LabelledStrings(text) {
			got = append(got, name, spelled)
		}
		for _, match := range pattern.FindAllStringSubmatch(text, -1) {
			want = append(want, match[1], match[2][1:len(match[2])-1])
		}
		if !slices.Equal(got, want) {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	})
}
