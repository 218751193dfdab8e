package proxy

import (
	"net/http"
	"strings"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/plumbing/rawjson"
	"github.com/argfence/argfence/internal/wire"
)

// A stop is what a program is told about a call that was refused or redacted.
type stop struct {
	Tool    string       `json:"tool"`
	Verdict core.Verdict `json:"verdict"`
	Rules   []core.Rule  `json:"rules"`
	Reason  string       `json:"reason"`
	Record  int64        `json:"record"`
	Code    string       `json:"approval_code,omitempty"`
	Whole   string       `json:"whole,omitempty"` // An application must show this wherever it offers the code.
}

// conclude tells the client what was stopped and delivers the rest. If the last
// reply gave nothing usable and prose is ruled out, the answer is a typed error.
func (s *session) conclude(o wire.Outcome, usable bool) error {
	o.Notices = map[int]string{}
	var stops []stop
	for _, r := range s.stopped {
		entry := stop{Tool: r.Call.Tool, Verdict: r.Verdict, Rules: r.Rules(), Reason: r.Reason(), Record: r.Seq}
		if r.Code != "" {
			entry.Code = r.Code
			entry.Whole = r.Whole
		}
		stops = append(stops, entry)
		// Different tries can be stopped in the same words.
		if notice := r.Notice(r.untold); !strings.Contains(o.Notices[r.Call.Choice], notice) {
			o.Notices[r.Call.Choice] = paragraphs(o.Notices[r.Call.Choice], notice)
		}
	}
	if stops != nil {
		o.Report = rawjson.Marshal(map[string]any{"stopped": stops})
	}
	wouldLoop := !usable && s.script != nil && !s.script.CanAnswer()
	if wouldLoop || s.request.Structured || s.scene.Conversation.Policy().UntrustedPrompt() {
		if !usable {
			// A provider's conversation holds the refused calls now, and will want their results.
			if err := s.scene.Remember(s.legacy(o)); err != nil {
				return s.unrecorded(err)
			}
			return s.refusal(o)
		}
		o.Notices = nil
	} else if len(o.Calls) == 0 {
		o.Notices[0] = paragraphs(strings.Join(s.scene.Reminders(s.r.Context()), "\n\n"), o.Notices[0])
	}
	o.Changed = o.Changed || o.Notices[0] != ""
	return s.deliver(o)
}

// refusal returns the typed error. Applications often show an error's message,
// so under "prompt: untrusted" it explains nothing.
func (s *session) refusal(o wire.Outcome) *wire.Error {
	e := &wire.Error{Status: http.StatusForbidden, Code: "argfence_refused", Message: "argfence refused the model's tool call.", Report: o.Report}
	if s.scene.Conversation.Policy().UntrustedPrompt() {
		e.Report = "{}"
	} else if notice := o.Notices[0]; notice != "" {
		e.Message = notice
	}
	return e
}

func paragraphs(a, b string) string {
	if a == "" || b == "" {
		return a + b
	}
	return a + "\n\n" + b
}
