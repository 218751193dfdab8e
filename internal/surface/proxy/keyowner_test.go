package proxy_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/argfence/argfence/internal/gate"
	"github.com/argfence/argfence/internal/surface/proxy"
)

// sendWith returns the host that a request would go to, if any, and argfence's answer. The header alternates names and values.
func sendWith(c proxy.Config, request string, header ...string) (host, answer string) {
	var upstream addressee
	c.Transport = &upstream
	method, target, _ := strings.Cut(request, " ")
	r := httptest.NewRequest(method, target, strings.NewReader(`{"messages":[],"input":[],"contents":[]}`))
	for i := 0; i < len(header); i += 2 {
		r.Header.Add(header[i], header[i+1])
	}
	w := httptest.NewRecorder()
	proxy.New(c).ServeHTTP(w, r)
	sent, _ := url.Parse(upstream.url)
	return sent.Host, w.Body.String()
}

func TestNoKeyReachesAnothersDefaultHost(t *testing.T) {
	ownKeys(t)
	t.Setenv("AWS_REGION", "eu-west-1")
	routes := [][2]string{ // Each has the domain of its default host.
		{"POST /v1/chat/completions", "openai.com"}, {"POST /to/openai/v1/responses", "openai.com"}, {"GET /v1/batches", "openai.com"},
		{"POST /v1/messages", "anthropic.com"}, {"POST /v1/messages/count_tokens", "anthropic.com"}, {"GET /to/anthropic/v1/models", "anthropic.com"},
		{"POST /to/groq/openai/v1/chat/completions", "groq.com"},
		{"POST /v1beta/models/m:generateContent", "googleapis.com"}, {"POST /to/vertex/v1/publishers/google/models/m:countTokens", "googleapis.com"},
		{"POST /model/m/converse", "amazonaws.com"}, {"POST /to/bedrock/model/m/count-tokens", "amazonaws.com"},
	}
	keys := [][2]string{
		{"sk-proj-1", "openai.com"}, {"sk-ant-1", "anthropic.com"}, {"gsk_1", "groq.com"}, {"AIza1", "googleapis.com"},
		{"ya29.1", "googleapis.com"}, {"ABSK1", "amazonaws.com"}, {"bedrock-api-key-1", "amazonaws.com"}, {"sk-or-1", "openrouter.ai"},
	}
	for _, observe := range []bool{false, true} {
		c := proxy.Config{Gate: scratch(t, gate.Config{Observe: observe})}
		for _, route := range routes {
			for _, key := range keys {
				check := func(query string, header ...string) {
					host, answer := sendWith(c, route[0]+query, header...)
					isRefusedRoute := strings.Contains(answer, "cannot judge")
					isDue := route[1] == key[1] && !isRefusedRoute
					if !strings.HasSuffix(host, key[1]) && (host != "" || isDue) {
						t.Errorf("%s%s with %q went to %q: %s", route[0], query, header, host, answer)
					}
				}
				check("", "Authorization", "bearer  "+key[0])
				check("", "Authorization", "Bearer unused", "Authorization", key[0])
				check("", "X-Api-Key", key[0])
				check("", "Api-Key", key[0])
				check("", "X-Goog-Api-Key", key[0])
				check("?key=" + key[0])
				check("?access_token=" + key[0])
			}
		}
	}
}

func TestWhereAKeyMayGo(t *testing.T) {
	named := &url.URL{Scheme: "https", Host: "named.test"}
	plain := proxy.Config{Gate: scratch(t, gate.Config{})}
	forAll, forAnthropic := plain, plain
	forAll.Upstream = named
	forAnthropic.Upstreams = map[proxy.Provider]*url.URL{proxy.Anthropic: named}
	groqs := []string{"Authorization", "Bearer gsk_1"}
	for _, c := range []struct {
		config  proxy.Config
		request string
		header  []string
		host    string
	}{
		{forAll, "POST /v1/messages", groqs, "named.test"},
		{forAnthropic, "POST /v1/messages", groqs, "named.test"},
		{forAnthropic, "POST /v1/chat/completions", []string{"X-Api-Key", "sk-ant-1"}, "named.test"},
		{plain, "POST /to/ollama/v1/messages", groqs, "127.0.0.1:11434"},
		{plain, "POST /v1/messages", []string{"X-Api-Key", "sk-1", "User-Agent", "xai-sdk", "Argfence-Token", "hf_1"}, "api.anthropic.com"},
		{forAnthropic, "POST /to/gemini/v1beta/models/m:generateContent", groqs, ""},
		{plain, "POST /v1/messages", append([]string{"X-Api-Key", "sk-ant-1"}, groqs...), ""},
		{plain, "POST /v1/chat/completions", append([]string{"X-Api-Key", "sk-ant-1"}, groqs...), ""},
		{plain, "POST /v1/messages", []string{"Authorization", signedIn("us-east-1")}, ""},
		{plain, "POST /v1/messages", []string{"X-Amz-Security-Token", "t"}, ""},
		{plain, "POST /v1/chat/completions", []string{"Authorization", "Bearer sk-1", "X-Forwarded-Access-Token", "ya29.x"}, ""},
		{plain, "POST /v1/chat/completions", []string{"Authorization", "Bearer sk-1", "X-Groq-Api-Key", "gsk_1"}, ""},
		{plain, "POST /v1/chat/completions", append([]string{"X-Api-Key", "sk-1"}, groqs...), ""},
		{plain, "POST /v1/chat/completions", []string{"Authorization", "Bearer sk-1", "Proxy-Authorization", "Bearer ya29.x"}, "api.openai.com"},
		{plain, "POST /v1/messages", []string{"X-Api-Key", "sk-ant-1", "Proxy-Authorization", "Bearer ya29.x"}, "api.anthropic.com"},
		{plain, "POST /openai/v1/chat/completions", groqs, "api.groq.com"},
		{plain, "POST /v1/messages?X-Amz-Credential=c", nil, ""},
		{plain, "POST /v1/messages", []string{"X-Goog-Api-Key", "k"}, ""},
		{plain, "POST /v1/messages?api-version=1", []string{"Api-Key", "k"}, ""},
		{plain, "POST /v1/messages?api-version=1", []string{"Authorization", "Bearer eyJ0"}, ""},
	} {
		host, answer := sendWith(c.config, c.request, c.header...)
		equal(t, fmt.Sprint(c.request, c.header), host, c.host)
		holds(t, answer, "did not send it", c.host == "")
	}
}

func TestAzuresKeyDoesNotFollowGroqs(t *testing.T) {
	plain := proxy.Config{Gate: scratch(t, gate.Config{})}
	host, answer := sendWith(plain, "POST /openai/v1/chat/completions", "Api-Key", "k", "X-Groq-Api-Key", "gsk_1")
	equal(t, "host", host, "")
	holds(t, answer, "--azure-upstream", true)
}

func TestStrayKeyIsExplainedToAStreamAndNotQuoted(t *testing.T) {
	g := newRig(t, nil, func(c *proxy.Config) { c.Upstream, c.Transport = nil, new(addressee) })
	a := g.do(http.MethodPost, "/to/groq/v1/chat/completions", request(true), "Authorization", "Bearer sk-ant-hush")
	a.wantError(t, "argfence_wrong_provider")
	equal(t, "status", a.status, http.StatusBadRequest)
	holds(t, a.raw+g.logged(), "hush", false)
}
