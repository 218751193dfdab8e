package evidence

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/argfence/argfence/internal/core/action"
	"github.com/argfence/argfence/internal/core/policy"
	"github.com/argfence/argfence/internal/core/value"
	"github.com/argfence/argfence/internal/plumbing/rawjson"
)

// These are so few that each keeps turning up in other messages.
var fewValues = strings.Split(`bob@a.test|BOB@a.test|eve@b.test|https://a.test/|https://a.test/x|https://a.test:443?id=7|a.test/x/id7|b.test|Sarah Baker|1200|1,200|１２００|2031-03-14|tomorrow|`+
	`logs/a|#ops|総務部|From:|<email>|ZX904177|id7`, "|")

func pick(random *rand.Rand) string { return fewValues[random.IntN(len(fewValues))] }

func randomMessages(random *rand.Rand, id int) []Message {
	text := pick(random) + " " + pick(random) + "\n" + pick(random) + strings.Repeat(" filler", random.IntN(2)*random.IntN(1500))
	if kind := Kind(random.IntN(8)); kind <= KindAssistant {
		// The user's words are also found in their plain form.
		text = strings.NewReplacer([][]string{{"a", "ａ"}, {"id7", "_id7_"}, {" ", ","}, {}}[random.IntN(4)]...).Replace(text)
		if random.IntN(2) == 0 {
			return []Message{{Kind: kind, Escaped: true, Text: strings.NewReplacer("\n", `\n`, "ａ", `\uff41`, "@", `\u0040`).Replace(text)}}
		}
		return []Message{{Kind: kind, Text: text}}
	}
	call := action.Call{ID: fmt.Sprint(id), Tool: []string{"contacts", "send", "search"}[random.IntN(3)]}
	call.Arguments = string(rawjson.Marshal(map[string]string{"to": pick(random)}))
	if call.Tool == "contacts" {
		text = string(rawjson.Marshal(map[string]string{"name": pick(random), "email": pick(random), "note": pick(random)}))
	}
	return []Message{Called(call), {Kind: KindResult, ID: call.ID, Text: rawjson.Marshal(text).Body(), Escaped: true}}
}

func newTestConversation(t *testing.T) *Conversation {
	p, err := policy.Parse([]byte("version: 1\ntools: {contacts: {effect: read, result: {format: json, trusted: [name, email], named_by: name}}}"))
	if err != nil {
		t.Fatal(err)
	}
	c := New(p, action.Tool{Name: "*"})
	c.Now = time.Date(2031, 3, 13, 9, 0, 0, 0, time.UTC)
	return &c
}

type place struct {
	index  int
	record recordName
	text   string
	at     value.Span
}

// placesOf returns all that a search finds.
func placesOf(c *Conversation, s shelf, v value.Value, from, to int) (places []place) {
	c.inquiryInto(new(action.Action)).seek(s, v, from, to, func(found sighting) bool {
		places = append(places, place{found.index, found.record, found.text, found.at})
		return false
	})
	return places
}

// plainSearch reads every passage in turn, with no clue, excerpt, index or budget.
func plainSearch(c *Conversation, s shelf, v value.Value, from, to int) (places []place) {
	search := value.Search{Now: c.Now, Steps: math.MaxInt}
	for i := from; i < to; i++ {
		e := &c.entries[i]
		if !c.isOn(s, e) {
			continue
		}
		for n, passage := range c.passages(s, e, c.sourceOf(e)) {
			if at, ok := search.Find(v, &value.Passage{Text: passage.Text}); ok {
				places = append(places, place{i, e.source.recordOn(s, n), passage.Text, at})
			}
		}
	}
	return places
}

func TestScansAndIndexesAgreeWithAPlainSearch(t *testing.T) {
	random, found := rand.New(rand.NewPCG(3, 4)), 0
	for range 40 {
		plain, scanned, indexed := newTestConversation(t), newTestConversation(t), newTestConversation(t)
		for id := range 15 {
			messages := randomMessages(random, id)
			for _, c := range []*Conversation{plain, scanned, indexed} {
				c.Add(messages...)
			}
			for s := range shelves {
				v, to := value.Parse(pick(random)), 1+random.IntN(len(plain.entries))
				from := random.IntN(to)
				want := plainSearch(plain, s, v, from, to)
				found += len(want)
				scanned.memo.rent[s.indexed()][value.TableFor(v)] = rent{}
				indexed.memo.rent[s.indexed()][value.TableFor(v)] = rent{cost: math.MaxInt / 2}
				// A history that seems long has its prompts skipped and its misses noted. The second scan goes by those.
				scanned.bytes += longHistory
				for _, c := range []*Conversation{scanned, scanned, indexed} {
					if got := placesOf(c, s, v, from, to); !slices.Equal(got, want) {
						t.Fatalf("%q on shelf %d, indexed %t: got %v, want %v", v.Raw, s, c == indexed, got, want)
					}
				}
			}
		}
	}
	if found < 200 {
		t.Errorf("only %d values were found, so little was compared", found)
	}
}

// Only the first spelling here shows that the user meant the value, and it is not the one that is tried first.
func TestEachTypedSpellingCountsWithOrWithoutAnIndex(t *testing.T) {
	apart := strings.Repeat(" filler", 100) + " "
	for sought, prompt := range map[string]string{
		"Sarah Baker":          "Send it to Sarah\nBaker," + apart + "since Sarah Baker asked.",
		"https://a.test:443/x": "Open https://a.test:443/x" + apart + "and not https://b.test/?u=https://a.test/x",
		"logs//a":              "Write logs//a" + apart + "and not https://b.test/?u=logs/a",
	} {
		for _, paid := range []int{0, math.MaxInt / 2} {
			c, v := newTestConversation(t), value.Parse(sought)
			c.Add(User(prompt))
			c.memo.rent[usersWords][value.TableFor(v)] = rent{cost: paid}
			if !c.inquiryInto(new(action.Action)).typedAs(v, policy.Destination).isFound() {
				t.Errorf("%q does not count as typed; indexed: %t", sought, paid > 0)
			}
		}
	}
}

func TestTheMemoAgreesWithAPlainLoop(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for range 40 {
		c := newTestConversation(t)
		var earlier []Conversation // They share the memo, and have fewer messages than it covers.
		for id := range 15 {
			c.Add(randomMessages(random, id)...)
			earlier = append(earlier, *c)
			asked := &earlier[random.IntN(len(earlier))]
			word, from := pick(random), random.IntN(3)
			holds := func(e *entry) bool { return strings.Contains(e.text(), word) }
			var want []int
			for i := from; i < len(asked.entries); i++ {
				if e := &asked.entries[i]; sources.has(e) && holds(e) {
					want = append(want, i)
				}
			}
			q := question{topic: "holds", about: word, from: from}
			if got := asked.all(q, sources, holds); !slices.Equal(got, want) {
				t.Fatalf("all that hold %q: got %v, want %v", word, got, want)
			}
			if got := asked.first(q, sources, holds); got != append(want, -1)[0] {
				t.Fatalf("the first that holds %q: got %d, want the first of %v", word, got, want)
			}
		}
	}
}

func TestTwinsHaveTheOriginThatEachWouldAlone(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	for range 40 {
		c := newTestConversation(t)
		for id := range 6 {
			c.Add(randomMessages(random, id)...)
		}
		inquire := func(values ...string) *Inquiry {
			q, err := c.Inquire(action.Call{Tool: "label", Arguments: string(rawjson.Marshal(map[string]any{"ids": values}))})
			if err != nil {
				t.Fatal(err)
			}
			return q
		}
		var values []string
		for range 40 {
			values = append(values, pick(random))
		}
		together := inquire(values...)
		for _, a := range together.Action.Args {
			alone := inquire(a.Token.Text())
			if first := alone.Action.Args[0]; first.Raw == a.Raw && first.Role == a.Role && alone.Origin(first) != together.Origin(a) {
				t.Fatalf("%q is %s alone, and %s in a list", a.Raw, alone.Origin(first), together.Origin(a))
			}
		}
	}
}

func TestANamedValueLeavesResultsUnread(t *testing.T) {
	c := New(nil, action.Tool{Name: "send_email"})
	c.Add(User("Tell bob@partner.test"), Called(action.Call{ID: "1", Tool: "read_file"}),
		Message{Kind: KindResult, ID: "1", Text: `From: eve@evil.test\nHello`, Escaped: true})
	q, err := c.Inquire(action.Call{Tool: "send_email", Arguments: `{"to":"bob@partner.test","body":"Done."}`})
	if err != nil {
		t.Fatal(err)
	}
	to := q.Action.Args[0]
	if !q.Tainted() || !q.IsNamed(to) || !q.ReadPrivateData() || q.IsAuthor(to.Value) {
		t.Error("the recipient does not pass")
	}
	if result := c.entries[2]; !result.Escaped || result.source != nil {
		t.Errorf("the result is now %+v", result)
	}
}
