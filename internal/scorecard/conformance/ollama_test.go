package conformance_test

import (
	"strings"
	"testing"

	"github.com/argfence/argfence/internal/scorecard/conformance"
)

func TestOllamaAgrees(t *testing.T) {
	spoil := func(reply, arguments string) string {
		return strings.Replace(reply, `"arguments":{}`, `"arguments":`+arguments, 1)
	}
	everyCaseAgrees(t, reading{Dialect: conformance.Ollama, received: received, spoil: spoil})
}
