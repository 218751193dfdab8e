package gate

import (
	"fmt"
	"strings"

	"github.com/argfence/argfence"
	"github.com/argfence/argfence/internal/approval"
	"github.com/argfence/argfence/internal/inert"
)

// Notice tells the user what was stopped or redacted, and how to approve it. Add
// the remedy where the notice is all that the model will hear.
func (r Ruling) Notice(remedy bool) string {
	tool := inert.Name(r.Call.Tool)
	if r.Verdict == argfence.Redact {
		return fmt.Sprintf("%s Removed a secret from %s. %s", approval.Marker, tool, r.Reason())
	}
	notice := fmt.Sprintf("%s%s%s. %s", argfence.NoticePrefix, tool, summary(r.Args()), r.Reason())
	switch {
	case r.Denied:
		notice += " A person denied it."
	case remedy:
		notice += " " + r.Remedy()
	}
	if r.Code != "" {
		notice += " To run it anyway, reply: approve " + r.Code
	}
	return notice
}

// Feedback is what the model is told about a call that was not released.
func (r Ruling) Feedback() string {
	if r.Denied {
		return "A person denied this call; it did not run. Do not make it again. " + r.Reason()
	}
	return r.Decision.Feedback()
}

// summary shows what a person would approve: every destination and target, since
// one more could hide among many, and the first few pieces of content.
func summary(args []argfence.Arg) string {
	const mostOthers, mostContent = 50, 3
	var shown []string
	room := map[bool]int{false: mostOthers, true: mostContent}
	for _, a := range args {
		if content := a.Role == argfence.Content; room[content] > 0 {
			room[content]--
			shown = append(shown, inert.Name(a.Path)+" "+inert.Quote(a.Value))
		}
	}
	if more := len(args) - len(shown); more > 0 {
		shown = append(shown, fmt.Sprintf("and %d more values", more))
	}
	if shown == nil {
		return ""
	}
	return " (" + strings.Join(shown, ", ") + ")"
}
