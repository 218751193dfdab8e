//go:build linux

package limits_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"testing"
)

const budget = 8 * mib

var (
	withBudget = []string{"--max-memory", fmt.Sprint(budget)}
	sunny      = says(`"content":"Sunny."`)
)

func TestMemory(t *testing.T) {
	answered := []string{"^status 200", "Sunny"}
	tooLarge := []string{"^status 413", "argfence_request_too_large", "--max-memory"}
	check(t, []limit{{
		name: "bytes of one request", most: budget - 66*kib,
		try:   func(r *rig, n int) string { return r.serve(sunny, withBudget...).chat(user(filler(n))) },
		sizes: []int{budget - 66*kib, budget - 64*kib}, slowSizes: []int{127 * mib}, slowCaps: usualCaps,
		within: answered, past: tooLarge,
	}, {
		name: "bytes of a compressed request", most: budget, try: chatCompressed,
		sizes: []int{mib, 127 * mib}, within: answered, past: tooLarge,
	}, {
		name: "messages of one request", most: 36_000,
		try:   func(r *rig, n int) string { return r.serve(sunny, withBudget...).chat(repeat(n, user("a"), ",")) },
		sizes: []int{36_000, 36_500, 270_000}, within: answered, past: tooLarge,
	}, {
		name: "fields of a JSON result", most: 1000, try: readFields("json", `{"email":"p#@acme.example"}`, ",", "[%s]"),
		sizes: []int{1000, 200_000}, within: []string{"^status 200", "tool_calls"}, past: append([]string{"!tool_calls"}, tooLarge...),
	}, {
		name: "fields of a YAML result", most: 1000, try: readFields("yaml", "- email: p#@acme.example", "\n", "%s"),
		sizes: []int{1000, 200_000}, within: []string{"^status 200", "tool_calls"}, past: append([]string{"!tool_calls"}, tooLarge...),
	}, {
		name: "open requests of 1 MiB", most: 7, try: crowd,
		sizes: []int{7, 8}, slowSizes: []int{700}, slowCaps: usualCaps,
		within: []string{"^7 reached the model", "!status 503"},
		past:   []string{"^7 reached the model", "status 503", "argfence_overloaded", "--max-memory"},
	}, {
		name: "bytes of an upload that is kept", most: 8 * mib, try: upload,
		sizes: []int{8 * mib, 8*mib + 1}, slowSizes: []int{800 * mib}, slowCaps: usualCaps,
		within: tooLarge, past: []string{"^status 200\n0 bytes are missing"},
	}})
}

func chatCompressed(r *rig, n int) string {
	pack := func(text string) []byte {
		var packed bytes.Buffer
		w := gzip.NewWriter(&packed)
		_, _ = io.WriteString(w, text) // A buffer cannot fail.
		r.must(w.Close())
		return packed.Bytes()
	}
	// Packed pieces may follow each other, which spares the test from packing all of the text.
	body := bytes.Join([][]byte{pack(`{"messages":[{"role":"user","content":"`), bytes.Repeat(pack(filler(mib)), n/mib), pack(`"}]}`)}, nil)
	s := r.serve(sunny, withBudget...)
	request := s.request(http.MethodPost, "/v1/chat/completions", bytes.NewReader(body))
	request.Header.Set("Content-Encoding", "gzip")
	return s.send(request)
}

// readFields has the model mail an address in a result that fits the budget as text, but maybe not once it is parsed.
func readFields(format, record, separator, whole string) func(*rig, int) string {
	return func(r *rig, n int) string {
		r.write("policy.yaml", "version: 1\ntools:\n  read_file: {effect: read, result: {format: "+format+", trusted: [email]}}\n")
		s := r.serve(says(sendsEmail(`{"to":"p7@acme.example"}`)), append([]string{"--policy", "policy.yaml"}, withBudget...)...)
		return s.chat(afterReading("Send a contact a mail.", fmt.Sprintf(whole, repeat(n, record, separator))))
	}
}

// crowd sends requests one after the other to a model that answers none of them until the end.
func crowd(r *rig, n int) string {
	arrived, answer := make(chan struct{}), make(chan struct{})
	s := r.serve(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		_, _ = io.Copy(io.Discard, request.Body)
		arrived <- struct{}{}
		<-answer
		sunny(w, request)
	}), withBudget...)
	message := user(filler(mib))
	replies := make(chan string)
	var open int
	var refusals strings.Builder
	for range n {
		go func() { replies <- s.chat(message) }()
		select {
		case <-arrived:
			open++
		case refusal := <-replies:
			refusals.WriteString(refusal)
		}
	}
	close(answer)
	for range open {
		r.want(<-replies, "Sunny")
	}
	return fmt.Sprintf("%d reached the model\n%s", open, &refusals)
}

// upload uses a relayed route. Only a body that is kept counts against the memory limit.
func upload(r *rig, n int) string {
	s := r.serve(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		got, _ := io.Copy(io.Discard, request.Body)
		fmt.Fprintf(w, "%d bytes are missing", n-int(got))
	}), withBudget...)
	zeros, err := os.Open("/dev/zero")
	r.must(err)
	defer zeros.Close()
	request := s.request(http.MethodPost, "/v1/audio/transcriptions", io.LimitReader(zeros, int64(n)))
	request.ContentLength = int64(n)
	return s.send(request)
}
