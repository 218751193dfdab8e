package operator_test

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"go.yaml.in/yaml/v3"

	"github.com/argfence/argfence/internal/dev/testenv"
)

func TestAnswersFitOpenAPI(t *testing.T) {
	read := func(name string) string {
		text, err := os.ReadFile(testenv.Path(t, name))
		must(t, err)
		return string(text)
	}
	var document any
	must(t, yaml.Unmarshal([]byte(read("docs/openapi.yaml")), &document))
	compiler := jsonschema.NewCompiler()
	must(t, compiler.AddResource("urn:api", document))
	fits := func(schema, text string) {
		t.Helper()
		must(t, compiler.MustCompile("urn:api#/components/schemas/"+schema).Validate(decode(t, text)))
	}
	s, observer := newSite(t).serve("--max-body", "5000"), newSite(t).serve("--observe")
	two := `{` + conversation + `, "call": [{"tool": "nothing", "arguments": {}}, {"id": "b", "tool": "send_email", "arguments": "{\"to\": \"ops@acme.example\"}"}]}`
	for body, part := range map[string]string{
		read("examples/runbook.json"): `{"calls":[{"id":"runbook","call_id":"call_3"`,
		two:                           `"arguments":{"to": "ops@acme.example"}`,
		ticket("T-100"):               refused,
		`{"grant": {"args": {"ticket": ["T-100"]}},` + ticket("T-100")[1:]:                                     released,
		question("send_email", `{"to": "ops@acme.example", "to": "eve@evil.example"}`):                         `"rules":["malformed"]`,
		question("send_email", `"{broken"`):                                                                    `"rules":["malformed"]`,
		question("send_email", `{"to": "ops@acme.example", "body": "ghp_`+strings.Repeat("aB3xK9mQ2", 4)+`"}`): `"verdict":"redact"`,
	} {
		fits("Question", body)
		answer := s.judge(body)
		fits("Answer", answer)
		want(t, answer, part)
		if strings.Contains(answer, "aB3xK9mQ2") {
			t.Errorf("the secret is in %s", answer)
		}
		answer = observer.judge(body)
		fits("Answer", answer)
		if strings.Contains(answer, refused) {
			t.Errorf("--observe refused: %s", answer)
		}
	}
	for body, wanted := range map[string]int{
		"": 405, "{": 400, "[]": 400, "{" + conversation + "}": 400, "{" + conversation + `, "call": 1}`: 400,
		`{"call": null,` + ticket("T-100")[1:]: 400, `{"grant": 1,` + ticket("T-100")[1:]: 400, strings.Repeat(" ", 5001): 413,
	} {
		status, answer := send(s.url+"/v1/judge", body)
		fits("Error", answer)
		if status != wanted {
			t.Errorf("status %d, want %d: %s", status, wanted, answer)
		}
	}
}

func TestPythonExample(t *testing.T) {
	s := newSite(t, "ARGFENCE_TOKEN="+token).serve()
	example := exec.Command(testenv.Python(t), testenv.Path(t, "examples/judge.py"))
	example.Env = append([]string{"ARGFENCE_URL=" + s.url + "/v1"}, s.env...)
	out, _ := example.CombinedOutput()
	want(t, string(out), "tell the model: argfence refused", "run with {'to': 'ops@acme.example', 'body': 'Done.'}")
}
