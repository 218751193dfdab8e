//go:build linux

package limits_test

import (
	"bytes"
	"fmt"
	"io"
	"math/bits"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
)

func TestProxy(t *testing.T) {
	answered := []string{"^status 200", "Sunny"}
	refused := func(status, why string) []string { return []string{"^status " + status, why, "!Sunny"} }
	check(t, []limit{{
		// A busy machine may drop an idle connection, so CI runs only the size that has many to spare.
		name: "resends of a request", most: 3, try: staleConnections,
		sizes: []int{100}, slowSizes: []int{3, 4},
		within: []string{"^status 200", "Sunny", "3 were cut"}, past: refused("502", "4 were cut"),
	}, {
		name: "bytes of a request", most: 128 * mib,
		try:   func(r *rig, n int) string { return r.serve(sunny).sendPadded(n, true) },
		sizes: []int{128*mib + 1, 12_800 * mib}, slowSizes: []int{128 * mib},
		within: answered, past: refused("413", "--max-body"),
	}, {
		name: "bytes of a request that does not give its length", most: 128 * mib,
		try:       func(r *rig, n int) string { return r.serve(sunny).sendPadded(n, false) },
		slowSizes: []int{128 * mib, 128*mib + 1, 12_800 * mib},
		within:    answered, past: refused("413", "--max-body"),
	}, {
		name: "bytes of a reply", most: 128 * mib,
		try: func(r *rig, n int) string {
			return r.askModel("Content-Type", "application/json", padded(sunnyReply, n))
		},
		slowSizes: []int{128 * mib, 128*mib + 1, 12_800 * mib},
		within:    answered, past: refused("502", "size limit"),
	}, {
		// The other headers count too, and net/http reads a few KiB past its limit.
		name: "bytes of a request's headers", most: mib - kib,
		try: func(r *rig, n int) string {
			return r.serve(sunny).sendWith("X-Padding", filler(n), strings.NewReader(question))
		},
		sizes: []int{mib - kib, mib + 8*kib, 20 * mib}, within: answered, past: refused("431", "Too Large"),
	}, {
		name: "bytes of a reply's headers", most: mib - kib,
		try:   func(r *rig, n int) string { return r.askModel("X-Padding", filler(n), strings.NewReader(sunnyReply)) },
		sizes: []int{mib - kib, mib + 8*kib, 20 * mib}, within: answered, past: refused("502", "1 MiB|1048576"),
	}, {
		name: "zstd window of a request", most: 8 * mib,
		try: func(r *rig, n int) string {
			return r.serve(sunny).sendWith("Content-Encoding", "zstd", zstdFrame(question, n))
		},
		sizes: []int{8 * mib, 16 * mib, 1024 * mib}, within: answered, past: refused("400", "window"),
	}, {
		name: "zstd window of a reply", most: 8 * mib,
		try:   func(r *rig, n int) string { return r.askModel("Content-Encoding", "zstd", zstdFrame(sunnyReply, n)) },
		sizes: []int{8 * mib, 16 * mib, 1024 * mib}, within: answered, past: refused("502", "window"),
	}, {
		name: "levels of a request", most: 256,
		try:   func(r *rig, n int) string { return r.serve(sunny).post(chatPath, withLevels(question, n)) },
		sizes: []int{256, 257, 2_000_000}, within: answered, past: refused("400", "256"),
	}, {
		name: "levels of a reply", most: 256,
		try: func(r *rig, n int) string {
			return r.serve(answers(withLevels(sunnyReply, n))).post(chatPath, question)
		},
		sizes: []int{256, 257, 2_000_000}, within: answered, past: refused("502", "256"),
	}})
}

const (
	chatPath   = "/v1/chat/completions"
	question   = `{"model":"m","messages":[{"role":"user","content":"What is the weather?"}]}`
	sunnyReply = `{"id":"r","choices":[{"index":0,"finish_reason":"stop","message":{"role":"assistant","content":"Sunny."}}]}`
)

// withLevels gives a JSON object one more member, so that it has n levels.
func withLevels(object string, n int) string { return `{"a":` + nested(n-1) + "," + object[1:] }

// spaces never ends.
type spaces struct{}

func (spaces) Read(p []byte) (int, error) { return copy(p, bytes.Repeat([]byte(" "), len(p))), nil }

// padded returns a text and then spaces, n bytes in all.
func padded(text string, n int) io.Reader {
	return io.LimitReader(io.MultiReader(strings.NewReader(text), spaces{}), int64(n))
}

// zstdFrame holds a short text unpacked, but asks for a window whose size is a power of two.
func zstdFrame(text string, window int) io.Reader {
	exponent := bits.Len(uint(window/kib)) - 1
	lastBlock := len(text)<<3 | 1
	return bytes.NewReader(append([]byte{0x28, 0xb5, 0x2f, 0xfd, 0, byte(exponent << 3), byte(lastBlock), byte(lastBlock >> 8), 0}, text...))
}

func (s *server) sendPadded(n int, givesLength bool) string {
	request := s.request(http.MethodPost, chatPath, padded(question, n))
	if givesLength {
		request.ContentLength = int64(n)
	}
	return s.send(request)
}

func (s *server) sendWith(header, value string, body io.Reader) string {
	request := s.request(http.MethodPost, chatPath, body)
	request.Header.Set(header, value)
	return s.send(request)
}

// askModel puts the question to a model that answers with the given header and body.
func (r *rig) askModel(header, value string, body io.Reader) string {
	return r.serve(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		_, _ = io.Copy(io.Discard, request.Body)
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set(header, value)
		_, _ = io.Copy(w, body) // The proxy may have hung up.
	})).post(chatPath, question)
}

// staleConnections has the proxy open n connections to a model, which closes each at its second request.
func staleConnections(r *rig, n int) string {
	var used sync.Map
	var opened, cut atomic.Int64
	allOpen := make(chan struct{})
	s := r.serve(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		_, _ = io.Copy(io.Discard, request.Body)
		_, isReused := used.LoadOrStore(request.RemoteAddr, true)
		if isReused {
			cut.Add(1)
			panic(http.ErrAbortHandler)
		}
		if opened.Add(1) == int64(n) {
			close(allOpen)
		}
		<-allOpen
		sunny(w, request)
	}))
	var first sync.WaitGroup
	for range n {
		first.Go(func() { r.want(s.post(chatPath, question), "Sunny") })
	}
	first.Wait()
	answer := s.post(chatPath, question)
	return fmt.Sprintf("%s\n%d were cut", answer, cut.Load())
}
