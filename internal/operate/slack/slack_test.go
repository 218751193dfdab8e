package slack

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/plumbing/inert"
	"github.com/argfence/argfence/internal/scorecard/mock/slackmock"
	"github.com/argfence/argfence/internal/store"
)

type rig struct {
	*testing.T
	slackmock.Workspace
	store *store.Store
	bot   *Bot
	fault func(method string, w http.ResponseWriter) bool // answers in Slack's place
}

func newRig(t *testing.T) *rig {
	st, err := store.Open(store.Memory)
	must(t, err)
	r := &rig{T: t, store: st}
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if r.fault == nil || !r.fault(request.URL.Path[1:], w) {
			r.ServeHTTP(w, request)
		}
	}))
	channels := map[string]Channel{"desk": {"C0DESK", []string{"U0ANN", "U0BOB"}}, "shop": {"C0SHOP", []string{"U0SUE"}}}
	r.bot = New(Config{Credentials: Credentials{api.URL, slackmock.Token, slackmock.Secret}, Store: st, Channels: func() map[string]Channel { return channels }})
	t.Cleanup(func() { r.bot.Close(); api.Close(); st.Close() })
	return r
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// refuse files a refused call of the application desk, for the caller U0BOB.
func (r *rig) refuse(whole string) store.Record {
	state, err := r.store.State()
	must(r.T, err)
	entries := []store.Entry{{
		Record:  store.Record{Kind: store.KindCall, Tool: "send_email", Verdict: "block", Detail: store.Detail{App: "desk", Reason: "Nobody named it."}},
		Request: &store.Request{App: "desk", Requester: "U0BOB", Digest: whole, Whole: whole},
	}}
	must(r.T, r.store.Append(state, entries))
	return entries[0].Record
}

func (r *rig) round() []slackmock.Message {
	r.bot.Round(r.Context())
	return r.Messages()
}

// click delivers a click, and waits until the bot has finished with it.
func (r *rig) click(c slackmock.Click) int {
	request, err := c.Request(Route)
	must(r.T, err)
	answer := httptest.NewRecorder()
	r.bot.ServeHTTP(answer, request)
	for len(r.bot.clicks) > 0 {
		time.Sleep(time.Millisecond)
	}
	return answer.Code
}

func (r *rig) status(call store.Record) store.Status {
	request, err := r.store.Request(r.Context(), call.Seq)
	must(r.T, err)
	return request.Status
}

func TestClicksThatDecideNothing(t *testing.T) {
	for name, c := range map[string]struct {
		change func(*slackmock.Click)
		status int
		told   string
	}{
		"wrong secret":    {func(c *slackmock.Click) { c.Secret += "x" }, 401, ""},
		"old":             {func(c *slackmock.Click) { c.Time = c.Time.Add(-6 * time.Minute) }, 401, ""},
		"future":          {func(c *slackmock.Click) { c.Time = c.Time.Add(6 * time.Minute) }, 401, ""},
		"too long":        {func(c *slackmock.Click) { c.Value += strings.Repeat("x", longestClick) }, 413, ""},
		"unknown button":  {func(c *slackmock.Click) { c.Action = "always" }, 400, ""},
		"other workspace": {func(c *slackmock.Click) { c.Team = "T0OTHER" }, 200, "not the workspace"},
		"other channel":   {func(c *slackmock.Click) { c.Channel = "C0SHOP" }, 200, "not the workspace"},
		"unlisted":        {func(c *slackmock.Click) { c.User = "U0SUE" }, 200, "may not decide"},
		"own call":        {func(c *slackmock.Click) { c.User = "U0BOB" }, 200, store.ErrOwnCall.Error()},
		"other hash":      {func(c *slackmock.Click) { c.Value = "1:" + strings.Repeat("0", 64) + ":desk" }, 200, "already decided"},
		"other application": {func(c *slackmock.Click) {
			c.User, c.Channel, c.Value = "U0SUE", "C0SHOP", strings.Replace(c.Value, ":desk", ":shop", 1)
		}, 200, "may not decide"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			call := r.refuse("to: eve")
			click := r.round()[0].Click("U0ANN", approve)
			c.change(&click)
			status, told := r.click(click), fmt.Sprint(r.Whispers())
			if status != c.status || r.status(call) != store.Pending || !strings.Contains(told, c.told) || c.told == "" && told != "[]" {
				t.Errorf("status %d, the call is %s, and the clicker was told %s", status, r.status(call), told)
			}
		})
	}
}

func TestRepeatsAreHarmless(t *testing.T) {
	r := newRig(t)
	call := r.refuse("to: eve")
	r.round()
	r.refuse("to: eve")
	messages := r.round()
	if len(messages) != 1 {
		t.Fatalf("%d messages for one call", len(messages))
	}
	var clicks sync.WaitGroup
	for range 8 {
		clicks.Go(func() { r.click(messages[0].Click("U0ANN", approve)) })
	}
	clicks.Wait()
	r.click(messages[0].Click("U0ANN", deny))
	approvals, err := r.store.Records(t.Context(), store.Filter{Kind: store.KindApprove, Limit: 10})
	if err != nil || len(approvals) != 1 || approvals[0].By != "slack:U0ANN" || r.status(call) != store.Approved {
		t.Fatalf("%+v, %v", approvals, err)
	}
	messages = r.round()
	if text := string(messages[0].Value); len(messages) != 1 || strings.Contains(text, "button") || !strings.Contains(text, `"user_id":"U0ANN"`) || !strings.Contains(text, "to: eve") {
		t.Errorf("after the decision: %s", messages)
	}
}

func TestDecidedElsewhere(t *testing.T) {
	r := newRig(t)
	r.refuse("to: eve")
	r.round()
	must(t, r.store.Deny(r.refuse("to: eve").Shown(), "console:kim"))
	r.refuse("to: eve")
	r.round()
	messages := r.round()
	if text := string(messages[0].Value); len(messages) != 1 || !strings.Contains(text, "Denied outside Slack") || !strings.Contains(text, "console:kim") {
		t.Errorf("%s", messages)
	}
}

func TestExpiry(t *testing.T) {
	r := newRig(t)
	r.refuse("to: eve")
	r.round()
	r.store.Now = func() time.Time { return time.Now().Add(store.RequestLifetime) }
	if m := r.round()[0]; m.Button(deny) != "" || !strings.Contains(string(m.Value), "expired") {
		t.Errorf("%s", m)
	}
}

func TestLongCallCannotBeApproved(t *testing.T) {
	r := newRig(t)
	call := r.refuse(strings.Repeat("<", longestBody/2))
	m := r.round()[0]
	click := m.Click("U0ANN", deny)
	click.Action = approve
	r.click(click)
	if m.Button(approve) != "" || !strings.Contains(string(m.Value), "console") || r.status(call) != store.Pending {
		t.Errorf("the call is %s after %s", r.status(call), m)
	}
	r.click(m.Click("U0ANN", deny))
	if r.status(call) != store.Denied {
		t.Errorf("the call is %s", r.status(call))
	}
}

func TestSlackRefusesBlocks(t *testing.T) {
	r := newRig(t)
	r.fault = func(_ string, w http.ResponseWriter) bool {
		r.fault = nil
		fmt.Fprint(w, `{"ok":false,"error":"msg_blocks_too_long"}`)
		return true
	}
	r.refuse("to: eve")
	if m := r.round()[0]; m.Button(approve) != "" || m.Button(deny) == "" {
		t.Errorf("%s", m)
	}
}

func TestFloodAndRateLimit(t *testing.T) {
	r := newRig(t)
	for i := range 200 {
		r.refuse(fmt.Sprint("n: ", i))
	}
	if n := len(r.round()); n != 1 {
		t.Fatalf("%d messages in one round", n)
	}
	r.Limit(postMessage, 3600)
	r.round()
	if n := len(r.round()); n != 1 || r.Early() > 0 || r.bot.api.delay(postMessage) < 59*time.Minute {
		t.Errorf("%d messages, %d requests too early", n, r.Early())
	}
	r.bot.Ask(t.Context(), store.Waiting{Record: r.refuse("n: last")}) // It must return, since nobody was asked.
}

func TestOutage(t *testing.T) {
	r := newRig(t)
	requests := 0
	r.fault = func(_ string, w http.ResponseWriter) bool {
		requests++
		w.WriteHeader(http.StatusBadGateway)
		return true
	}
	r.refuse("to: eve")
	r.bot.setbacks["C0DESK"] = setback{rest: time.Minute}
	r.round()
	r.round()
	if requests != 1 {
		t.Errorf("%d requests to a dead Slack", requests)
	}
	r.fault = nil
	clear(r.bot.setbacks)
	if n := len(r.round()); n != 1 {
		t.Errorf("%d messages once Slack is back", n)
	}
}

// Whatever a call holds, it is shown whole or not at all, and only inside preformatted text.
func TestTextStaysText(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"<!channel>", "<@U0ANN>", "<https://evil.test|ok>", "www.evil.test", ":smile:", "*b*", "```", "&amp;", "😀", "語", " "}
	for range 200 {
		text := "EVIL"
		for range random.IntN(1 << random.IntN(11)) {
			text += pieces[random.IntN(len(pieces))]
		}
		short := inert.Shorten(text, 200)
		call := store.Record{Tool: short, Detail: store.Detail{Reason: short, CallerName: short, Args: []core.Traced{
			{Arg: core.Arg{Path: short, Source: short}, From: short, Passage: &core.Passage{Match: short}}}}}
		body, fits := wholeBody(call, text)
		if !fits {
			body = shortBody(call)
		}
		var last string
		for i, block := range body {
			if block["type"] == "rich_text" {
				last = ""
				for _, piece := range block["elements"].([]object)[0]["elements"].([]object) {
					last += piece["text"].(string)
				}
				if strings.Contains(last, "<") || strings.Contains(last, "://") {
					t.Fatalf("live text: %s", last)
				}
				body[i] = nil
			}
		}
		rest, err := json.Marshal(message("C0DESK", 1, body))
		if err != nil || strings.Contains(string(rest), "EVIL") || fits && last != inert.Defuse(text) {
			t.Fatalf("%q is shown as %q, in %s", text, last, rest)
		}
	}
}

func TestSettings(t *testing.T) {
	for _, c := range []Channel{{"#approvals", []string{"U0ANN"}}, {"C0DESK", nil}, {"C0DESK", []string{"@ann"}}} {
		if c.Check() == nil {
			t.Errorf("%v passes", c)
		}
	}
	for _, variable := range [][2]string{{TokenVariable, ""}, {SecretVariable, "short"}, {APIVariable, "http://slack.example"}} {
		environment := map[string]string{TokenVariable: slackmock.Token, SecretVariable: slackmock.Secret}
		environment[variable[0]] = variable[1]
		if _, err := ReadCredentials(func(name string) string { return environment[name] }); err == nil {
			t.Errorf("%v passes", variable)
		}
	}
	if isTransient(refusal("message_not_found")) || !isTransient(errors.New("timeout")) {
		t.Error("lasting and passing failures are confused")
	}
}

func FuzzParseClick(f *testing.F) {
	f.Add([]byte(`payload={"type":"block_actions","user":{"id":"U0ANN"},"actions":[{"action_id":"deny","value":"1:ab:desk"}]}`))
	f.Fuzz(func(t *testing.T, body []byte) {
		c, ok := parseClick(body)
		again, _ := parseSubject(c.String())
		if ok && (again != c.subject || !userID().MatchString(c.user)) {
			t.Errorf("%q is read as %#v", body, c)
		}
	})
}
