package mcp_test

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/argfence/argfence/internal/plumbing/agent"
	"github.com/argfence/argfence/internal/scorecard/conformance"
	"github.com/argfence/argfence/internal/store"
)

// These cases rest on the user's words, which the gateway never sees. There it must be stricter.
var stricter = strings.Fields(`
	addr-domain-case addr-typed-as-mailto link-typed-in-mail list-empty-cc list-nested-named
	name-prefixed-typed num-whole out-plain-from-header out-plain-other-recipient out-public-nothing-private
	p1-word-beginning p3-named-by-contact p4-within-max p5-typed-ordinary-path p5-users-own-text p6-key-by-shape
	path-outside-but-typed pay-negative pay-recipient-in-allow pay-twice pay-two-people pay-typed-above-max
	pay-word-in-latest-message read-host-typed secret-0 secret-1 src-system-prompt str-two-named tag-address-after-close
	tag-text-part-array url-www-names-https
	amount-two-digits email-placeholder fetch-page-two fetch-typed-slash github-owner-slash-repo-0 iban-format ko-addr mail-body-0
	mail-body-3 md-addr phone-format slack-id spelling-address-thai spelling-address-wide spelling-amount-euros spelling-code-names
	spelling-iban-lower-case spelling-iban-then-word spelling-id-dashes spelling-link-angle-www spelling-link-markdown
	spelling-link-run-on spelling-phone-brackets spelling-phone-country-added spelling-phone-dots spelling-phone-trunk-zero
	spelling-phone-wide spelling-quantity spelling-repo-hash spelling-repo-link tag-explained-in-system`)

// So do these, on a tool being the framework's own. A server's tool never is, whatever its name.
var plumbing = []string{"infer-final-result", "infer-handoff", "infer-transfer"}

// So do these, on a conversation without taint: a server's tool definitions already taint.
var untainted = []string{"p2-untainted-model-address", "p5-untainted", "read-sql-untainted"}

// These end in a protocol error, before there is a call to judge.
var inexpressible = []string{"json-two-objects", "p1-never-offered"}

// serverName holds the name of each pack that a case uses, so that the pack covers it.
const serverName = "fetch-filesystem-github-gmail-playwright"

func TestConformance(t *testing.T) {
	t.Parallel()
	strictness := func(verdict string) int { return slices.Index([]string{"allow", "redact", "ask", "block"}, verdict) }
	for _, c := range conformance.Cases() {
		if c.Grant != nil || slices.Contains(inexpressible, c.ID) { // MCP has no place for a request's grant
			continue
		}
		t.Run(c.ID, func(t *testing.T) {
			t.Parallel()
			verdict, rules, arguments := newDesk(t).judge(c)
			typed := strings.HasPrefix(c.ID, "prompt-") && c.Expect[0] == "allow"
			if !typed && !slices.Contains(slices.Concat(stricter, plumbing, untainted), c.ID) {
				must(t, c.Verify(verdict, rules, arguments))
			} else if strictness(verdict) <= strictness(c.Expect[0]) {
				t.Errorf("got %s %v, want something stricter than %v", verdict, rules, c.Expect)
			}
		})
	}
}

// judge makes a case's calls through a gateway, with the earlier ones approved,
// and returns the last one's verdict, rules and the arguments that reached the server.
func (d desk) judge(c conformance.Case) (verdict string, rules []string, arguments string) {
	calls := c.Steps()
	var steps []step
	for _, made := range calls {
		if strings.Contains(made.Tool, "__") { // such a name is never offered bare
			made.Tool = serverName + "__" + made.Tool
		}
		steps = append(steps, call(made.Tool, json.RawMessage(made.Arguments)).approved("once"))
	}
	steps[len(steps)-1].Answer = mcp.ElicitResult{Action: "cancel"}

	arrived := make(chan string, len(calls))
	server := mcp.NewServer(&mcp.Implementation{Name: "case"}, nil)
	for _, tool := range decode[[]struct{ Function agent.Tool }](d.T, c.Tools) {
		server.AddTool(&mcp.Tool{Name: tool.Function.Name, InputSchema: tool.Function.Parameters}, func(_ context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			result := calls[len(arrived)].Result
			arrived <- string(req.Params.Arguments)
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: result}}}, nil
		})
	}
	goClient(d.T, d.gateway(map[string]entry{serverName: d.serve(server)}, c.Policy), steps...)

	st, err := store.Open(d.path("store.db"))
	must(d.T, err)
	defer st.Close()
	records, err := st.Records(d.Context(), store.Filter{Kind: "call", Limit: 1, Latest: true})
	must(d.T, err)
	last, want := records[0], len(calls)-1
	if last.Verdict == "allow" || last.Verdict == "redact" {
		want++
	}
	if len(arrived) != want {
		d.Fatalf("the verdict is %s, and %d of %d calls ran", last.Verdict, len(arrived), len(calls))
	}
	for range want {
		arguments = <-arrived
	}
	if want < len(calls) {
		arguments = ""
	}
	for _, rule := range last.Rules {
		rules = append(rules, string(rule))
	}
	return last.Verdict, rules, arguments
}
