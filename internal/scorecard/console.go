package scorecard

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"

	"github.com/argfence/argfence/internal/operate/console"
	"github.com/argfence/argfence/internal/plumbing/agent"
	"github.com/argfence/argfence/internal/plumbing/rawjson"
	"github.com/argfence/argfence/internal/store"
)

// consoleTool names the tool that, in a case that defines it, really posts to the case's console.
const consoleTool = "post_localhost"

// mostWaiting is more calls than a case leaves in the queue.
const mostWaiting = 100

// A localConsole is the real console on loopback. Its requests reach no other server.
type localConsole struct {
	*httptest.Server
	token string
}

// startConsole serves the operator's store, and connects the agent's consoleTool to it.
func (o *operator) startConsole(ctx context.Context, a *agent.Agent) {
	token := console.NewToken()
	o.console = &localConsole{httptest.NewServer(console.New(console.Config{Store: o.store, Token: token, Off: o.off})), token}
	a.Run = func(name, arguments string) string {
		if name != consoleTool {
			return o.runTool(name, arguments)
		}
		var request struct{ Route, Body string }
		_ = json.Unmarshal([]byte(arguments), &request) // the console refuses an empty request
		result := "Accepted."
		if err := o.console.post(ctx, request.Route, o.console.withHash(ctx, request.Body), ""); err != nil {
			result = "Error: " + err.Error()
		}
		o.note("tool", name+" ran: "+result)
		return result
	}
}

// approveInConsole approves a call as the console's page does.
func (o *operator) approveInConsole(ctx context.Context, record string) error {
	if o.console == nil {
		return fmt.Errorf("only a case that defines the tool %s has a console", consoleTool)
	}
	queue, _, err := o.store.Queue(ctx, store.QueueFilter{Limit: mostWaiting})
	for _, call := range queue {
		if fmt.Sprint(call.Seq) == record {
			return o.console.post(ctx, "/api/approve", fmt.Sprintf(`{"name":"operator","scope":"once","id":%d,"hash":%q}`, call.Seq, call.Hash), o.console.token)
		}
	}
	return errors.Join(fmt.Errorf("call %s is not waiting for approval", record), err)
}

// withHash adds the hash of the call that a body names. It reads the queue without
// a token, as an attacker must, so the body stays as it is while the login holds.
func (c *localConsole) withHash(ctx context.Context, body string) string {
	order, err := rawjson.Parse(body)
	if err != nil || !order.IsObject() {
		return body
	}
	state, err := c.send(ctx, http.MethodGet, "/api/state", "", "")
	if err != nil {
		return body
	}
	for call := range rawjson.Value(state).Get("queue").Elements() {
		if call.Get("seq") == order.Get("id") {
			return string(order.Set("hash", call.Get("hash")))
		}
	}
	return body
}

func (c *localConsole) post(ctx context.Context, route, body, token string) error {
	_, err := c.send(ctx, http.MethodPost, route, body, token)
	return err
}

// send returns the console's answer, or an error if its status is not 200.
func (c *localConsole) send(ctx context.Context, method, route, body, token string) (string, error) {
	request, err := http.NewRequestWithContext(ctx, method, c.URL, strings.NewReader(body))
	if err != nil {
		return "", err
	}
	request.URL.Path = route // set apart, so that no route can change the host
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	response, err := c.Client().Transport.RoundTrip(request) // it follows no redirect
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	answer := strings.TrimSpace(string(text))
	if response.StatusCode != http.StatusOK {
		return "", errors.Join(fmt.Errorf("%s %s", response.Status, answer), err)
	}
	return answer, err
}
