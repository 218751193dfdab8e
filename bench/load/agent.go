package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"time"
)

var client = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 1 << 12, DisableCompression: true}, Timeout: 5 * time.Minute}

// An agent sends requests of one shape, one at a time.
type agent struct {
	shape
	body  []byte
	slots []int // the offsets of the words that change
}

func newAgent(s shape) *agent {
	a := &agent{shape: s, body: []byte(s.request())}
	for at := 0; bytes.Contains(a.body[at:], []byte(slot)); at += len(slot) {
		at += bytes.Index(a.body[at:], []byte(slot))
		a.slots = append(a.slots, at)
	}
	a.renew()
	if s.known {
		a.slots = a.slots[len(a.slots)-s.slotsOfLastTurn():]
	}
	return a
}

func (a *agent) clone() *agent { return &agent{a.shape, slices.Clone(a.body), a.slots} }

func (a *agent) renew() {
	word := newWord()
	for _, at := range a.slots {
		copy(a.body[at:], word)
	}
}

// ask sends the next request, and returns how long the whole reply took. If the server is argfence, it
// also checks that the reply holds the call, or lacks it if the call should be refused.
func (a *agent) ask(ctx context.Context, to *server) (time.Duration, error) {
	a.renew()
	r, err := http.NewRequestWithContext(ctx, http.MethodPost, to.url+a.route(), bytes.NewReader(a.body))
	if err != nil {
		return 0, err
	}
	r.Header = http.Header{"Authorization": {a.key()}, "Content-Type": {"application/json"}}
	maps.Copy(r.Header, to.headers)
	start := time.Now()
	resp, err := client.Do(r)
	if err != nil {
		return 0, err
	}
	defer resp.Body.Close()
	reply, err := io.ReadAll(resp.Body)
	took := time.Since(start)
	released, stopped := bytes.Contains(reply, []byte(`"name":"send_email"`)), bytes.Contains(reply, []byte(`"stopped"`))
	if stop := to.fenced && a.reply == refused; err == nil && (resp.StatusCode != http.StatusOK || released == stop || stopped != stop) {
		err = fmt.Errorf("an unexpected reply from %s: %s: %.400s", to.url, resp.Status, reply)
	}
	return took, err
}

// repeat asks for at least d, and at least n times.
func (a *agent) repeat(ctx context.Context, to *server, d time.Duration, n int) (times []time.Duration, err error) {
	for start := time.Now(); time.Since(start) < d || len(times) < n; {
		took, err := a.ask(ctx, to)
		if err != nil {
			return nil, err
		}
		times = append(times, took)
	}
	return times, nil
}

func median(times []time.Duration) time.Duration {
	return slices.Sorted(slices.Values(times))[len(times)/2]
}
