package slack

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/argfence/argfence/internal/plumbing/inert"
)

// The methods of Slack's Web API that the bot uses.
const (
	authTest      = "auth.test"
	postMessage   = "chat.postMessage"
	postEphemeral = "chat.postEphemeral"
	update        = "chat.update"
)

const (
	timeout      = 10 * time.Second // well inside store.PostTerm, even for two requests
	longestReply = 1 << 20
)

// errLimited means that Slack has asked for a pause, which the client is keeping.
var errLimited = errors.New("over Slack's rate limit")

// A refusal is the error code in a reply of Slack's, such as channel_not_found.
type refusal string

func (r refusal) Error() string { return "Slack answered " + inert.Line(string(r), 80) }

type reply struct {
	OK      bool   `json:"ok"`
	Error   string `json:"error"`
	Message string `json:"ts"`
	Team    string `json:"team_id"`
}

// A client calls the Web API, whose rate limits are for each method.
type client struct {
	Credentials
	http http.Client

	mu        sync.Mutex
	notBefore map[string]time.Time
	team      string
}

func newClient(credentials Credentials) *client {
	c := &client{Credentials: credentials, notBefore: map[string]time.Time{}}
	c.http.Timeout = timeout
	c.http.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return c
}

// delay returns how long a method must still rest.
func (c *client) delay(method string) time.Duration {
	c.mu.Lock()
	defer c.mu.Unlock()
	return max(0, time.Until(c.notBefore[method]))
}

func (c *client) rest(method, retryAfter string) {
	seconds, err := strconv.ParseUint(retryAfter, 10, 16)
	if err != nil {
		seconds = 60 // Slack counts requests by the minute.
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.notBefore[method] = time.Now().Add(time.Duration(max(1, seconds)) * time.Second)
}

func (c *client) call(ctx context.Context, method string, arguments any) (r reply, err error) {
	if c.delay(method) > 0 {
		return r, errLimited
	}
	body, err := json.Marshal(arguments)
	if err != nil {
		return r, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, strings.TrimSuffix(c.api, "/")+"/"+method, bytes.NewReader(body))
	if err != nil {
		return r, err
	}
	request.Header = http.Header{"Content-Type": {"application/json; charset=utf-8"}, "Authorization": {"Bearer " + c.token}}
	response, err := c.http.Do(request)
	if err != nil {
		return r, err
	}
	defer response.Body.Close()
	if response.StatusCode == http.StatusTooManyRequests {
		c.rest(method, response.Header.Get("Retry-After"))
		return r, errLimited
	}
	if response.StatusCode != http.StatusOK {
		return r, fmt.Errorf("%s answered with status %d", method, response.StatusCode)
	}
	if err := json.NewDecoder(io.LimitReader(response.Body, longestReply)).Decode(&r); err != nil {
		return r, fmt.Errorf("cannot read the answer of %s: %w", method, err)
	}
	if !r.OK {
		return r, refusal(r.Error)
	}
	return r, nil
}

// workspace returns the id of the workspace that the token belongs to.
func (c *client) workspace(ctx context.Context) (string, error) {
	c.mu.Lock()
	team := c.team
	c.mu.Unlock()
	if team != "" {
		return team, nil
	}
	r, err := c.call(ctx, authTest, struct{}{})
	if err != nil {
		return "", err
	}
	if r.Team == "" {
		return "", errors.New("the Slack token belongs to no single workspace")
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.team = r.Team
	return r.Team, nil
}
