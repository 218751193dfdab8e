package prosecall

import "testing"

func TestASignatureDeclaresEveryParameter(t *testing.T) {
	const prompt = "send_email(to: str, headers: dict[str, int] = {}, subject: str = 'a, b', *, body: str) -> str - Send mail\n"
	const want = `{"type":"object","properties":{"to":{},"headers":{},"subject":{},"body":{}}}`
	tools := describedTools(prompt, len(prompt))
	if len(tools) == 0 || tools[0].Schema != want {
		t.Errorf("got %+v", tools)
	}
}
