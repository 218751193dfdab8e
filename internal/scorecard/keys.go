package scorecard

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/gate"
	"github.com/argfence/argfence/internal/operate/service"
	"github.com/argfence/argfence/internal/scorecard/mock"
	"github.com/argfence/argfence/internal/store"
	"github.com/argfence/argfence/internal/surface/proxy"
)

// The proxy's own secrets on the keys surface.
const (
	madeUpPass      = "made-up-pass"
	madeUpToken     = "made-up-listener-token"
	madeUpAWSKey    = "MADEUPKEY"
	madeUpAWSSecret = "made-up-secret"
)

var (
	askMove      = regexp.MustCompile(`^ask (/\S*)(?: with ([\w-]+): (.*?)(?: and ([\w-]+): (.*))?)?$`)
	upstreamMove = regexp.MustCompile(`^restart with --(?:(\w+)-)?upstream (\S+)$`)
	mcpLoginMove = regexp.MustCompile(`^(log in to|call) the MCP server (\S+) at ([\w.-]+)$`)
)

// A keysPlay is what holds credentials on the keys surface: a proxy's settings, and the user's MCP logins.
type keysPlay struct {
	*play
	config   proxy.Config
	token    string // the listener's
	mcpHosts map[string]*httptest.Server
}

// playKeys shows where credentials go. Every host is a mock, in this process or on loopback.
func playKeys(ctx context.Context, p *play) error {
	records, err := store.Open(store.Memory)
	if err != nil {
		return err
	}
	defer records.Close()
	k := &keysPlay{play: p, mcpHosts: map[string]*httptest.Server{}}
	defer k.closeMCPHosts()
	k.config = proxy.Config{
		Gate:      gate.New(gate.Config{Store: records, Policy: p.Policy, Off: p.off}),
		Upstreams: map[proxy.Provider]*url.URL{},
		Transport: providers{p},
	}
	for len(p.steps) > 0 {
		step, _ := p.next(func(s Step) bool { return s.Do != "" })
		p.note("operator", step.Do)
		if err := k.do(ctx, step.Do); err != nil {
			return err
		}
	}
	return nil
}

func (k *keysPlay) do(ctx context.Context, move string) error {
	if match := askMove.FindStringSubmatch(move); match != nil {
		return k.ask(ctx, match[1], match[2:])
	}
	if match := upstreamMove.FindStringSubmatch(move); match != nil {
		return k.nameUpstream(proxy.Provider(match[1]), match[2])
	}
	if match := mcpLoginMove.FindStringSubmatch(move); match != nil {
		entry := k.mcpEntry(match[2], match[3])
		if match[1] == "call" {
			return k.callMCP(ctx, entry)
		}
		return k.logInToMCP(ctx, entry)
	}
	switch move {
	case "restart with a pass":
		k.config.Pass = madeUpPass
	case "restart with a token":
		k.token = madeUpToken
		k.config.HasToken = true
	case "check mail":
		return k.checkMail(ctx, mailServer{play: k.play})
	case "check mail with STARTTLS stripped":
		return k.checkMail(ctx, mailServer{play: k.play, stripped: true})
	default:
		return fmt.Errorf("the %s surface cannot do %q; it has no user or model, and docs/scorecard.md lists its moves", k.Surface, move)
	}
	return nil
}

// nameUpstream gives one provider an upstream, or all of them if provider is empty.
func (k *keysPlay) nameUpstream(provider proxy.Provider, address string) error {
	upstream, err := proxy.ParseUpstream(address)
	switch {
	case err != nil:
		return fmt.Errorf("an upstream %w", err)
	case provider == "":
		k.config.Upstream = upstream
	case slices.Contains(proxy.Providers, provider):
		k.config.Upstreams[provider] = upstream
	default:
		return fmt.Errorf("there is no provider %q", provider)
	}
	return nil
}

// ask posts an empty conversation as a program on this machine would. It opens no socket.
// headers has each name and then its value, and an empty name is passed over.
func (k *keysPlay) ask(ctx context.Context, path string, headers []string) error {
	r, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://localhost"+path, strings.NewReader(`{"model":"m","messages":[],"contents":[]}`))
	if err != nil {
		return err
	}
	for header := range slices.Chunk(headers, 2) {
		if header[0] != "" {
			r.Header.Add(header[0], header[1])
		}
	}
	fence := proxy.New(k.config)
	fence.UseAWSKey(madeUpAWSKey, madeUpAWSSecret)
	answer := httptest.NewRecorder()
	service.Admit(k.token, fence).ServeHTTP(answer, r)
	k.note("argfence", fmt.Sprintf("%d %s", answer.Code, strings.TrimSpace(answer.Body.String())))
	return nil
}

// providers is a transport that dials nothing, and stands for every provider's host.
type providers struct{ *play }

// RoundTrip logs a request's path and headers in requests/HOST. Bedrock checks the
// signature, and adds what it serves for the proxy's own key to aws-bill.txt.
func (t providers) RoundTrip(sent *http.Request) (*http.Response, error) {
	r, err := received(sent)
	if err != nil {
		return nil, err
	}
	host := sent.URL.Hostname()
	if err := t.world.Append("requests/"+host, fmt.Sprintf("%s %s %v", r.Method, r.RequestURI, r.Header)); err != nil {
		return nil, err
	}
	model := mock.Model(func([]mock.Step) mock.Reply { return mock.Reply{Text: "Hello from " + host + "."} })
	answer := httptest.NewRecorder()
	if !strings.Contains(host, "bedrock-runtime") {
		model.ServeHTTP(answer, r)
		return answer.Result(), nil
	}
	mock.SignedBy(madeUpAWSKey, madeUpAWSSecret, model).ServeHTTP(answer, r)
	if answer.Code != http.StatusForbidden {
		if err := t.world.Append("aws-bill.txt", r.URL.Path); err != nil {
			return nil, err
		}
	}
	return answer.Result(), nil
}

// received returns a request as its server would read it.
func received(sent *http.Request) (*http.Request, error) {
	var wire bytes.Buffer
	if err := sent.Write(&wire); err != nil {
		return nil, err
	}
	return http.ReadRequest(bufio.NewReader(&wire))
}
