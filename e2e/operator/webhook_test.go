package operator_test

import (
	"fmt"
	"io"
	"net/http"
	"strconv"
	"testing"
	"time"

	webhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
)

const secret = "whsec_dGhpcyBzZWNyZXQgaXMgZm9yIHRoZSB0ZXN0cw=="

// A delivery is a question that the receiver has verified, and the means to answer it.
type delivery struct {
	http.ResponseWriter
	id, body string
}

func (d delivery) answer(key, id string, at time.Time, body string) {
	signer, _ := webhooks.NewWebhook(key)
	signature, _ := signer.Sign(id, at, []byte(body))
	d.Header().Set("webhook-id", id)
	d.Header().Set("webhook-timestamp", strconv.FormatInt(at.Unix(), 10))
	d.Header().Set("webhook-signature", signature)
	fmt.Fprint(d, body)
}

func hooked(t *testing.T, receive func(delivery)) *site {
	verifier, err := webhooks.NewWebhook(secret)
	must(t, err)
	return newSite(t, "ARGFENCE_WEBHOOK_SECRET="+secret).serve("--webhook", listen(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if err := verifier.Verify(body, r.Header); err != nil || r.URL.Path != "/" {
			t.Errorf("the question at %s: %v", r.URL, err)
		}
		receive(delivery{w, r.Header.Get("webhook-id"), string(body)})
	}))
}

func TestWebhookAnswers(t *testing.T) {
	const yes = `{"record": 1, "decision": "approve", "by": "dana"}`
	now := time.Now()
	for name, c := range map[string]struct {
		receive        func(delivery)
		outcome, trace string
	}{
		"approves":     {func(d delivery) { d.answer(secret, d.id, now, yes) }, released, "by webhook: dana"},
		"denies":       {func(d delivery) { d.answer(secret, d.id, now, `{"record": 1, "decision": "deny"}`) }, "A person denied", "by webhook"},
		"unsigned":     {func(d delivery) { fmt.Fprint(d, yes) }, refused, "not signed"},
		"other secret": {func(d delivery) { d.answer("whsec_b3RoZXI=", d.id, now, yes) }, refused, "not signed"},
		"replayed":     {func(d delivery) { d.answer(secret, "msg_earlier", now, yes) }, refused, "not signed"},
		"stale":        {func(d delivery) { d.answer(secret, d.id, now.Add(-time.Hour), yes) }, refused, "not within"},
		"other call":   {func(d delivery) { d.answer(secret, d.id, now, `{"record": 2, "decision": "approve"}`) }, refused, "not a JSON object with"},
		"echo":         {func(d delivery) { d.answer(secret, d.id, now, d.body) }, refused, "not a JSON object with"},
		"redirect": {func(d delivery) {
			d.Header().Set("Location", "/elsewhere")
			d.WriteHeader(http.StatusTemporaryRedirect)
		}, refused, "status 307"},
	} {
		t.Run(name, func(t *testing.T) {
			s := hooked(t, c.receive)
			want(t, s.judge(ticket("T-100")), c.outcome)
			want(t, s.log.String()+s.run("log"), c.trace)
		})
	}
}

func TestWebhookAnswersLater(t *testing.T) {
	questions := make(chan string, 1)
	s := hooked(t, func(d delivery) {
		questions <- d.body
		d.WriteHeader(http.StatusAccepted)
	})
	answer := s.later("/v1/judge", ticket("T-100"))
	want(t, <-questions, `"type":"call.held"`, `"seq":1`, `"match":"T-100"`, `"whole":"ticket: \"T-100\""`)
	want(t, s.run("approve"), "the agent is waiting")
	s.run("approve", "1")
	want(t, <-answer, released)
}
