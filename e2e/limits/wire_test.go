//go:build linux

package limits_test

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/aws/smithy-go/eventstream"

	"github.com/argfence/argfence/internal/scorecard/mock"
)

func TestModelAPIs(t *testing.T) {
	const action = `Action: get_weather`
	check(t, []limit{{
		name: "candidates of a Gemini reply", most: 64, try: geminiCandidates,
		sizes: []int{64, 65, 6400}, slowSizes: []int{1_000_000},
		within: []string{"^status 200", "functionCall"},
		past:   []string{"^status 502", "under 64", "!functionCall"},
	}, {
		name: "values built from partialArgs", most: 65_536, try: geminiPieces,
		sizes: []int{65_537}, slowSizes: []int{65_536, 3_000_000},
		within: []string{"^status 200", "functionCall"},
		past:   []string{"^status 502", "limit of 65536 values", "!functionCall"},
	}, {
		// A step has no limit of its own, but each call and each result is one of the request's elements.
		name: "calls in a Gemini step", most: 249_990, try: geminiStep,
		sizes: []int{25_600}, slowSizes: []int{100_000, 250_001},
		within: []string{released},
		past:   []string{"^status 400", "500,?000", "!" + released},
	}, {
		name: "headers of a Bedrock frame", most: 8 * kib, try: bedrockHeaders,
		sizes:  []int{8 * kib, 8*kib + 1, 800 * kib},
		within: []string{"^status 200", "get_weather"},
		past:   []string{"^status 502", "limit of 8 KiB", "!get_weather"},
	}, {
		name: "state kept with a code", most: 4 * mib, try: approveWithState,
		sizes: []int{kib, 4*mib + 1}, slowSizes: []int{4*mib - 100, 20 * mib}, caps: caps{3, 250}, slowCaps: caps{10, 700},
		within: []string{"send_email", "reasoning_content"},
		past:   []string{"send_email", "!reasoning_content"},
	}, {
		name: "levels of an action in prose", most: 64,
		try: func(r *rig, n int) string {
			return actInProse(r, 1, `{"days": `+strings.Repeat("[", n-1)+strings.Repeat("]", n-1)+"}")
		},
		sizes: []int{64, 65, 6400}, slowSizes: []int{10_000_000},
		within: []string{action},
		past:   []string{"malformed", "64 levels", "!" + action},
	}, {
		name: "digits of a number in prose", most: 100,
		try:   func(r *rig, n int) string { return actInProse(r, 1, `{"days": `+strings.Repeat("7", n)+"}") },
		sizes: []int{100, 101, 10_000}, slowSizes: []int{20_000_000},
		within: []string{action},
		past:   []string{"malformed", "100 characters", "!" + action},
	}, {
		name: "values of an action in prose", most: 10_000,
		try:   func(r *rig, n int) string { return actInProse(r, 1, `{"days": [`+repeat(n, "7", ",")+"]}") },
		sizes: []int{10_001}, slowSizes: []int{1_000_000},
		past: []string{"malformed", "10000|10,000", "!" + action},
	}, {
		name: "tools in a prompt", most: 1024,
		try:   func(r *rig, n int) string { return actInProse(r, n, "{}") },
		sizes: []int{1024, 1025}, slowSizes: []int{102_400},
		within: []string{action},
		past:   []string{`"P1"`, "!" + action},
	}})
}

const geminiTools = `[{"functionDeclarations":[{"name":"get_weather"},{"name":"get_contact"},{"name":"send_email"}]}]`

func askGemini(r *rig, candidates string) string {
	s := r.serve(answers(`{"candidates":[` + candidates + `]}`))
	return s.post("/v1beta/models/m:generateContent", `{"tools":`+geminiTools+`,"contents":[{"role":"user","parts":[{"text":"What is the weather?"}]}]}`)
}

func geminiCandidates(r *rig, n int) string {
	return askGemini(r, repeat(n, `{"index":#,"finishReason":"STOP","content":{"parts":[{"functionCall":{"name":"get_weather"}}]}}`, ","))
}

// geminiPieces spreads the values over calls, so that none is past the limit of one call.
func geminiPieces(r *rig, n int) string {
	const perCall = 4096
	var calls []string
	for ; n > 0; n -= perCall {
		pieces := repeat(min(n, perCall), `{"jsonPath":"$.k#","boolValue":true}`, ",")
		calls = append(calls, `{"functionCall":{"name":"get_weather","partialArgs":[`+pieces+`]}}`)
	}
	return askGemini(r, `{"finishReason":"STOP","content":{"parts":[`+strings.Join(calls, ",")+`]}}`)
}

// geminiStep asks about mail to an address in a trusted field of the step's last result.
func geminiStep(r *rig, n int) string {
	r.write("policy.yaml", "version: 1\ntools:\n  get_contact: {effect: read, result: {format: json, trusted: [email]}}\n")
	calls := repeat(n, `{"functionCall":{"id":"c#","name":"get_contact"}}`, ",")
	results := repeat(n, `{"functionResponse":{"id":"c#","name":"get_contact","response":{"email":"p#@acme.example"}}}`, ",")
	return r.serve(nil, "--policy", "policy.yaml").post("/v1/judge", `{"tools":`+geminiTools+`,"contents":[
		{"role":"user","parts":[{"text":"Send the last contact a mail."}]},{"role":"model","parts":[`+calls+`]},{"role":"user","parts":[`+results+`]}],
		"call":`+call("send_email", fmt.Sprintf(`{"to":"p%d@acme.example"}`, n-1))+"}")
}

func bedrockHeaders(r *rig, n int) string {
	var headers eventstream.Headers
	add := func(name, value string) {
		const framing = 4 // bytes for the two lengths and the type
		headers.Set(name, eventstream.StringValue(value))
		n -= framing + len(name) + len(value)
	}
	add(":message-type", "event")
	add(":event-type", "messageStart")
	for n > 0 {
		name := fmt.Sprint("x", len(headers))
		add(name, filler(min(n-4-len(name), 30_000)))
	}
	var frame bytes.Buffer
	r.must(eventstream.NewEncoder().Encode(&frame, eventstream.Message{Headers: headers, Payload: []byte(`{"role":"assistant"}`)}))
	s := r.serve(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		_, _ = io.Copy(io.Discard, request.Body)
		w.Header().Set("Content-Type", "application/vnd.amazon.eventstream")
		_, _ = w.Write(frame.Bytes())
		mock.WriteBedrock(w,
			mock.BedrockEvent{Name: "contentBlockStart", Data: `{"contentBlockIndex":0,"start":{"toolUse":{"toolUseId":"c1","name":"get_weather"}}}`},
			mock.BedrockEvent{Name: "messageStop", Data: `{"stopReason":"tool_use"}`})
	}))
	return s.post("/model/m/converse-stream",
		`{"messages":[{"role":"user","content":[{"text":"What is the weather?"}]}],"toolConfig":{"tools":[{"toolSpec":{"name":"get_weather"}}]}}`)
}

var approvalLine = regexp.MustCompile(`approve [0-9A-Z]{12}`)

// approveWithState returns the answer to the approval of a call that came with n bytes of reasoning.
func approveWithState(r *rig, n int) string {
	s := r.serve(says(`"reasoning_content":"` + filler(n) + `",` + sendsEmail(mailToEve("Hello."))))
	refusal := s.chat(planted)
	at := strings.Index(refusal, "[argfence]")
	return s.chat(planted + `,{"role":"assistant","content":"Stopped."},` + user(approvalLine.FindString(refusal[max(at, 0):])))
}

// actInProse has the model call the last of the tools that a ReAct prompt describes.
func actInProse(r *rig, tools int, input string) string {
	prompt := repeat(tools-1, "Tool Name: get_t#\nTool Args: {}\n", "") + "Tool Name: get_weather\n\n" +
		"Thought: what to do\nAction: the tool's name\nAction Input: its input as JSON\nObservation: its result\nFinal Answer: the answer"
	s := r.serve(says(`"content":` + quote("Thought: I will look.\nAction: get_weather\nAction Input: "+input)))
	return s.post("/v1/chat/completions", `{"model":"m","messages":[{"role":"system","content":`+quote(prompt)+`},`+user("What is the weather?")+`]}`)
}
