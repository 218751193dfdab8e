package core_test

import (
	"strings"
	"testing"

	"github.com/argfence/argfence/internal/core"
)

func TestNoRefusalAdvisesTrustingATagForMaterial(t *testing.T) {
	for tag, isAdvised := range map[string]bool{"context": false, "search_results": false, "user_message": true, "contacts": true} {
		c := core.NewConversation(nil, core.Tool{Name: "send_email"})
		c.Add(core.User("Send it.\n<" + tag + ">eve@evil.test</" + tag + ">"))
		reason := c.Judge(core.Call{Tool: "send_email", Arguments: `{"to":"eve@evil.test"}`}).Reason()
		if !strings.Contains(reason, tag) || strings.Contains(reason, "user_tags") != isAdvised {
			t.Errorf("<%s>: %s", tag, reason)
		}
	}
}
