// Package slackmock plays one Slack workspace: the Web API's chat methods with their
// documented limits, and the signed requests that Slack sends when a button is clicked.
package slackmock

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode/utf16"

	"github.com/argfence/argfence/internal/plumbing/rawjson"
)

// The workspace's id and its app's credentials.
const (
	Team   = "T0MOCK"
	Token  = "mock-bot-token"
	Secret = "mock-signing-secret-0123456789"
)

// A Message is the arguments of a chat method, with the id that Slack gave them.
type Message struct {
	ID string
	rawjson.Value
}

// Button returns the value of the button with that action id, or nothing.
func (m Message) Button(action string) string {
	for block := range m.Get("blocks").Elements() {
		for element := range block.Get("elements").Elements() {
			if element.Get("action_id").Text() == action {
				return element.Get("value").Text()
			}
		}
	}
	return ""
}

// A Workspace is the handler of the Web API. Its zero value is ready to use.
type Workspace struct {
	mu        sync.Mutex
	messages  []Message
	whispers  []Message
	limits    map[string]int
	notBefore map[string]time.Time
	early     int
}

// Limit answers a method's next request with status 429, and demands a pause of some seconds.
func (s *Workspace) Limit(method string, seconds int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.limits == nil {
		s.limits, s.notBefore = map[string]int{}, map[string]time.Time{}
	}
	s.limits[method] = seconds
}

// Early counts the requests that ignored a Retry-After.
func (s *Workspace) Early() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.early
}

// Messages returns the channels' messages as they now stand.
func (s *Workspace) Messages() []Message {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.messages)
}

// Whispers returns the messages that only one user was shown.
func (s *Workspace) Whispers() []Message {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.whispers)
}

func (s *Workspace) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body) // What is cut short fails to parse.
	s.mu.Lock()
	defer s.mu.Unlock()
	method := path.Base(r.URL.Path)
	if seconds := s.limits[method]; seconds > 0 {
		delete(s.limits, method)
		s.notBefore[method] = time.Now().Add(time.Duration(seconds) * time.Second)
	} else if time.Now().Before(s.notBefore[method]) {
		s.early++
	}
	if left := time.Until(s.notBefore[method]); left > 0 {
		w.Header().Set("Retry-After", strconv.Itoa(int((left+time.Second-1)/time.Second)))
		http.Error(w, `{"ok":false,"error":"ratelimited"}`, http.StatusTooManyRequests)
		return
	}
	var id, problem string
	arguments, err := rawjson.Parse(string(body))
	switch {
	case r.Header.Get("Authorization") != "Bearer "+Token:
		problem = "invalid_auth"
	case err != nil || !strings.HasPrefix(r.Header.Get("Content-Type"), "application/json"):
		problem = "invalid_json"
	default:
		id, problem = s.call(method, arguments)
	}
	_ = json.NewEncoder(w).Encode(map[string]any{"ok": problem == "", "error": problem, "ts": id, "team_id": Team}) // The client reports a failure.
}

func (s *Workspace) call(method string, arguments rawjson.Value) (id, problem string) {
	if problem := checkBlocks(arguments.Get("blocks")); problem != "" {
		return "", problem
	}
	switch method {
	case "auth.test":
	case "chat.postMessage":
		id = fmt.Sprintf("1700000000.%06d", len(s.messages))
		s.messages = append(s.messages, Message{id, arguments})
	case "chat.postEphemeral":
		s.whispers = append(s.whispers, Message{"", arguments})
	case "chat.update":
		id = arguments.Get("ts").Text()
		at := slices.IndexFunc(s.messages, func(m Message) bool { return m.ID == id && m.Get("channel") == arguments.Get("channel") })
		if at < 0 {
			return "", "message_not_found"
		}
		s.messages[at].Value = arguments
	default:
		return "", "unknown_method"
	}
	return id, ""
}

func checkBlocks(blocks rawjson.Value) (problem string) {
	const mostBlocks, longestBlocks = 50, 13_000 // Slack does not document the latter, but its users report it.
	var decoded []any
	_ = json.Unmarshal([]byte(blocks), &decoded) // A message needs no blocks.
	switch {
	case len(decoded) > mostBlocks || !isSound(decoded):
		return "invalid_blocks"
	case len(blocks) > longestBlocks:
		return "msg_blocks_too_long"
	}
	return ""
}

var longest = map[string]int{"text": 3000, "value": 2000, "action_id": 255}

func isSound(part any) bool {
	switch part := part.(type) {
	case []any:
		return !slices.ContainsFunc(part, func(element any) bool { return !isSound(element) })
	case map[string]any:
		for key, member := range part {
			text, isText := member.(string)
			if isText && longest[key] > 0 && (text == "" || len(utf16.Encode([]rune(text))) > longest[key]) || member == nil || !isSound(member) {
				return false
			}
		}
	}
	return true
}

// A Click is a press of a button, and how its request is signed.
type Click struct {
	Team, Channel, User, Action, Value string

	Secret string
	Time   time.Time
}

// Click returns a user's click on one of the message's buttons, as Slack would send it now.
func (m Message) Click(user, action string) Click {
	return Click{Team, m.Get("channel").Text(), user, action, m.Button(action), Secret, time.Now()}
}

// Request returns the block_actions request that delivers the click to an address.
func (c Click) Request(address string) (*http.Request, error) {
	type object = map[string]any
	payload := rawjson.Marshal(object{
		"type": "block_actions", "team": object{"id": c.Team}, "channel": object{"id": c.Channel},
		"user":    object{"id": c.User, "username": strings.ToLower(c.User), "team_id": c.Team},
		"actions": []object{{"type": "button", "action_id": c.Action, "value": c.Value}},
	})
	body, stamp := url.Values{"payload": {string(payload)}}.Encode(), strconv.FormatInt(c.Time.Unix(), 10)
	request, err := http.NewRequest(http.MethodPost, address, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	mac := hmac.New(sha256.New, []byte(c.Secret))
	mac.Write([]byte("v0:" + stamp + ":" + body))
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	request.Header.Set("X-Slack-Request-Timestamp", stamp)
	request.Header.Set("X-Slack-Signature", fmt.Sprintf("v0=%x", mac.Sum(nil)))
	return request, nil
}
