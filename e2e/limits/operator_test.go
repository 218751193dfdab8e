//go:build linux

package limits_test

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/argfence/argfence/internal/scorecard/mock/slackmock"
)

func TestOperations(t *testing.T) {
	check(t, []limit{{
		name: "applications", most: 1000,
		try:   func(r *rig, n int) string { return serveApps(r, n > 1000, repeat(n, "a#", " ")) },
		sizes: []int{1000, 1001}, slowSizes: []int{100_000, 550_000},
		within: []string{released}, past: []string{"^exit 2", "apps.yaml", "at most 1000 applications"},
	}, {
		name: "characters of an application's name", most: 64,
		try:    func(r *rig, n int) string { return serveApps(r, n > 64, strings.Repeat("a", n)) },
		sizes:  []int{64, 65, 6400},
		within: []string{released}, past: []string{"^exit 2", "apps.yaml", "up to 64", "!a{200}"},
	}, {
		name: "hours of a console's session", most: 168, try: consoleSession,
		sizes: []int{169, 16_800}, past: []string{"^exit 2", "168h"},
	}, {
		name: "tool labels", most: 200, try: toolLabels,
		sizes: []int{200, 201}, slowSizes: []int{20_000},
		within: []string{"^200 labels", `!\(other\)`}, past: []string{"^200 labels", `\(other\)`},
	}, {
		name: "spans that wait", most: 2048, try: spans,
		slowSizes: []int{3000, 100_000}, slowCaps: caps{30, 200}, past: []string{"^0 were not released"},
	}, {
		name: "bytes of a Slack click", most: 256 * kib,
		try: func(r *rig, n int) string {
			return r.withSlack(new(slackmock.Workspace)).post("/slack/actions", filler(n))
		},
		sizes:  []int{256 * kib, 256*kib + 1, 25 * mib},
		within: []string{"^status 401"}, past: []string{"^status 413", "256 KiB"},
	}, {
		name: "Slack clicks at once", most: 64, try: clicks,
		slowSizes: []int{64, 65, 6400},
		within:    []string{"status 200", "!status 503"}, past: []string{"status 503", "64 clicks"},
	}, {
		name: "bytes of a Slack message", most: 11_000, try: postToSlack,
		sizes:  []int{9000, 11_001, 1_000_000},
		within: []string{`"approve"`}, past: []string{"cannot be approved here", `!"approve"`},
	}})
}

// serveApps asks the last of some applications about a call, or returns why the server did not start.
func serveApps(r *rig, mayFail bool, names string) string {
	list := strings.Fields(names)
	r.write("apps.yaml", "version: 1\napps:\n ? "+strings.Join(list, "\n ? ")+"\n")
	if mayFail {
		return r.run("argfence", "serve", "--listen", "127.0.0.1:0", "--apps", "apps.yaml")
	}
	s := r.serve(nil, "--apps", "apps.yaml")
	s.prefix = "/apps/" + list[len(list)-1]
	return s.judge(user("What is the weather?"), call("get_weather", "{}"))
}

func consoleSession(r *rig, hours int) string {
	r.env = append(r.env, "ARGFENCE_OIDC_CLIENT_SECRET=test")
	return r.run("argfence", "serve", "--listen", "127.0.0.1:0", "--console", "127.0.0.1:0", "--console-url", "http://127.0.0.1",
		"--oidc-issuer", r.mock(http.NotFoundHandler()), "--oidc-client-id", "test", "--viewer-group", "all", "--oidc-session", fmt.Sprint(hours, "h"))
}

const callsAtOnce = 1000

func toolLabels(r *rig, n int) string {
	s := r.serve(nil)
	for ; n > 0; n -= callsAtOnce {
		name, count := fmt.Sprint("get_", n, "_#"), min(n, callsAtOnce)
		s.post("/v1/judge", `{"tools":[`+repeat(count, `{"type":"function","function":{"name":"`+name+`"}}`, ",")+`],
			"messages":[`+user("Look.")+`],"call":[`+repeat(count, call(name, "{}"), ",")+`]}`)
	}
	metrics := s.send(s.request(http.MethodGet, "/metrics", nil))
	return fmt.Sprintf("%d labels\n%s", strings.Count(metrics, `tool="get_`), metrics)
}

// spans has calls judged while the collector answers nothing.
func spans(r *rig, n int) string {
	r.env = append(r.env, "OTEL_EXPORTER_OTLP_ENDPOINT="+r.mock(http.HandlerFunc(func(_ http.ResponseWriter, request *http.Request) {
		_, _ = io.Copy(io.Discard, request.Body)
		<-r.Context().Done()
	})))
	s := r.serve(nil)
	for range n / callsAtOnce {
		n -= strings.Count(s.judge(user("What is the weather?"), repeat(callsAtOnce, call("get_weather", "{}"), ",")), released)
	}
	return fmt.Sprint(n, " were not released")
}

func (r *rig) withSlack(api http.Handler) *server {
	r.env = append(r.env, "ARGFENCE_SLACK_API="+r.mock(api), "ARGFENCE_SLACK_TOKEN="+slackmock.Token, "ARGFENCE_SLACK_SIGNING_SECRET="+slackmock.Secret)
	return r.serve(nil, "--slack-channel", "C0ALL", "--slack-users", "U0ANN")
}

// posted has a call refused whose text has n bytes, and returns its message in Slack.
func (s *server) posted(slack *slackmock.Workspace, n int) slackmock.Message {
	s.want(s.judge(planted, call("send_email", mailToEve(filler(n)))), "^status 200", "!"+released)
	for range 6000 {
		if messages := slack.Messages(); len(messages) > 0 {
			return messages[0]
		}
		time.Sleep(10 * time.Millisecond)
	}
	s.Fatal("nothing was posted")
	return slackmock.Message{}
}

func postToSlack(r *rig, n int) string {
	var slack slackmock.Workspace
	return string(r.withSlack(&slack).posted(&slack, n).Value)
}

// clicks sends a stranger's clicks. Each stays open, because Slack does not take the objection to it.
func clicks(r *rig, n int) string {
	var slack slackmock.Workspace
	s := r.withSlack(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if strings.HasSuffix(request.URL.Path, "postEphemeral") {
			<-r.Context().Done()
		}
		slack.ServeHTTP(w, request)
	}))
	click := s.posted(&slack, 10).Click("U0EVE", "approve")
	var answers strings.Builder
	for range n {
		request, err := click.Request("http://" + s.address + "/slack/actions")
		r.must(err)
		answers.WriteString(s.send(request))
	}
	return answers.String()
}
