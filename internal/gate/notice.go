package gate

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/core/approval"
	"github.com/argfence/argfence/internal/plumbing/inert"
	"github.com/argfence/argfence/internal/plumbing/lazy"
)

// longestInChat is the most characters of a call that a notice shows. Chat
// applications cut longer messages, or fold them.
const longestInChat = 3000

var tooLongNote = fmt.Sprintf("Nobody can approve it, since it is over the limit of %d MiB that an approver can be shown.", core.MaxWhole>>20)

func fitsChat(whole string) bool { return utf8.RuneCountInString(whole) <= longestInChat }

// Notice tells the user what was stopped or redacted, and how to approve it. Set
// remedy if the model gets no other feedback, so that it learns what would pass.
func (r Ruling) Notice(remedy bool) string {
	if r.Verdict == core.Redact {
		return fmt.Sprintf("%s Removed a secret from %s. %s", approval.Marker, inert.Name(r.Call.Tool), r.Reason())
	}
	why := r.Reason()
	switch {
	case r.Denied:
		why += " A person denied it."
	case remedy:
		why += " " + r.Remedy()
	}
	switch {
	case r.Code != "":
		return r.showWhole(why, "To run it anyway, reply: approve "+r.Code)
	case r.ForOperators && r.Request != nil:
		why += fmt.Sprintf(" An operator can approve call %d. It then passes if it is made again in this conversation.", r.Seq)
	case r.tooLong:
		why += " " + tooLongNote
	case r.tooLongForChat && r.Request != nil:
		why += fmt.Sprintf(" It is too long to show here. An operator can read and approve it in the console, or by running this in a terminal: argfence approve %d", r.Seq)
	}
	return r.headline(summary(r.Args()), why)
}

// Question shows all of a call that can be approved, however long, and asks about it.
func (r Ruling) Question() string { return r.showWhole(r.Reason(), "Run it anyway?") }

func (r Ruling) headline(values, why string) string {
	return core.NoticePrefix + inert.Name(r.Call.Tool) + values + ". " + why
}

// showWhole puts the call in the headline if it fits there, and else in a block of its own.
func (r Ruling) showWhole(why, offer string) string {
	if values, ok := inline(r.Whole); ok {
		return r.headline(values, why) + " " + offer
	}
	return r.headline("", why) + "\n\n" + inert.Block(r.Whole) + "\n\n" + offer
}

var plainLine = lazy.Regexp(`^([\w-]+): (?:"(.+)"|([\d.-]+))$`)

// inline lists a call that has only a few short values, if quoting changes none of them.
func inline(whole string) (string, bool) {
	const most = 8
	var values []string
	for line := range strings.SplitSeq(whole, "\n") {
		parts := plainLine().FindStringSubmatch(line)
		if parts == nil || len(values) == most {
			return "", false
		}
		quoted := "`" + parts[2] + parts[3] + "`"
		if inert.Quote(parts[2]+parts[3]) != quoted {
			return "", false
		}
		values = append(values, parts[1]+" "+quoted)
	}
	return " (" + strings.Join(values, ", ") + ")", true
}

// Feedback is what the model is told about a call that was not released.
func (r Ruling) Feedback() string {
	switch {
	case r.Denied:
		return "A person denied " + approval.NotRun + " Do not make it again. " + r.Reason()
	case r.tooLong:
		return r.Decision.Feedback() + " " + tooLongNote
	}
	return r.Decision.Feedback()
}

// summary names a call that the notice offers no way to approve: its destinations
// and targets, and the first few pieces of content.
func summary(args []core.Arg) string {
	const mostOthers, mostContent = 50, 3
	var shown []string
	room := map[bool]int{false: mostOthers, true: mostContent}
	for _, a := range args {
		if content := a.Role == core.Content; room[content] > 0 {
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
