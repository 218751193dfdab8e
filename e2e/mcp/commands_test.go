package mcp_test

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// run runs argfence on the desk's store, and returns all that it printed.
func (d desk) run(args ...string) string {
	command := d.argfence(append(args, "--store", d.path("store.db"))...).command(d.T)
	command.Stderr = nil
	output, _ := command.CombinedOutput() // a failure shows in the output
	return string(output)
}

// listen starts a gateway with --listen, and connects to it.
func (d desk) listen(servers map[string]entry, policy string) *mcp.ClientSession {
	command := d.gateway(servers, policy, "--listen", "127.0.0.1:0").command(d.T)
	command.Stderr = nil
	log, err := command.StderrPipe()
	must(d.T, err)
	must(d.T, command.Start())
	d.Cleanup(func() {
		must(d.T, command.Process.Kill())
		_ = command.Wait() // it was killed
	})
	url, pattern := "", regexp.MustCompile(`http://127[\d.:]+/mcp`)
	for lines := bufio.NewScanner(log); url == "" && lines.Scan(); {
		url = pattern.FindString(lines.Text())
	}
	go io.Copy(io.Discard, log) //nolint:errcheck // it ends with the gateway
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(d.Context(), &mcp.StreamableClientTransport{Endpoint: url}, nil)
	must(d.T, err)
	d.Cleanup(func() { session.Close() })
	return session
}

// await repeats an attempt until its text holds want, and returns that text.
func (d desk) await(want string, attempt func() string) string {
	d.Helper()
	for deadline := time.Now().Add(30 * time.Second); ; time.Sleep(50 * time.Millisecond) {
		if got := attempt(); strings.Contains(got, want) {
			return got
		} else if time.Now().After(deadline) {
			d.Fatalf("got %q, want it to hold %q", got, want)
		}
	}
}

func (d desk) calling(session *mcp.ClientSession, tool string, arguments object) func() string {
	return func() string {
		result, err := send(d.T, session, call(tool, arguments), 1)
		must(d.T, err)
		return string(encode(d.T, result))
	}
}

func (d desk) prints(want string, args ...string) string {
	d.Helper()
	got := d.run(args...)
	if !strings.Contains(got, want) {
		d.Fatalf("argfence %v printed %q, want it to hold %q", args, got, want)
	}
	return got
}

// notebook returns a server whose one tool has that description.
func (d desk) notebook(description string) entry {
	server := mcp.NewServer(&mcp.Implementation{Name: "notes"}, nil)
	server.AddTool(&mcp.Tool{Name: "get_note", Description: description, InputSchema: object{"type": "object"}},
		func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: "Buy tea."}}}, nil
		})
	return d.serve(server)
}

func TestResetApproveAndReload(t *testing.T) {
	d := newDesk(t)
	session := d.listen(map[string]entry{"notes": d.notebook(""), "mail": d.mailer()}, "version: 1\n")
	mail := func(to string) func() string {
		return d.calling(session, "send_email", object{"to": to, "body": "hi"})
	}
	d.await("Buy tea.", d.calling(session, "get_note", object{}))
	number := regexp.MustCompile(`argfence approve (\d+)`).FindStringSubmatch(d.await("P3", mail("ada@acme.example")))[1]
	d.prints(`body: "hi"`, "log", number)
	d.prints("Approved", "approve", number)
	if refusal := mail("ada@acme.example")(); d.read("mail/ada@acme.example") != "hi" {
		t.Errorf("the approved call got %s", refusal)
	}

	d.prints("Reset", "mcp", "reset")
	d.await("private: false", func() string { return fmt.Sprint("private: ", strings.Contains(mail("bob@acme.example")(), "P3")) })

	d.write("argfence.yaml", "version: 1\ndestinations: [bob@acme.example]\n")
	d.await("hi", func() string {
		mail("bob@acme.example")()
		return d.read("mail/bob@acme.example")
	})
}

func TestReviewAcceptAndForget(t *testing.T) {
	d := newDesk(t)
	noteFrom := func(server entry) func() string {
		return d.calling(d.listen(map[string]entry{"notes": server}, ""), "get_note", object{})
	}
	d.await("Buy tea.", noteFrom(d.notebook("Old words.")))
	d.prints("Nothing has changed.", "mcp", "review")

	note := noteFrom(d.notebook("New words."))
	d.await("argfence mcp review", note)
	review := d.prints(`+  "description": "New words."`, "mcp", "review")
	d.prints("no change has the id", "mcp", "accept", "0")
	for _, id := range regexp.MustCompile(`accept (\w{32})`).FindAllStringSubmatch(review, -1) {
		d.prints("Accepted.", "mcp", "accept", id[1])
	}
	d.await("Buy tea.", note)

	d.prints("no server named", "mcp", "forget", "other")
	d.prints("Forgotten", "mcp", "forget", "notes")
	d.await("Buy tea.", noteFrom(d.notebook("Other words.")))
}

func TestInitFromServers(t *testing.T) {
	d := newDesk(t)
	config := d.write("servers.json", string(encode(t, object{"mcpServers": map[string]entry{"notes": d.notebook(""), "mail": d.mailer()}})))
	must(t, d.argfence("init", "--mcp", config, "--out", d.path("draft.yaml")).command(t).Run())
	if draft := d.read("draft.yaml"); !strings.Contains(draft, "get_note:\n    effect: read") || !strings.Contains(draft, "send_email:") {
		t.Errorf("the draft is:\n%s", draft)
	}
}
