package rawjson

import (
	"strings"
	"testing"
)

func FuzzOutline(f *testing.F) {
	for _, doc := range []string{
		` {"a":[-1.5e+3,true,null,false,{}],"\\":"\"\ud83d\ude00\ud800 a longer text\n","総":[[]]} `,
		`[{"a":1,"b":2},{"a":1,"A":2}]`, `{"k":1,"\u212a":2}`, `[1,]`, `{"a":1,}`, `"\x"`, "\"a longer\ttext\"", "\"\xff\"", ``,
		strings.Repeat("[", MaxDepth) + strings.Repeat("]", MaxDepth),
		strings.Repeat("[", MaxDepth-1) + strings.Repeat("]", MaxDepth-1),
	} {
		f.Add(doc)
	}
	f.Fuzz(func(t *testing.T, part string) {
		// In a long list, the part is in runs.
		for _, doc := range []string{part, "[" + strings.Repeat(part+" ,", 3*runLength/(len(part)+2)) + part + "]"} {
			outline := NewOutline(doc)
			if _, err := ParseStrict(doc); (err == nil) != (outline != nil) {
				t.Fatalf("the outline is %v, and the error %v", outline, err)
			}
			if outline == nil {
				continue
			}
			all, _ := outline.Excerpt(len(doc), func(string) bool { return true })
			none, _ := outline.Excerpt(len(doc), func(string) bool { return false })
			if _, err := ParseStrict(none); err != nil || all != doc {
				t.Fatalf("the excerpts are %q and %q: %v", all, none, err)
			}
		}
	})
}

func TestAnExcerptKeepsAllButRunsOfRecords(t *testing.T) {
	record := `{"a":"` + strings.Repeat("x", runLength) + `"}`
	sought := strings.Replace(record, "x", "y", 1)
	many := strings.Repeat(record+", ", 20)
	outline := NewOutline(`{"list":[` + many + sought + `,7,{"inner":[` + many + `1]}],"b":` + record + `}`)
	want := `{"list":[{}, ` + sought + `,7,{"inner":[{}, 1]}],"b":` + record + `}`
	isNeeded := func(records string) bool { return strings.Contains(records, "y") }
	if got, ok := outline.Excerpt(len(want), isNeeded); !ok || got != want {
		t.Errorf("got %s", strings.ReplaceAll(got, "x", ""))
	}
	if _, ok := outline.Excerpt(len(want)-1, isNeeded); ok {
		t.Error("an excerpt passed its limit")
	}
}
