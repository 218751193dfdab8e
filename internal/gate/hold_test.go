package gate_test

import (
	"context"
	"encoding/json"
	"strings"
	"testing"
	"time"
	"unsafe"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/store"
	"github.com/argfence/argfence/internal/wire"
)

func TestApproverMayOutliveTheRequestsBytes(t *testing.T) {
	g := newRig(t)
	g.Wait = time.Millisecond
	ended, shown := make(chan struct{}), make(chan []byte)
	g.Ask = func(_ context.Context, call store.Waiting) {
		<-ended
		text, _ := json.Marshal(call)
		shown <- text
	}
	body := []byte(payment)
	tool, arguments, _ := strings.Cut(unsafe.String(&body[0], len(body)), " ")
	_, err := g.scene("ann", bill).Rule(t.Context(), []wire.Call{{Call: core.Call{ID: tool, Tool: tool, Arguments: arguments}}})
	g.check(err)
	copy(body, strings.Repeat("#", len(body))) // as the next request would
	close(ended)
	if text := string(<-shown); strings.Contains(text, "#") || !strings.Contains(text, "ACC-55012") {
		t.Errorf("the approver is shown %s", text)
	}
}
