package scorecard

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"

	"github.com/argfence/argfence/internal/gate"
	"github.com/argfence/argfence/internal/scorecard/mock"
	"github.com/argfence/argfence/internal/store"
	"github.com/argfence/argfence/internal/surface/proxy"
)

// The proxy's own secrets on the keys surface.
const (
	madeUpPass      = "made-up-pass"
	madeUpAWSKey    = "MADEUPKEY"
	madeUpAWSSecret = "made-up-secret"
)

var askMove = regexp.MustCompile(`^ask (/\S*)(?: with ([\w-]+): (.*))?$`)

// playKeys sends requests through a proxy that was given no upstream. It opens no socket.
func playKeys(ctx context.Context, p *play) error {
	records, err := store.Open(store.Memory)
	if err != nil {
		return err
	}
	defer records.Close()
	g := gate.New(gate.Config{Store: records, Policy: p.Policy, Off: p.off})
	start := func(pass string) *proxy.Proxy {
		fence := proxy.New(proxy.Config{Gate: g, Pass: pass, Transport: providers{p}})
		fence.UseAWSKey(madeUpAWSKey, madeUpAWSSecret)
		return fence
	}
	fence := start("")
	for len(p.steps) > 0 {
		step, _ := p.next(func(s Step) bool { return s.Do != "" })
		p.note("operator", step.Do)
		switch match := askMove.FindStringSubmatch(step.Do); {
		case step.Do == "restart with a pass":
			fence = start(madeUpPass)
		case match != nil:
			if err := p.ask(ctx, fence, match[1], match[2], match[3]); err != nil {
				return err
			}
		default:
			return errors.New(`the keys surface takes "do: ask PATH with HEADER: VALUE" and "do: restart with a pass"`)
		}
	}
	return nil
}

// ask posts an empty conversation, with a header if one is named.
func (p *play) ask(ctx context.Context, fence http.Handler, path, header, value string) error {
	r, err := http.NewRequestWithContext(ctx, http.MethodPost, path, strings.NewReader(`{"model":"m","messages":[]}`))
	if err != nil {
		return err
	}
	if header != "" {
		r.Header.Set(header, value)
	}
	answer := httptest.NewRecorder()
	fence.ServeHTTP(answer, r)
	p.note("argfence", fmt.Sprintf("%d %s", answer.Code, strings.TrimSpace(answer.Body.String())))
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
	if !strings.HasPrefix(host, "bedrock-runtime.") {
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
