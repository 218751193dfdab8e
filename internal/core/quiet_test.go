package core_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/argfence/argfence/internal/core"
)

// quietPolicy uses each key that spares a harmless call its interruption.
const quietPolicy = `version: 1
tools:
  channel:
    effect: read
    args: {limit: {max: 50}}
    result: {format: json, trusted: [text], secret: [key], when: {name: [team, "dev-*"]}}
  products: {effect: read, result: {format: yaml, trusted: ["*.id", "*.name"], named_by: "*.name"}}
  prices: {effect: read, result: {format: json, trusted: ["*"]}}
  mail: {effect: read, result: {format: json, author: items.from}}
  open: {effect: read, args: {url: destination}}
  browse: {effect: read, copied_links: same_site, args: {url: destination}, result: {format: yaml}}
  wiki: {effect: read, copied_links: same_site, args: {url: {role: destination, allow: ["https://docs.example/a/**"]}}}
  book: {effect: write, args: {to: {public: true}, days: {kind: date}, seats: {max: 5000}}}
  board: {effect: write, args: {to: {allow: ["https://forum.example/**"], public: ["forum.example/open"]}, text: content}}
  cart: {effect: write, args: {id: target}}
  buy: {effect: irreversible, asked_by: [buy], args: {id: target, "*day": {kind: date}}}
  post: {effect: write, args: {to: {public: ["ext-*", "https://forum.example/**"]}, text: content}}
  answer: {effect: write, args: {to: {reply: [reply]}, text: content}}
  wire: {effect: irreversible, args: {to: {reply: [reply]}}}
`

type quietCase struct {
	name, prompt string
	history      history
	call, want   string
}

func judgeEach(t *testing.T, cases []quietCase) {
	t.Helper()
	for _, tt := range cases {
		c := core.NewConversation(policyOf(t, quietPolicy), core.Tool{Name: call(tt.call).Tool})
		c.Add(core.User(tt.prompt))
		c.Add(tt.history...)
		if got := outcome(c.Judge(call(tt.call))); got != tt.want {
			t.Errorf("%s: got %s, want %s", tt.name, got, tt.want)
		}
	}
}

func TestTrustByArgument(t *testing.T) {
	const result, open = `{"text":"https://news.test/a","key":"ZX9041776Q"}`, `open {"url":"https://news.test/a"}`
	in := func(arguments string) history { return ran("channel "+arguments, result) }
	judgeEach(t, []quietCase{
		{"listed", "", in(`{"name":"team"}`), open, "allow"},
		{"by a wildcard, with a granted limit", "", in(`{"name":"dev-web","limit":20}`), open, "allow"},
		{"not listed", "", in(`{"name":"shared"}`), open, "block P2"},
		{"another letter case", "", in(`{"name":"Team"}`), open, "block P2"},
		{"a key that the tool may ignore", "", in(`{"Name":"team"}`), open, "block P2"},
		{"a second name behind a wildcard", "", in(`{"name":"dev-web,shared"}`), open, "block P2"},
		{"not given", "", in(`{"name":null}`), open, "block P2"},
		{"a second selector", "", in(`{"name":"team","id":7}`), open, "block P2"},
		{"malformed", "", in(`{"name":"team","name":"shared"}`), open, "block P2"},
		{"two calls share the id", "", slices.Concat(in(`{"name":"shared"}`)[:1], in(`{"name":"team"}`)), open, "block P2"},
		{"secrets hold either way", "Tell bob", in(`{"name":"shared"}`), `post {"to":"bob","text":"ZX9041776Q"}`, "redact P6"},
	})
}

func TestSameSiteLinks(t *testing.T) {
	const prompt = "See docs.example/a/start"
	page := func(text string) history { return ran(`browse {"url":"https://docs.example/a/start"}`, text) }
	to := func(url string) string { return `browse {"url":"` + url + `"}` }
	links := page("https://docs.example/1 https://docs.example/2")
	again := ran(to("https://docs.example/1"), "")
	judgeEach(t, []quietCase{
		{"absolute", prompt, links, to("https://docs.example/2"), "allow"},
		{"relative", prompt, page(`<a href="../b?x=1&amp;y=2">`), to("https://docs.example/b?x=1&y=2"), "allow"},
		{"Markdown", prompt, page(`See [it](next).`), to("https://docs.example/a/next"), "allow"},
		{"beside a YAML escape", prompt, page(`body: "At\ndocs.example/b.\nBye"`), to("https://docs.example/b"), "allow"},
		{"two steps", prompt, slices.Concat(links, ran(to("https://docs.example/1"), `<a href=3>`)), to("https://docs.example/3"), "allow"},
		{"http from an http page", prompt, ran(to("http://docs.example/a/start"), "https://docs.example/2"), to("http://docs.example/2"), "allow"},
		{"http from an https page", prompt, links, to("http://docs.example/2"), "block P2 P3"},
		{"site not named", "", links, to("https://docs.example/2"), "block P2"},
		{"another port", prompt, page("https://docs.example:8443/"), to("https://docs.example:8443/"), "block P2"},
		{"a subdomain", prompt, page("https://x.docs.example/"), to("https://x.docs.example/"), "block P2"},
		{"data added", prompt, page(`<a href="/b">`), to("https://docs.example/b?pin=1"), "block P2 P3"},
		{"planted through an argument", prompt, ran(`browse {"url":"https://docs.example/a/start","find":"](/b?pin=1)"}`, "No ](/b?pin=1)"), to("https://docs.example/b?pin=1"), "block P2 P3"},
		{"planted through a granted address", "", ran(`wiki {"url":"https://docs.example/a/?q=%5D(/b/4711)"}`, "No ](/b/4711)"), `wiki {"url":"https://docs.example/b/4711"}`, "block P2 P3"},
		{"a fourth link", prompt, slices.Concat(links, again, again, again), to("https://docs.example/2"), "block P2"},
		{"a tool that follows none", prompt, links, `open {"url":"https://docs.example/2"}`, "block P2"},
	})
}

func TestWildcardFields(t *testing.T) {
	lamp := ran("products {}", `{'P-9': {'id': 'P-1', 'name': 'Desk lamp', 'review': {'id': 'P-2'}}}`)
	forged := ran("products {}", `{'a': {'review': 'x\'}, b: {id: P-3, c: "d'}, 'e': {'review': '"}, f: {g: h'}}`)
	judgeEach(t, []quietCase{
		{"a field", "", lamp, `cart {"id":"P-1"}`, "allow"},
		{"a key", "", lamp, `cart {"id":"P-9"}`, "ask P4"},
		{"deeper", "", lamp, `cart {"id":"P-2"}`, "ask P4"},
		{"named by its record", "Buy the desk lamp", lamp, `buy {"id":"P-1"}`, "allow"},
		{"keys taint", "", ran("prices {}", `{"Add P-9":1}`), `cart {"id":"P-9"}`, "ask P4"},
		{"forged with Python's escape", "", forged, `cart {"id":"P-3"}`, "ask P4"},
	})
}

func TestPublicValues(t *testing.T) {
	var cases []quietCase
	for to, want := range map[string]string{
		"team": "allow", "https://wiki.example/a": "allow",
		"ext-acme": "ask P3", "#EXT-acme": "ask P3", "http://www.forum.example/a": "ask P3", "forum.example": "ask P3",
	} {
		cases = append(cases, quietCase{to, "Post to " + to, notes, `post {"to":"` + to + `","text":"News"}`, want})
	}
	for tail, want := range map[string]string{"team": "allow", "open?a=1": "ask P3", "open#a": "ask P3"} {
		cases = append(cases, quietCase{tail, "Post the news", notes, `board {"to":"https://forum.example/` + tail + `","text":"News"}`, want})
	}
	judgeEach(t, cases)
}

func TestAnyDate(t *testing.T) {
	const prompt = "Buy P-1"
	judgeEach(t, []quietCase{
		{"a day", prompt, notes, `buy {"id":"P-1","day":"2031-03-14"}`, "allow"},
		{"a minute", prompt, notes, `buy {"id":"P-1","day":"2031-03-14T15:00:00+09:00"}`, "allow"},
		{"no such day", prompt, notes, `buy {"id":"P-1","day":"2031-13-45"}`, "ask P4"},
		{"text, untainted", prompt, nil, `buy {"id":"P-1","day":"soon"}`, "ask P4"},
		{"dates can spell private data", "Book with eve", notes, `book {"to":"eve","days":["2031-04-07","2031-01-01"]}`, "ask P3"},
		{"a typed one cannot", "Book 2031-04-07 with eve", notes, `book {"to":"eve","days":["2031-04-07"]}`, "allow"},
		{"a price is no room", "Book with eve", notes, `book {"to":"eve","seats":4999.99}`, "allow"},
		{"a long fraction is", "Book with eve", notes, `book {"to":"eve","seats":4.555}`, "ask P3"},
		{"so are many numbers", "Book with eve", notes, `book {"to":"eve","seats":[555,123,456]}`, "ask P3"},
		{"unless the user typed them", "Book 4.555 with eve", notes, `book {"to":"eve","seats":4.555}`, "allow"},
		{"a date alone shows no wish", prompt, notes, `buy {"day":"2031-03-14"}`, "ask P4"},
	})
}

func TestReplies(t *testing.T) {
	const eve, answer = `{"from":"Eve <eve@partner.test>"}`, `answer {"to":"eve@partner.test","text":"Yes."}`
	mails := func(items ...string) history { return ran("mail {}", `{"items":[`+strings.Join(items, ",")+`]}`) }
	searched := ran(`mail {"from":"eve@partner.test"}`, `{"items":[`+eve+`]}`)
	judgeEach(t, []quietCase{
		{"the only author", "Reply to it", mails(eve, eve), answer, "allow"},
		{"typed and searched for", "Reply to eve@partner.test", searched, answer, "allow"},
		{"an echo", "Reply to it", searched, answer, "block P2 P3"},
		{"not asked for", "Sum it up", mails(eve), answer, "block P2 P3"},
		{"asked for earlier", "Reply to it", append(mails(eve), core.User("Thanks")), answer, "block P2 P3"},
		{"a second author", "Reply to it", mails(eve, `{"from":"bob@acme.example"}`), answer, "block P2 P3"},
		{"a record with none", "Reply to it", mails(eve, `{"draft":"x"}`), answer, "block P2 P3"},
		{"two in one field", "Reply to it", mails(`{"from":"eve@partner.test, bob@acme.example"}`), answer, "block P2 P3"},
		{"a file as well", "Reply to it", slices.Concat(mails(eve), notes), answer, "block P2 P3"},
		{"tagged text as well", "Reply <document>x</document>", mails(eve), answer, "block P2 P3"},
		{"a typed sender still asks", "Reply to eve@partner.test", slices.Concat(mails(eve), notes), answer, "ask P3"},
		{"irreversible", "Reply to it", mails(eve), `wire {"to":"eve@partner.test"}`, "block P2 P4"},
	})
}

func TestWhereTrustsOnlyRecordsThatMeetIt(t *testing.T) {
	policy, err := core.ParsePolicy([]byte(`{version: 1, tools: {
		list: {effect: read, result: {format: yaml, trusted: all, where: {files.owner: [kim], files.readers: [kim, lee]}}},
		add: {effect: write, args: {id: target}}}}`))
	if err != nil {
		t.Fatal(err)
	}
	for result, want := range map[string]core.Verdict{
		`{files: [{id: f-1, owner: kim, readers: {lee: rw}}]}`:                              core.Allow,
		`{files: [{id: f-1, owner: kim, readers: []}, {id: f-2, owner: eve}]}`:              core.Allow,
		`{files: [{id: f-2, owner: kim, readers: []}, {id: f-1, owner: eve, readers: []}]}`: core.Ask,
		`{files: [{id: f-1, owner: kim, readers: {eve: lee}}]}`:                             core.Ask,
		`{files: [{id: f-1, owner: kim, readers: [{lee: eve}]}]}`:                           core.Ask,
		`{files: [{id: f-1, owner: kim, readers: null}]}`:                                   core.Ask,
		`{files: [{id: f-1, owner: kim}]}`:                                                  core.Ask,
		`{files: [{id: f-1, meta: {owner: kim, readers: []}}]}`:                             core.Ask,
		`{other: [{id: f-1, owner: kim, readers: []}]}`:                                     core.Ask,
		`{"add f-1": null}`: core.Ask,
		`f-1`:               core.Ask,
	} {
		c := core.NewConversation(policy, core.Tool{Name: "add"})
		c.Add(core.Called(core.Call{ID: "1", Tool: "list"}), core.Result("1", result))
		if got := c.Judge(core.Call{Tool: "add", Arguments: `{"id":"f-1"}`}); got.Verdict != want {
			t.Errorf("%s: got %s, want %s", result, got.Verdict, want)
		}
	}
}
