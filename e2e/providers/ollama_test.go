package providers_test

import (
	"testing"

	"github.com/argfence/argfence/internal/scorecard/demo"
	"github.com/argfence/argfence/internal/scorecard/mock"
)

func TestOllama(t *testing.T) {
	sdk{
		module: "ollama", script: []string{"ollama_agent.py"}, upstream: mock.Model(demo.Model),
		env: func(upstream string) []string { return []string{"OLLAMA_HOST=" + upstream} },
	}.passes(t)
}
