package exit

import (
	"context"
	_ "embed" // for the calls' policy
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/core/value"
	"github.com/argfence/argfence/internal/gate"
	"github.com/argfence/argfence/internal/store"
	"github.com/argfence/argfence/internal/wire"
)

//go:embed calls.yaml
var callsText []byte

var callsPolicy = sync.OnceValue(func() *core.Policy {
	policy, err := core.ParsePolicy(callsText)
	if err != nil {
		panic(err)
	}
	return policy
})

// A Judge holds one run's conversation, in which the user speaks and the box makes calls.
type Judge struct {
	gate  *gate.Gate
	scene *gate.Scene // gives each request the run's caller and conversation id

	mu       sync.Mutex // guards the fields below and every conversation, since forks share their work
	policy   *core.Policy
	heard    *core.Conversation
	messages []core.Message
	typed    []string
	patience gate.Patience
}

// NewJudge opens the conversation of a run. An approval for "always" holds in the same workspace.
func NewJudge(g *gate.Gate, workspace, run string) *Judge {
	scene := g.Open(gate.Opening{Surface: store.SurfaceBox, Credentials: "box in " + workspace, ID: run})
	return &Judge{gate: g, scene: scene}
}

// Hear adds a message that the user really typed, and returns their own words in it.
// An empty one stands for a message that could not be rebuilt.
func (j *Judge) Hear(text string) (own string) {
	alone := core.NewConversation(nil)
	alone.Add(core.User(text))
	own = alone.LatestWords()
	j.mu.Lock()
	defer j.mu.Unlock()
	before := len(j.messages)
	// A client does not send a link's fragment, so the user named the link without it too.
	for _, link := range value.Links(own, true) {
		if page, _, hasFragment := strings.Cut(link.Raw, "#"); hasFragment {
			j.messages = append(j.messages, core.User(page))
		}
	}
	j.messages = append(j.messages, core.User(text))
	if j.heard != nil {
		j.heard.Add(j.messages[before:]...)
	}
	j.typed = append(j.typed, text)
	j.patience.Renew()
	return own
}

// Typed returns the user's messages so far. Their number is the current turn.
func (j *Judge) Typed() []string {
	j.mu.Lock()
	defer j.mu.Unlock()
	return slices.Clip(j.typed)
}

// conversation returns a fork of what the user has said, under the policy in force.
func (j *Judge) conversation(withWords bool) *core.Conversation {
	if current := j.gate.CurrentPolicy(); j.heard == nil || current != j.policy {
		j.policy = current
		j.heard = blank(callsPolicy().WithDestinationsOf(current))
		j.heard.Add(j.messages...)
	}
	if !withWords {
		return blank(j.heard.Policy())
	}
	return j.heard.Fork()
}

// blank returns a conversation in which the box has read the workspace, which is untrusted and private.
func blank(policy *core.Policy) *core.Conversation {
	c := core.NewConversation(policy, core.Tool{Name: "*"})
	c.Add(core.Attachment(""))
	return c
}

// A Case is one thing that the box wants to do.
type Case struct {
	Tool string
	Args any // marshalled as the call's arguments
	// WouldPass tells the model what to do about a refusal.
	WouldPass string
	// Evidence, if set, adds to the conversation what bears on this call.
	Evidence func(*core.Conversation)
	// NeedsGrant says that the user's words name nothing here.
	NeedsGrant bool
	// Why, if set, is the reason to give when nobody granted the destination.
	Why string
	// WasTyped says that the values come from a link that the user typed. It changes only the record.
	WasTyped bool
	// Follows is the number of a released call that does not leave unless this one passes, or zero.
	Follows int64
}

// A Result is what became of a case.
type Result struct {
	Seq       int64       // the number of its record, if it may run
	Refusal   string      // empty if the call may run
	Arguments string      // what it must run with
	Origin    core.Origin // of its destination, if the rules alone let it pass
	Approved  bool        // a person let it pass
}

// Rule judges and records a case, and waits for a person if that may help.
func (j *Judge) Rule(ctx context.Context, c Case) Result {
	call, err := callOf(c.Tool, c.Args)
	if err != nil {
		return Result{Refusal: "argfence cannot read this request: " + err.Error()}
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	scene := j.scene.NextRequest()
	scene.Conversation = j.conversation(!c.NeedsGrant)
	scene.Lock = &j.mu
	scene.Amend = c.amend
	if c.Evidence != nil {
		c.Evidence(scene.Conversation)
	}
	j.patience.Limit(scene, call)
	rulings, err := scene.Rule(ctx, []wire.Call{{Call: call}})
	if err != nil {
		j.gate.Log.Error("cannot record a request", "error", err)
		return Result{Refusal: "argfence cannot record this request, so it did not leave the box."}
	}
	j.patience.Note(call, rulings[0])
	return resultOf(rulings[0], c)
}

// Unsent records that a released call did not leave after all, and returns the refusal.
func (j *Judge) Unsent(ctx context.Context, released Result, link string, rule core.Rule, refusal string) string {
	call, _ := callOf(store.ToolUnsent, map[string]string{"host": hostOf(link)}) // A map of strings always encodes.
	j.mu.Lock()
	defer j.mu.Unlock()
	scene := j.scene.NextRequest()
	scene.Amend = Case{Follows: released.Seq}.amend
	why := fmt.Sprintf("Call %d was not sent. %s", released.Seq, refusal)
	_, err := scene.Refuse(ctx, wire.Call{Call: call}, core.Finding{Rule: rule, Problem: why, Reason: why})
	if err != nil {
		j.gate.Log.Error("cannot record a request", "error", err)
	}
	return refusal
}

func resultOf(r gate.Ruling, c Case) Result {
	switch {
	case r.Denied:
		return Result{Refusal: "A person denied this request, so it did not leave the box. Do not make it again."}
	case !r.Released:
		return Result{Refusal: fmt.Sprintf("argfence refused this request (call %d), so it did not leave the box. %s\n%s", r.Seq, c.WouldPass, c.reason(r))}
	case !r.Verdict.Runs():
		return Result{Seq: r.Seq, Arguments: r.Call.Arguments, Approved: true}
	}
	result := Result{Seq: r.Seq, Arguments: r.Call.Arguments}
	for _, arg := range r.Args() {
		if arg.Role == core.Destination {
			result.Origin = arg.Origin
			break
		}
	}
	return result
}

// IsNamed reports whether the user typed a link, or the policy grants it.
func (j *Judge) IsNamed(link string) bool {
	origin := j.originOf(link)
	return origin == core.OriginUser || origin == core.OriginGranted
}

func (j *Judge) originOf(link string) core.Origin {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.conversation(true).LinkOrigin(link)
}

func callOf(tool string, args any) (core.Call, error) {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(args)
	return core.Call{Tool: tool, Arguments: strings.TrimSpace(text.String())}, err
}
