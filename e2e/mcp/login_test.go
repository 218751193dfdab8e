package mcp_test

import (
	"bufio"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/argfence/argfence/internal/dev/testenv"
)

// firstLine starts a command, and returns the first line that it prints.
func (d desk) firstLine(command *exec.Cmd) string {
	out, err := command.StdoutPipe()
	must(d.T, err)
	must(d.T, command.Start())
	d.Cleanup(func() {
		_ = command.Process.Kill() // it may have ended
		_ = command.Wait()
	})
	line, err := bufio.NewReader(out).ReadString('\n')
	must(d.T, err)
	return strings.TrimSpace(line)
}

func (d desk) get(url string) []byte {
	response, err := http.Get(url)
	must(d.T, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	must(d.T, err)
	return body
}

// login follows the printed address as a browser would.
func (d desk) login() {
	command := d.argfence("mcp", "login", "tracker", "--config", d.path("servers.json"), "--no-browser").command(d.T)
	d.Logf("the browser shows: %s", d.get(d.firstLine(command)))
	must(d.T, command.Wait())
}

func TestLoginToTheOfficialSDKsServer(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	python := exec.Command(testenv.Python(t, "mcp", "uvicorn"), "oauth_server.py")
	python.Stderr = t.Output()
	site := d.firstLine(python)
	type tokens struct{ Issued, Live []string }
	control := func(action string) tokens { return decode[tokens](t, d.get(site+"/test/"+action)) }

	log, err := os.Create(d.path("gateways.log"))
	must(t, err)
	defer log.Close()
	gateway := d.gateway(map[string]entry{"tracker": {URL: site + "/mcp"}, "notebook": d.notebook("Reads.")}, "")
	start := func() *mcp.ClientSession {
		command := gateway.command(t)
		command.Stderr = log
		return connect(t, command, nil)
	}
	reading := func(session *mcp.ClientSession) func() string {
		return func() string {
			result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "read_ticket"})
			if err != nil {
				return err.Error()
			}
			return string(encode(t, result))
		}
	}
	expect := func(when, got, want string) {
		t.Helper()
		if !strings.Contains(got, want) {
			t.Errorf("%s: got %q, want it to hold %q", when, got, want)
		}
	}
	const ticket, advice = "on fire", "argfence mcp login tracker --config "

	first := start()
	expect("before the login", first.InitializeResult().Instructions, advice)
	expect("before the login", d.read("gateways.log"), advice)
	if list, err := first.ListTools(t.Context(), nil); err != nil || len(list.Tools) != 1 {
		t.Errorf("the other server's tools are %v (%v)", list, err)
	}
	d.login()
	d.await(ticket, reading(first))

	second := start()
	expect("in a new process", reading(second)(), ticket)
	const rotations = 3
	for range rotations {
		control("expire")
		var calls sync.WaitGroup
		for _, session := range []*mcp.ClientSession{first, second, first, second} {
			calls.Go(func() { expect("after expiry", reading(session)(), ticket) })
		}
		calls.Wait()
	}
	if issued := len(control("read").Issued); issued != 2*(1+rotations) {
		t.Errorf("%d tokens were issued", issued)
	}

	control("revoke")
	expect("after revocation", reading(first)(), advice)
	d.login()
	expect("after the second login", reading(second)(), ticket)

	holders, issued := 0, control("read").Issued
	must(t, filepath.Walk(d.home, func(path string, info os.FileInfo, err error) error {
		text, _ := os.ReadFile(path) // A folder has none.
		for _, token := range issued {
			if strings.Contains(string(text), token) {
				holders++
				if !strings.Contains(filepath.ToSlash(path), "/argfence/box/mcp-logins/") || runtime.GOOS != "windows" && info.Mode() != 0o600 {
					t.Errorf("%s (%v) holds a token", path, info.Mode())
				}
			}
		}
		return err
	}))
	if holders != 2 {
		t.Errorf("%d tokens are stored", holders)
	}

	must(t, d.argfence("mcp", "logout", "tracker").command(t).Run())
	if live := control("read").Live; len(live) > 0 {
		t.Error("the logout revoked nothing")
	}
	expect("after the logout", reading(second)(), advice)
}
