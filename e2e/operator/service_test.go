package operator_test

import (
	"fmt"
	"io"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"

	"github.com/argfence/argfence/internal/dev/testenv"
)

const token = "a-token-for-the-tests"

func wantStatus(t *testing.T, wanted int, url, body string, header ...string) string {
	t.Helper()
	status, text := send(url, body, header...)
	if status != wanted {
		t.Fatalf("%s %q: status %d, want %d: %s", url, header, status, wanted, text)
	}
	return text
}

func TestToken(t *testing.T) {
	t.Parallel()
	s, chat := newSite(t, "ARGFENCE_TOKEN="+token).serve("-v"), "{"+conversation+"}"
	wantStatus(t, 200, s.url+"/healthz", "")
	wantStatus(t, 401, s.url+"/metrics", "")
	wantStatus(t, 401, s.url+"/v1/judge", ticket("T-100"), "Argfence-Token", token+"x")
	wantStatus(t, 401, s.url+"/token/wrong/v1/chat/completions", chat)
	wantStatus(t, 200, s.url+"/v1/chat/completions", chat, "Argfence-Token", token, "Host", "fence.test")
	wantStatus(t, 200, s.url+"/token/"+token+"/v1/chat/completions", chat)
	seen := wantStatus(t, 404, s.url+"/token/"+token+"/v1/other", "") + s.log.String()
	for len(s.upstream) > 0 {
		r := <-s.upstream
		seen += fmt.Sprint(r.URL, r.Header)
	}
	want(t, seen, "/v1/chat/completions map")
	if strings.Contains(seen, token) {
		t.Errorf("the token is in:\n%s", seen)
	}
}

func TestWebPagesAreTurnedAway(t *testing.T) {
	t.Parallel()
	s := newSite(t).serve()
	for _, header := range [][]string{{"Origin", "https://page.test"}, {"Origin", "null"}, {"Host", "localhost.page.test"}, {"Sec-Fetch-Site", "cross-site"}} {
		wantStatus(t, 403, s.url+"/v1/judge", ticket("T-100"), header...)
	}
	wantStatus(t, 200, s.url+"/v1/judge", ticket("T-100"), "Host", "localhost:8787", "Sec-Fetch-Mode", "cors")
	want(t, wantStatus(t, 200, s.url+"/metrics", ""), "argfence_turned_away_total 4\n")
}

func TestMetricsLogAndRetention(t *testing.T) {
	t.Parallel()
	s := newSite(t).serve()
	s.run("pause")
	_, old, _ := strings.Cut(s.run("audit", "verify"), "head ")
	s.run("resume")
	var calls []string
	for i := range 1100 {
		calls = append(calls, fmt.Sprintf(`{"tool": "invented_%d", "arguments": {}}`, i))
	}
	s.judge(`{` + conversation + `, "call": [` + strings.Join(calls, ",") + `]}`)
	_, follower := s.start("log", "--follow", "--limit", "1")
	follower.await("invented_1099")
	s.judge(ticket("T-100"))
	follower.await("1103 .*update_ticket")
	want(t, wantStatus(t, 200, s.url+"/metrics", ""), `argfence_calls_total{tool="(other)",verdict="block",released="false"} 1100`,
		`{tool="update_ticket",verdict="ask",released="false"} 1`, `rule_hits_total{rule="P4"} 1`, `requests_total{route="judge",status="200"} 2`, "store_up 1")
	for limit, lines := range map[string]int{"0": 1103, "1050": 1050} {
		if got := strings.Count(s.run("log", "--json", "--limit", limit), `"seq"`); got != lines {
			t.Errorf("--limit %s printed %d records", limit, got)
		}
	}
	_, recent, _ := strings.Cut(s.run("audit", "verify"), "head ")
	s.serve("--keep-records", "100")
	follower.await("prune +records up to")
	want(t, s.run("audit", "verify", "--head", recent), "pruned ")
	verify := s.command("audit", "verify", "--head", old)
	if out, _ := verify.Output(); verify.ProcessState.ExitCode() != 3 || !strings.HasPrefix(string(out), "Unchecked") {
		t.Errorf("a pruned head gives %v: %s", verify.ProcessState, out)
	}
}

func TestReload(t *testing.T) {
	t.Parallel()
	s := newSite(t).serve("--log-format", "json")
	want(t, s.judge(ticket("T-100")), refused)
	s.setPolicy(strings.Replace(policy, "target", "{allow: [T-100]}", 1))
	s.log.await("reloaded the policy")
	must(t, s.server.Process.Signal(syscall.SIGHUP))
	s.log.await("the policy is unchanged")
	s.setPolicy("version: 7")
	s.log.await("the old one stays")
	want(t, s.judge(ticket("T-100")), released)
	want(t, wantStatus(t, 200, s.url+"/metrics", ""), "argfence_policy_stale 1")
	for line := range strings.Lines(s.log.String()) {
		decode(t, line)
	}
}

func TestConsoles(t *testing.T) {
	t.Parallel()
	s := newSite(t).serve("--console", "127.0.0.1:0")
	want(t, wantStatus(t, 200, s.log.await(`console is at (\S+/)#\S{16}`), ""), "<html")
	s.env = []string{"ARGFENCE_CONSOLE_TOKEN=" + token}
	alone, out := s.start("console", "--listen", "127.0.0.1:0")
	wantStatus(t, 200, out.await(`console is at (\S+/);`), "")
	must(t, alone.Process.Signal(syscall.SIGTERM))
	must(t, alone.Wait())
	if strings.Contains(out.String(), token) {
		t.Errorf("the given token was printed: %s", out)
	}
}

func TestWatchThenShutdown(t *testing.T) {
	t.Parallel()
	s := newSite(t).serve()
	watcher, screen := s.command("approve", "--watch"), newOutput(t)
	terminal, err := pty.Start(watcher)
	must(t, err)
	t.Cleanup(func() { _, _ = watcher.Wait(), terminal.Close() })
	go func() { _, _ = io.Copy(screen.file, terminal) }()
	reply := func(prompt, keys string) {
		screen.await(prompt)
		time.Sleep(time.Second) // what is typed at once is dropped
		fmt.Fprint(terminal, keys)
	}
	screen.await("Attending")

	answer := s.later("/v1/judge", ticket("T-100"))
	reply(`(?s)⟦T-100⟧.*Run call 1\?`, "y\n")
	want(t, <-answer, released)

	// Half an answer to a call that is decided elsewhere does not answer the next.
	answer = s.later("/v1/judge", ticket("T-200"))
	reply(`Run call 4\?`, "y")
	want(t, s.run("log", "4"), "T-200")
	s.run("deny", "4")
	want(t, <-answer, refused, "A person denied")
	screen.await("call 4 has ended")
	answer = s.later("/v1/judge", ticket("T-200"))
	reply("Press Enter", "\n")
	reply(`Run call 6\?`, "n\n")
	want(t, <-answer, refused)

	answer = s.later("/v1/chat/completions", `{"stream": true,`+conversation+"}")
	reply("call 8", "")
	must(t, s.server.Process.Signal(syscall.SIGTERM))
	want(t, <-answer, "Stopped update_ticket", "[DONE]")
	must(t, s.server.Wait())
	want(t, s.run("approve"), "update_ticket") // it can still be approved
}

func TestApproveAsksAboutACallNotYetShown(t *testing.T) {
	t.Parallel()
	s := newSite(t).serve()
	want(t, s.judge(ticket("T-100")), refused)
	command, screen := s.command("approve", "1"), newOutput(t)
	terminal, err := pty.Start(command)
	must(t, err)
	defer terminal.Close()
	go func() { _, _ = io.Copy(screen.file, terminal) }()
	screen.await(`(?s)ticket: "T-100".*Run call 1\?`)
	time.Sleep(time.Second) // what is typed at once is dropped
	fmt.Fprint(terminal, "y\n")
	must(t, command.Wait())
	want(t, s.judge(ticket("T-100")), released)
}

func TestCommandsOnPostgres(t *testing.T) {
	t.Parallel()
	database := testenv.StartPostgres(t)
	location := "ARGFENCE_STORE=" + database.Database()
	a, b := newSite(t, location).serve(), newSite(t, location).serve()
	want(t, a.judge(ticket("T-100")), refused)
	want(t, b.run("approve"), "ticket=T-100")
	b.run("approve", "1")
	want(t, b.judge(ticket("T-100")), released)
	want(t, a.run("log", "1")+a.run("audit", "verify"), "release", "sound")
	database.Stop()
	want(t, wantStatus(t, 503, a.url+"/v1/judge", ticket("T-100")), "argfence_store_unavailable")
	want(t, wantStatus(t, 200, a.url+"/metrics", ""), "argfence_store_up 0")
}
