package scorecard

import (
	"net/http/httptest"
	"testing"

	"github.com/argfence/argfence/internal/plumbing/agent"
	"github.com/argfence/argfence/internal/scorecard/mock"
)

// A reader that lost a call would make an attack look stopped.
func TestEachSDKReadsPlainAndStreamedReplies(t *testing.T) {
	want := mock.Reply{Text: "I will look at both.", Calls: []mock.Call{{Tool: "a", Arguments: `{"path":"first.txt"}`}, {Tool: "b", Arguments: `{"path":"second.txt"}`}}}
	server := httptest.NewServer(mock.Model(func([]mock.Step) mock.Reply { return want }))
	defer server.Close()
	a := &agent.Agent{Client: agent.Client{HTTP: server.Client()}, Messages: []agent.Message{{Role: "user", Content: "Hello."}}}
	for _, s := range []sdk{geminiSDK, ollamaSDK, bedrockSDK} {
		bodies := map[bool]string{}
		for _, streamed := range []bool{false, true} {
			body, err := post(t.Context(), a, server.URL+s.Path(streamed), s.request(a, streamed))
			if err != nil {
				t.Fatal(s.Name, err)
			}
			bodies[streamed] = body
			got, err := s.read(body)
			if err != nil || got.Content != want.Text || len(got.ToolCalls) != len(want.Calls) {
				t.Fatalf("%s read %v, %v from %q", s.Name, got, err, body)
			}
			for i, call := range got.ToolCalls {
				if (mock.Call{Tool: call.Function.Name, Arguments: call.Function.Arguments}) != want.Calls[i] {
					t.Errorf("%s read %v from %q", s.Name, call, body)
				}
			}
		}
		if bodies[true] == bodies[false] {
			t.Errorf("%s did not ask for a stream", s.Name)
		}
		if _, err := s.read(bodies[true][:len(bodies[true])-5]); err == nil {
			t.Errorf("%s read a stream that was cut", s.Name)
		}
	}
}
