package gateway

import (
	"encoding/json"

	"github.com/argfence/argfence/internal/core"
)

// A Box is a sandbox that holds the client. Anything in it can forge any request, so it is one
// caller with one conversation, and it is never asked a question.
type Box struct {
	// Workspace names the caller, so that an approval for "always" holds in that folder's later runs.
	Workspace string
	// Typed returns the messages that the user really typed, oldest first.
	Typed func() []string
}

func (b *Box) caller() string { return "mcp for a box in " + b.Workspace }

// hearUser adds to the locked conversation what the user has typed since the last request.
func (c *conversation) hearUser() {
	box := c.gateway.config.Box
	if box == nil {
		return
	}
	for _, message := range box.Typed()[c.heard:] {
		c.seen.Add(core.User(message))
		c.heard++
		c.asking.Renew()
	}
}

// promptTool is the tool that a box's request for a prompt is judged as.
const promptTool = "prompts/get"

// promptCall returns the call to judge for a prompt, if any. Elsewhere the user fills in a
// prompt's arguments. In a box the model can, and a server may fetch or send what they say.
func (g *Gateway) promptCall(from *upstream, arguments map[string]string) core.Call {
	if g.config.Box == nil || len(arguments) == 0 {
		return core.Call{}
	}
	return core.Call{Tool: from.qualify(promptTool), Arguments: marshal(arguments)}
}

// promptArguments returns the arguments that were released, or the client's own if none were judged.
func promptArguments(released string, own map[string]string) (arguments map[string]string, err error) {
	if released == "" {
		return own, nil
	}
	err = json.Unmarshal([]byte(released), &arguments)
	return arguments, err
}
