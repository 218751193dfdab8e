package model

import (
	"bytes"
	"errors"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/wire"
)

// answerHeaders are the headers that pass to the box. A name that ends in a dash is a prefix.
var answerHeaders = []string{
	"Content-Type", "Retry-After", "Retry-After-Ms", "X-Should-Retry", "Request-Id", "X-Request-Id", "Etag", "X-Models-Etag",
	"Anthropic-Ratelimit-", "X-Ratelimit-", "X-Codex-", "Openai-Model", "X-Reasoning-Included",
}

// RoundTrip sends a request with the provider's credential, and returns an answer that does not hold it.
func (p *provider) RoundTrip(r *http.Request) (*http.Response, error) {
	if originOf(r.URL) != originOf(p.base) {
		return nil, errors.New("the request is for another origin than the credential")
	}
	secret, err := p.credential.header(r.Context(), nil)
	if err != nil {
		return unauthorized(r, err.Error()), nil //nolint:nilerr // the client shows this answer, and does not retry
	}
	resp, err := p.send(r, secret)
	if err == nil && resp.StatusCode == http.StatusUnauthorized {
		resp.Body.Close() // Providers quote part of the key in this answer.
		resp, secret, err = p.sendAgain(r, secret)
	}
	if err != nil {
		return nil, err
	}
	if encoding := resp.Header.Get("Content-Encoding"); encoding != "" && encoding != "identity" {
		resp.Body.Close()
		return nil, errors.New("its answer has an encoding that was not asked for")
	}
	secrets := p.secretsIn(secret)
	resp.Header = listed(resp.Header, answerHeaders)
	maps.DeleteFunc(resp.Header, func(_ string, values []string) bool {
		text := []byte(strings.Join(values, "\n"))
		return !bytes.Equal(text, hide(text, secrets))
	})
	resp.Trailer = nil
	resp.ContentLength = -1
	resp.Body = &scrubber{ReadCloser: resp.Body, secrets: secrets}
	return resp, nil
}

func (p *provider) send(r *http.Request, secret http.Header) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Del("Accept-Encoding") // The transport then decompresses, so that the answer can be searched.
	maps.Copy(r.Header, secret)
	return p.transport.RoundTrip(r)
}

// sendAgain repeats a request whose credential was rejected, if there is a newer one.
func (p *provider) sendAgain(r *http.Request, rejected http.Header) (*http.Response, http.Header, error) {
	const problem = "the provider did not accept the credential that argfence holds for it, or there is none"
	secret, err := p.credential.header(r.Context(), rejected)
	if err != nil {
		return unauthorized(r, err.Error()), nil, nil //nolint:nilerr // as in RoundTrip
	}
	if sameToken(secret, rejected) || r.GetBody == nil && r.ContentLength != 0 {
		return unauthorized(r, problem), nil, nil
	}
	r = r.Clone(r.Context())
	if r.GetBody != nil {
		r.Body, _ = r.GetBody() // The body is in memory.
	}
	resp, err := p.send(r, secret)
	if err == nil && resp.StatusCode == http.StatusUnauthorized {
		resp.Body.Close()
		resp = unauthorized(r, problem)
	}
	return resp, secret, err
}

func unauthorized(r *http.Request, problem string) *http.Response {
	body := errorBody(r, &wire.Error{Status: http.StatusUnauthorized, Code: "argfence_no_credential",
		Message: "argfence: " + problem + ". Log in or set the key outside the box, and start the box again."})
	header := http.Header{"Content-Type": {"application/json"}, "X-Should-Retry": {"false"}}
	return &http.Response{StatusCode: http.StatusUnauthorized, Header: header, ContentLength: -1, Body: io.NopCloser(strings.NewReader(body)), Request: r}
}

// shortestSecret spares the made-up keys of local servers, such as "ollama", which also occur in honest text.
const shortestSecret = 12

// secretsIn returns the values that must not reach the box, of a credential's headers and of the base URL.
func (p *provider) secretsIn(header http.Header) (secrets [][]byte) {
	var values []string
	for name := range header {
		values = append(values, strings.TrimPrefix(header.Get(name), "Bearer "))
	}
	for name, inQuery := range p.base.Query() {
		if name != "api-version" {
			values = append(values, inQuery...)
		}
	}
	// One secret may hold another, and hiding the shorter first would leave the rest of the longer showing.
	slices.SortFunc(values, func(a, b string) int { return len(b) - len(a) })
	for _, value := range values {
		if len(value) >= shortestSecret {
			secrets = append(secrets, []byte(value))
		}
	}
	return secrets
}

func hide(text []byte, secrets [][]byte) []byte {
	for _, secret := range secrets {
		if bytes.Contains(text, secret) {
			text = bytes.ReplaceAll(text, secret, []byte("[redacted]"))
		}
	}
	return text
}

// A scrubber removes secrets from a stream. It holds back only bytes that could begin one, so events are not delayed.
type scrubber struct {
	io.ReadCloser
	secrets [][]byte
	buffer  []byte
	ready   int // This much of the buffer may be read.
	err     error
}

func (s *scrubber) Read(p []byte) (int, error) {
	for s.ready == 0 && s.err == nil && len(p) > 0 {
		var n int
		n, s.err = s.ReadCloser.Read(p)
		s.buffer = hide(append(s.buffer, p[:n]...), s.secrets)
		s.ready = len(s.buffer)
		if !errors.Is(s.err, io.EOF) {
			s.ready -= s.undecided()
		}
	}
	n := copy(p, s.buffer[:s.ready])
	s.buffer = s.buffer[n:]
	s.ready -= n
	if s.ready > 0 {
		return n, nil
	}
	return n, s.err
}

// undecided returns the length of the longest end of the buffer with which a secret begins.
func (s *scrubber) undecided() (longest int) {
	for _, secret := range s.secrets {
		for n := min(len(secret)-1, len(s.buffer)); n > longest; n-- {
			if bytes.HasSuffix(s.buffer, secret[:n]) {
				longest = n
			}
		}
	}
	return longest
}
