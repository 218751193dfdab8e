package rawjson

import (
	"encoding/json"
	"errors"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestParseStrictRefuses(t *testing.T) {
	for _, doc := range []string{
		``, `{} {}`, `[1,]`, `01`, `"\x"`, "\"\xff\"", `{"a":1,"\u0061":2}`, `[{"k":1,"\u212a":2}]`,
		strings.Repeat("[", MaxDepth+1) + strings.Repeat("]", MaxDepth+1),
	} {
		if _, err := ParseStrict(doc); err == nil {
			t.Errorf("%q was accepted", doc)
		}
	}
}

func TestFields(t *testing.T) {
	for doc, ok := range map[string]bool{`{"b":1,"b":1,"\u0061":2}`: true, `{"a":1,"a":2}`: false, `{"A":1}`: false} {
		r := NewReader(doc)
		var got Value
		for range r.Fields("a") {
			got = r.Value()
		}
		if err := r.End(); (err == nil) != ok || ok && got != "2" {
			t.Errorf("%s: got %s, %v", doc, got, err)
		}
	}
}

func TestEdits(t *testing.T) {
	doc := Value(`{"a": 1, "b": 1}`)
	for _, tt := range []struct{ got, want Value }{
		{doc.Set("a", "2"), `{"a":2,"b":1}`},
		{doc.Set("a", ""), `{"b":1}`},
		{doc.Set("c", Array("1", Marshal("<"))), `{"a":1,"b":1,"c":[1,"<"]}`},
		{Value(Splice(string(doc), Edit{doc.Get("b"), "3"})), `{"a": 1, "b": 3}`},
	} {
		if tt.got != tt.want {
			t.Errorf("got %s, want %s", tt.got, tt.want)
		}
	}
}

// decode builds what encoding/json builds with UseNumber.
func decode(v Value) any {
	switch {
	case v.IsObject():
		object := map[string]any{}
		for key, member := range v.Members() {
			object[key.Text()] = decode(member)
		}
		return object
	case v.IsArray():
		array := []any{}
		for element := range v.Elements() {
			array = append(array, decode(element))
		}
		return array
	case v.IsString():
		return v.Text()
	case v.IsNull():
		return nil
	case v == "true", v == "false":
		return v == "true"
	}
	return json.Number(v)
}

// hasRepeatedKey is the plain form of ParseStrict's comparison of keys.
func hasRepeatedKey(v Value) bool {
	seen := map[string]bool{}
	for key, member := range v.Members() {
		if seen[Fold(key.Text())] || hasRepeatedKey(member) {
			return true
		}
		seen[Fold(key.Text())] = true
	}
	return slices.ContainsFunc(slices.Collect(v.Elements()), hasRepeatedKey)
}

func FuzzAgreesWithEncodingJSON(f *testing.F) {
	f.Add(` {"a":[-1.5e+3,true,null,{}],"\\":"\"\ud83d\ude00\ud800\n"} `)
	f.Add(`[{"a":1,"b":{"a":2,"c":3}},{"a":1,"b":2},{"a":1,"\u0041":2}]`)
	f.Fuzz(func(t *testing.T, doc string) {
		v, err := Parse(doc)
		if !errors.Is(err, ErrTooDeep) && (err == nil) != json.Valid([]byte(doc)) {
			t.Fatalf("validity differs: %v", err)
		}
		if err != nil || !utf8.ValidString(doc) {
			return
		}
		if _, err := ParseStrict(doc); (err != nil) != hasRepeatedKey(v) {
			t.Errorf("the strict reading gives %v", err)
		}
		var want any
		decoder := json.NewDecoder(strings.NewReader(doc))
		decoder.UseNumber()
		if err := decoder.Decode(&want); err != nil || !reflect.DeepEqual(decode(v), want) {
			t.Errorf("got %#v, want %#v (%v)", decode(v), want, err)
		}
	})
}

func TestParseStrictFindsARepeatAmongManyKeys(t *testing.T) {
	const keys = "abcdefghijklmnopqrstuvwxyz"
	members := `"` + strings.Join(strings.Split(keys, ""), `":1,"`) + `":1`
	if _, err := ParseStrict("{" + members + "}"); err != nil {
		t.Fatal(err)
	}
	for _, key := range strings.ToUpper(keys) {
		if _, err := ParseStrict("{" + members + `,"` + string(key) + `":2}`); err == nil {
			t.Errorf("a repeat of %c was accepted", key)
		}
	}
}

func TestParseKeepsNoKeys(t *testing.T) {
	doc := "{" + strings.Repeat(`"":0,`, 10_000) + `"":0}`
	if allocations := testing.AllocsPerRun(1, func() { _, _ = Parse(doc) }); allocations > 1 {
		t.Errorf("%v allocations", allocations)
	}
}
