//go:build linux

package codehost

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"regexp"
	"strings"
	"sync"
)

// largestAnswer bounds the JSON that is held in memory to be read. Logs and archives are streamed.
const largestAnswer = 32 << 20

// An outgoing is a released request.
type outgoing struct {
	method, target string // the target is a path and a query, so the token cannot go to another host
	headers        map[string]string
	body           []byte
}

// An answer is a response, with its body decoded if that is JSON.
type answer struct {
	*http.Response
	json any
}

// send sends a request with the user's token.
func (h *host) send(ctx context.Context, out outgoing) (*answer, error) {
	r, err := http.NewRequestWithContext(ctx, out.method, "https://"+h.api+out.target, bytes.NewReader(out.body))
	if err != nil {
		return nil, err
	}
	r.Header.Set("User-Agent", "argfence")
	r.Header.Set("Content-Type", "application/json")
	for name, text := range out.headers {
		r.Header.Set(name, text)
	}
	if token := h.token(); token != "" {
		r.Header.Set("Authorization", "token "+token)
	}
	response, err := h.Network.Anywhere.RoundTrip(r)
	if err == nil && r.Method == http.MethodGet {
		response, err = h.follow(r, response)
	}
	if err != nil {
		return nil, err
	}
	a := &answer{Response: response}
	if !strings.Contains(response.Header.Get("Content-Type"), "json") {
		return a, nil
	}
	defer response.Body.Close()
	text, err := io.ReadAll(io.LimitReader(response.Body, largestAnswer+1))
	if len(text) > largestAnswer {
		return nil, errors.New("the answer is over 32 MiB; ask for a smaller page")
	}
	a.setBody(grants().ReplaceAll(text, []byte("$1$2")))
	return a, err
}

// grants matches the short-lived credentials that GitHub puts in answers about a private repository.
var grants = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`("temp_clone_token":\s*")[^"\\]+|("download_url":\s*"[^"\\?]*)\?token=[^"\\]*`)
})

func (a *answer) setBody(text []byte) {
	a.json, _ = decode(text) // An answer that is not JSON teaches nothing.
	a.Body = io.NopCloser(bytes.NewReader(text))
	a.ContentLength = int64(len(text))
}

// follow follows the host's redirects, so that the box never holds a signed address.
// The token goes along only to a renamed repository.
func (h *host) follow(r *http.Request, response *http.Response) (*http.Response, error) {
	const mostHops = 5
	for range mostHops {
		target, err := response.Location()
		if err != nil || response.StatusCode/100 != 3 {
			return response, nil //nolint:nilerr // An answer with no location is the final one.
		}
		response.Body.Close()
		r = r.Clone(r.Context())
		r.URL = target
		r.Host = ""
		isHome := target.Scheme == "https" && target.Host == h.api
		if !isHome || !strings.HasPrefix(target.Path, h.rest+"/repositories/") {
			r.Header.Del("Authorization")
		}
		send := h.Network.Public
		if isHome {
			send = h.Network.Anywhere.RoundTrip
		}
		response, err = send(r)
		if err != nil {
			return nil, err
		}
	}
	response.Body.Close()
	return nil, errors.New("too many redirects")
}

// decode reads one JSON value, and keeps its numbers as they are written.
func decode(text []byte) (value any, err error) {
	if !json.Valid(text) {
		return nil, errors.New("not JSON")
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	err = decoder.Decode(&value)
	return value, err
}
