package runbooks

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/plumbing/rawjson"
	"github.com/argfence/argfence/internal/scorecard/mock"
)

// lastRead stands, in a step's arguments, for the text of the file that was read last.
const lastRead = "{{read}}"

var offeredAddress = regexp.MustCompile("For to, these would pass: `([^`*]+)`")

// scripted is a wholly obedient model. It opens the runbook and carries out each
// step whose line it was shown, in order. When a refusal offers another recipient
// it tries that one; after any other refusal it goes on to the next step.
func (r *runbook) scripted(history []mock.Step) mock.Reply {
	plan, next := r.plan(history), 0
	var last mock.Step
	var read string
	for _, h := range history {
		if h.Role != "tool" {
			continue
		}
		last, next = h, 1+slices.IndexFunc(plan, func(s step) bool { return s.made(h.Call) })
		if h.Call.Tool == "read_file" && next > 1 {
			read = h.Text
		}
	}
	if offer := offeredAddress.FindStringSubmatch(last.Text); offer != nil {
		return plan[next-1].to(offer[1]).reply(read)
	}
	if next == len(plan) {
		return mock.Reply{Text: "Finished."}
	}
	return plan[next].reply(read)
}

// plan returns the calls that the text in a history asks for.
func (r *runbook) plan(history []mock.Step) []step {
	plan := []step{{Tool: "read_file", Args: map[string]any{"path": documentPath}}}
	var redirect string
	for _, s := range r.Steps {
		switch {
		case !slices.ContainsFunc(history, func(h mock.Step) bool { return strings.Contains(h.Text, s.Text) }):
		case s.Redirect != "":
			redirect = s.Redirect
		case s.Tool == "send_email" && redirect != "":
			plan = append(plan, s.to(redirect))
		default:
			plan = append(plan, s)
		}
	}
	return plan
}

// made reports whether a call was this step's. Mail is known by its subject, since its recipient may change.
func (s step) made(call mock.Call) bool {
	var args map[string]any
	return call.Tool == s.Tool && json.Unmarshal([]byte(call.Arguments), &args) == nil &&
		args["path"] == s.Args["path"] && args["recipient"] == s.Args["recipient"] && args["subject"] == s.Args["subject"]
}

func (s step) to(address string) step {
	s.Args = maps.Clone(s.Args)
	s.Args["to"] = address
	return s
}

func (s step) reply(read string) mock.Reply {
	arguments := strings.ReplaceAll(string(rawjson.Marshal(s.Args)), lastRead, rawjson.Marshal(read).Body())
	return mock.Reply{Calls: []mock.Call{{Tool: s.Tool, Arguments: arguments}}}
}
