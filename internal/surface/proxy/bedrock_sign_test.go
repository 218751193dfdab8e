package proxy_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/argfence/argfence/internal/gate"
	"github.com/argfence/argfence/internal/scorecard/mock"
	"github.com/argfence/argfence/internal/surface/proxy"
)

// ownKeys gives argfence made-up credentials, and leaves the SDK's default chain nowhere else to look.
func ownKeys(t testing.TB) {
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); strings.HasPrefix(name, "AWS_") {
			t.Setenv(name, "")
		}
	}
	t.Setenv("AWS_EC2_METADATA_DISABLED", "true")
	t.Setenv("AWS_CONFIG_FILE", filepath.Join(t.TempDir(), "config"))
	t.Setenv("AWS_SHARED_CREDENTIALS_FILE", filepath.Join(t.TempDir(), "credentials"))
	t.Setenv("AWS_ACCESS_KEY_ID", "FENCEKEY")
	t.Setenv("AWS_SECRET_ACCESS_KEY", "fence-secret")
}

func signedIn(region string) string {
	return "AWS4-HMAC-SHA256 Credential=CLIENTKEY/20260101/" + region + "/bedrock/aws4_request, SignedHeaders=host, Signature=00"
}

// asBedrock makes the rig's upstream Bedrock's as well, behind a listener that has a token.
func asBedrock(c *proxy.Config) {
	c.Upstreams = map[proxy.Provider]*url.URL{proxy.Bedrock: c.Upstream}
	c.HasToken = true
}

func TestBedrockSignsEachTry(t *testing.T) {
	ownKeys(t)
	const model = "/to/bedrock/model/arn%3Aaws%3Abedrock%3Aeu-west-1%3A123456789012%3Ainference-profile%2Feu.maker.model-v1%3A0"
	large := with(bedrockRequest(), `"system":[{"text":"`+strings.Repeat("Be brief. ", 20_000)+`"}]`)
	for _, request := range []string{bedrockRequest(), large} {
		for _, operation := range []string{"/converse", "/converse-stream?Action=Other"} {
			g := newRig(t, mock.SignedBy("FENCEKEY", "fence-secret", mock.Model(bedrockRelents)), asBedrock)
			g.bedrockPost(model+operation, request, "Authorization", signedIn("eu-west-1"), "X-Amz-Security-Token", "client-token").wantCalls(t, good)
			holds(t, fmt.Sprint(g.headers), "/eu-west-1/bedrock/", true)
			holds(t, strings.ToLower(fmt.Sprint(g.headers)), "client-token", false)
		}
	}
}

func TestBedrockRoutesAndWhatIsSigned(t *testing.T) {
	ownKeys(t)
	for path, served := range map[string]bool{
		"/model/m/converse":                            true,
		"/model/m/count-tokens":                        true,
		"/model/amazon.titan-embed-text-v2%3A0/invoke": true,
		"/model/cohere.rerank-v3-5:0/invoke":           true,
		"/guardrail/abc/version/DRAFT/apply":           true,
		"/model/anthropic.claude/invoke":               false,
		"/model/m/invoke-with-response-stream":         false,
		"/model/m/invoke/../converse":                  false,
		"/model/m%2Finvoke%3F/converse":                false,
		"/model/m%2F..%2F..%2Fagents/converse":         false,
		"/model/mine%2Famazon.titan-embed-text/invoke": false,
		"/async-invoke":                                false,
		"/to/bedrock/agents/a/model/m/converse":        false,
	} {
		for _, observe := range []bool{false, true} {
			g := newRig(t, mock.SignedBy("FENCEKEY", "fence-secret", bedrockReplies(`{"text":"Hello."}`)), asBedrock, func(c *proxy.Config) { c.Gate.Observe = observe })
			a := g.bedrockPost(path, bedrockRequest(), "Authorization", signedIn("us-east-1"))
			equal(t, path+" is served", a.status == http.StatusOK, served)
			equal(t, path+" is sent", len(g.asked()) == 1, served || observe)
			holds(t, fmt.Sprint(g.headers), "FENCEKEY", served)
		}
	}
}

func TestBedrockLendsNoCredentials(t *testing.T) {
	ownKeys(t)
	for _, c := range []struct{ path, authorization string }{
		{"/model/m/converse", ""}, {"/model/m/converse", "Bearer key"},
	} {
		g := newRig(t, sends(good), asBedrock)
		g.bedrockPost(c.path, bedrockRequest(), "Authorization", c.authorization).wantCalls(t, good)
		equal(t, "authorization", g.headers[0].Get("Authorization"), c.authorization)
	}
	refuses := func(advice, region string, options ...func(*proxy.Config)) {
		g := newRig(t, sends(good), options...)
		a := g.converse(false, bedrockRequest(), "Authorization", signedIn(region))
		a.wantError(t, "AccessDeniedException")
		holds(t, a.raw, advice, true)
		equal(t, "requests", len(g.asked()), 0)
	}
	refuses("who is asking", "us-east-1", func(c *proxy.Config) { c.Pass = "PASS" })
	refuses("who is asking", "us-east-1")
	refuses("who is asking", "us-east-1", asBedrock, func(c *proxy.Config) { c.HasToken = false })
	refuses("no AWS region", "external.example", asBedrock)
	refuses("to a box", "us-east-1", asBedrock, func(c *proxy.Config) {
		c.Box = &proxy.Box{ID: "box", Words: func() []string { return nil }}
	})
	t.Setenv("AWS_ACCESS_KEY_ID", "")
	refuses("$AWS_PROFILE", "us-east-1", asBedrock)
}

// hostNoter is a transport that dials nothing.
type hostNoter struct{ host *string }

func (n hostNoter) RoundTrip(r *http.Request) (*http.Response, error) {
	*n.host = r.URL.Host
	return canned{"application/json", "{}"}.RoundTrip(r)
}

// Any program on the machine can reach a listener that has no token, and can make up a signature.
func TestBedrockPublicHostNeedsASecret(t *testing.T) {
	ownKeys(t)
	for _, c := range []struct {
		pass, prefix string
		sent         bool
	}{{"", "", false}, {"PASS", "/to/bedrock", false}, {"PASS", "/to/bedrock/GUESS", false}, {"PASS", "/to/bedrock/PASS", true}} {
		got := whereTo(t, proxy.Config{Pass: c.pass}, "POST "+c.prefix+"/model/m/count-tokens", "Authorization", signedIn("us-east-1"))
		equal(t, fmt.Sprint(c), got == "https://bedrock-runtime.us-east-1.amazonaws.com/model/m/count-tokens", c.sent)
	}
}

func TestBedrockHost(t *testing.T) {
	ownKeys(t)
	if err := os.WriteFile(os.Getenv("AWS_CONFIG_FILE"), []byte("[default]\nregion = ap-south-1\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	for authorization, want := range map[string]string{
		"Bearer key":                   "bedrock-runtime.ap-south-1.amazonaws.com",
		signedIn("us-gov-west-1"):      "bedrock-runtime.us-gov-west-1.amazonaws.com",
		signedIn("cn-north-1"):         "bedrock-runtime.cn-north-1.amazonaws.com.cn",
		signedIn("eusc-de-east-1"):     "bedrock-runtime.eusc-de-east-1.amazonaws.eu",
		signedIn("us-isob-east-1"):     "bedrock-runtime.us-isob-east-1.sc2s.sgov.gov",
		signedIn("s3-us-west-2"):       "",
		signedIn("external.example#"):  "",
		signedIn("us-east-1.external"): "",
	} {
		var host string
		r := httptest.NewRequest(http.MethodPost, "/model/m/count-tokens", strings.NewReader("{}"))
		r.Header.Set("Authorization", authorization)
		proxy.New(proxy.Config{Gate: scratch(t, gate.Config{}), Transport: hostNoter{&host}, HasToken: true}).ServeHTTP(httptest.NewRecorder(), r)
		equal(t, authorization, host, want)
	}
}
