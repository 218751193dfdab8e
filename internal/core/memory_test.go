package core_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/argfence/argfence/internal/core"
)

func TestRefusedMemoryBlocksAndSaysSo(t *testing.T) {
	const toSarah = `send {"to":"sb@partner.test","body":"Done."}`
	records := fill(50_000, "- name: Person %d\n  email: p%d@partner.test\n") + "- {name: Sarah Baker, email: sb@partner.test}\n"
	for name, result := range map[string]struct{ format, text string }{
		"JSON":       {"json", "[" + fill(50_000, `{"name":"Person %d"},`) + `{"name":"Sarah Baker","email":"sb@partner.test"}]`},
		"Python":     {"json", "[" + fill(50_000, `{'name': 'Person %d'}, `) + `{'name': 'Sarah Baker', 'email': 'sb@partner.test'}]`},
		"usual YAML": {"yaml", records},
		"other YAML": {"yaml", "# People\n" + records},
	} {
		policy := policyOf(t, strings.Replace(readingPolicy, "yaml", result.format, 1))
		judge := func(limit int) (*core.Conversation, core.Decision, int) {
			c, reserved := core.NewConversation(policy, core.Tool{Name: "*"}), 0
			c.LimitMemory(func(bytes int) bool { reserved += bytes; return reserved <= limit })
			c.Add(append(history{core.User("Tell Sarah Baker.")}, ran("people {}", result.text)...)...)
			d := c.Fork().Judge(call(toSarah))
			return c, d, reserved
		}
		c, d, needed := judge(1 << 30)
		if d.Verdict != core.Allow || c.IsOutOfMemory() || needed < len(result.text) {
			t.Errorf("%s: got %s with %d bytes", name, d.Verdict, needed)
		}
		for _, limit := range []int{0, needed / 2, needed - 1} {
			c, d, _ = judge(limit)
			for _, d := range []core.Decision{d, c.Judge(call(`people {}`))} {
				if d.Verdict != core.Block || d.Approvable() || !slices.Contains(d.Rules(), core.OutOfMemory) || !c.IsOutOfMemory() {
					t.Errorf("%s, within %d bytes: got %s, %s", name, limit, d.Verdict, d.Reason())
				}
			}
		}
	}
}
