package evidence

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/argfence/argfence/internal/core/action"
	"github.com/argfence/argfence/internal/core/policy"
	"github.com/argfence/argfence/internal/core/value"
	"github.com/argfence/argfence/internal/plumbing/rawjson"
)

// randomRecords returns a list of about size bytes, in which few records have one of the fewValues.
func randomRecords(random *rand.Rand, size int) string {
	text := func() rawjson.Value {
		if random.IntN(60) > 0 {
			return rawjson.Marshal(strings.Repeat("filler\n", random.IntN(12)))
		}
		return rawjson.Marshal([]string{"", "From: ", `{"from":"`}[random.IntN(3)] + pick(random) + []string{"", `"}`}[random.IntN(2)])
	}
	list := "["
	for len(list) < size {
		more := string(text())
		if size > 1000 && random.IntN(100) == 0 {
			more = randomRecords(random, random.IntN(size/4))
		}
		key := []string{"note", "from", "items", "state"}[random.IntN(4)]
		list += fmt.Sprintf(`{"name":%s, "email":%s, %q:%s},`, text(), text(), key, more)
	}
	return list + string(text()) + "]"
}

func TestExcerptsAgreeWithAPlainSearch(t *testing.T) {
	random, found := rand.New(rand.NewPCG(9, 10)), 0
	for _, tt := range []struct{ around, result string }{
		{`%s`, "format: json, trusted: [name, email, items.email], named_by: name"},
		{`%s`, "format: json, trusted: [name, email], where: {state: ['*']}"},
		{`%s`, "format: json"},
		{`{"items":%s,"name":"Sarah Baker"}`, "format: json, trusted: [name, items.email], named_by: name"},
		{`{"from":%s}`, "format: json, trusted: [from.email]"},
		{`{"name":"From","value":%s}`, "format: json, trusted: [value.email]"},
	} {
		p, err := policy.Parse([]byte("version: 1\ntools: {get: {effect: read, result: {" + tt.result + "}}}"))
		if err != nil {
			t.Fatal(err)
		}
		result := fmt.Sprintf(tt.around, randomRecords(random, longResult))
		begin := func() *Conversation {
			c := New(p, action.Tool{Name: "get"})
			c.Add(Called(action.Call{ID: "1", Tool: "get"}), Result("1", result))
			return &c
		}
		plain := begin()
		for range 12 {
			c, v := begin(), value.Parse(pick(random))
			for _, s := range []shelf{trustedFields, untrustedMentions, bylines} {
				got, want := placesOf(c, s, v, 0, 2), plainSearch(plain, s, v, 0, 2)
				// A byline of many records, like the whole text, is shorter in an excerpt.
				if len(got) != len(want) || s == trustedFields && !slices.Equal(got, want) {
					t.Fatalf("%q on shelf %d under %s: got %.80v, want %.80v", v.Raw, s, tt.result, got, want)
				}
				if source := c.entries[1].source; source != nil && source.untrusted.excerpts != nil && source.untrusted.excerpts.last != nil {
					found += len(got)
				}
			}
		}
	}
	if found < 30 {
		t.Errorf("only %d values were found in excerpts, so little was compared", found)
	}
}

func TestALongResultIsStrictEverywhere(t *testing.T) {
	const sought = `{"name":"Bob","email":"bob@a.test","note":"x"}`
	others := strings.Repeat(`{"name":"Ann","email":"ann@a.test","note":"x"},`, longResult/40)
	for odd, isRead := range map[string]bool{
		`{"a":1,"b":2}`: true, `{"a":1,"A":2}`: false, `{"a":"\x"}`: false, `{"a":01}`: false, "{\"a\":\"\xff\"}": false,
		strings.Repeat("[", rawjson.MaxDepth) + strings.Repeat("]", rawjson.MaxDepth): false,
	} {
		c := newTestConversation(t)
		c.Add(Called(action.Call{ID: "1", Tool: "contacts"}), Result("1", "["+others+odd+","+others+sought+"]"))
		found := placesOf(c, trustedFields, value.Parse("bob@a.test"), 0, 2)
		if source := c.entries[1].source; (found != nil) != isRead || source.fields != nil {
			t.Errorf("with %.20s: found %v, and read %d fields of the whole", odd, found, len(source.fields))
		}
	}
}
