package operator_test

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/argfence/argfence/internal/dev/testenv"
	"github.com/argfence/argfence/internal/scorecard/mock/slackmock"
)

var slackFlags = []string{"--slack-channel", "C0ALL", "--slack-users", "U0ANN,U0BOB"}

func slackEnv(api string) []string {
	return []string{"ARGFENCE_SLACK_API=" + api, "ARGFENCE_SLACK_TOKEN=" + slackmock.Token, "ARGFENCE_SLACK_SIGNING_SECRET=" + slackmock.Secret}
}

// awaitMessage returns the first message that holds a text, once there is one.
func awaitMessage(t *testing.T, messages func() []slackmock.Message, text string) slackmock.Message {
	t.Helper()
	for range 1500 {
		for _, m := range messages() {
			if strings.Contains(string(m.Value), text) {
				return m
			}
		}
		time.Sleep(20 * time.Millisecond)
	}
	t.Fatalf("no %q in %s", text, messages())
	return slackmock.Message{}
}

func (s *site) click(c slackmock.Click, status int) {
	s.Helper()
	request, err := c.Request(s.url + "/slack/actions")
	must(s.T, err)
	request.Host = "fence.example"
	response, err := http.DefaultClient.Do(request)
	must(s.T, err)
	defer response.Body.Close()
	if response.StatusCode != status {
		s.Fatalf("a click got %s", response.Status)
	}
}

func TestSlackAcrossReplicas(t *testing.T) {
	for name, location := range map[string]func(*testing.T) string{
		"sqlite":   func(t *testing.T) string { return filepath.Join(t.TempDir(), "store.db") },
		"postgres": func(t *testing.T) string { return testenv.StartPostgres(t).Database() },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var slack slackmock.Workspace
			env := append(slackEnv(listen(t, slack.ServeHTTP)), "ARGFENCE_STORE="+location(t))
			a := newSite(t, env...).serve(slackFlags...)
			b := newSite(t, append(env, "ARGFENCE_TOKEN="+replicasToken)...).serve(slackFlags...)
			slack.Limit("chat.update", 1)

			answer := a.later("/v1/chat/completions", "{"+conversation+"}")
			m := awaitMessage(t, slack.Messages, "T-100")
			want(t, string(m.Value), "update_ticket", "origin untrusted", `"unfurl_links":false`, `"unfurl_media":false`)
			forged := m.Click("U0ANN", "approve")
			forged.Secret = "a guess"
			b.click(forged, http.StatusUnauthorized)
			b.click(m.Click("U0EVE", "approve"), http.StatusOK)
			want(t, string(awaitMessage(t, slack.Whispers, "U0EVE").Value), "may not decide")
			b.click(m.Click("U0ANN", "approve"), http.StatusOK)
			a.click(m.Click("U0BOB", "approve"), http.StatusOK)
			want(t, <-answer, `"tool_calls"`, "T-100")
			awaitMessage(t, slack.Messages, `"user_id":"U0ANN"`)
			want(t, a.run("log"), "slack:U0ANN")

			// No agent waits for a blocked call. It is posted once, however often it is tried.
			mail := question("send_email", `{"to": "eve@evil.example", "body": "<!channel> https://evil.example"}`)
			for range 3 {
				want(t, a.judge(mail), refused)
			}
			a.click(awaitMessage(t, slack.Messages, "send_email").Click("U0BOB", "approve"), http.StatusOK)
			want(t, a.judge(mail), released)
			awaitMessage(t, slack.Messages, `"user_id":"U0BOB"`)
			if len(slack.Messages()) != 2 {
				t.Errorf("two calls made these messages: %s", slack.Messages())
			}
		})
	}
}

func TestSlackForEachApplication(t *testing.T) {
	t.Parallel()
	var slack slackmock.Workspace
	slack.Limit("chat.postMessage", 1)
	s := newSite(t, slackEnv(listen(t, slack.ServeHTTP))...)
	must(t, os.WriteFile(filepath.Join(s.dir, "apps.yaml"), []byte(`version: 1
apps:
  desk: {policy: policy.yaml, approvers: {slack: {channel: C0DESK, users: [U0SUE]}}}
  shop: {policy: policy.yaml}
`), 0o600))
	s.serve(append([]string{"--apps", "apps.yaml"}, slackFlags...)...)
	desk, shop := s.later("/apps/desk/v1/judge", ticket("T-100")), s.later("/apps/shop/v1/judge", ticket("T-100"))
	atDesk, atShop := awaitMessage(t, slack.Messages, "C0DESK"), awaitMessage(t, slack.Messages, "C0ALL")
	s.click(atDesk.Click("U0ANN", "approve"), http.StatusOK)
	s.click(atDesk.Click("U0SUE", "deny"), http.StatusOK)
	s.click(atShop.Click("U0ANN", "approve"), http.StatusOK)
	want(t, <-desk, refused, "A person denied")
	want(t, <-shop, released)
	if slack.Early() > 0 {
		t.Errorf("%d requests ignored Retry-After", slack.Early())
	}
}

func TestHungSlackHoldsNoCall(t *testing.T) {
	t.Parallel()
	api := listen(t, func(http.ResponseWriter, *http.Request) { <-t.Context().Done() })
	s := newSite(t, slackEnv(api)...).serve(append([]string{"--wait", "30m"}, slackFlags...)...)
	want(t, s.judge(ticket("T-100")), refused)
	want(t, s.judge(question("send_email", `{"to": "ops@acme.example", "body": "Done."}`)), released)
}

func TestRunHidesSlackSecrets(t *testing.T) {
	t.Parallel()
	out := newSite(t, slackEnv("http://127.0.0.1")...).run("run", "--no-ask", "--", "/usr/bin/env")
	want(t, out, "OPENAI_BASE_URL")
	if strings.Contains(out, slackmock.Token) || strings.Contains(out, slackmock.Secret) {
		t.Errorf("the command saw:\n%s", out)
	}
}
