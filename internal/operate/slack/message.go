package slack

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/argfence/argfence/internal/plumbing/inert"
	"github.com/argfence/argfence/internal/store"
)

const (
	// longestText is Slack's limit for one text, in characters.
	longestText = 3000
	// longestBody limits a message's blocks as JSON. Slack documents only the number of blocks,
	// 50, but its users report refusals from about 13,000 characters.
	longestBody = 11_000
)

// The action ids of the buttons.
const (
	approve = "approve"
	deny    = "deny"
)

type object = map[string]any

// plain is a text of argfence's own. An attacker's goes through [verbatim].
func plain(text string) object { return object{"type": "plain_text", "text": text, "emoji": false} }

func section(text string) object { return object{"type": "section", "text": plain(text)} }

// verbatim shows text as one preformatted block, in which Slack parses nothing. Links and tags
// are defused too, for the programs that show a copy of the message, such as a mail digest.
func verbatim(text string) object {
	var pieces []object
	for piece := range slices.Chunk([]rune(inert.Defuse(text)), longestText/2) { // Slack may count a character twice, as UTF-16 does.
		pieces = append(pieces, object{"type": "text", "text": string(piece)})
	}
	return object{"type": "rich_text", "elements": []object{{"type": "rich_text_preformatted", "elements": pieces}}}
}

// message returns the arguments that post or update blocks. The text of
// notifications is parsed as markup, so it holds nothing of the call but its number.
func message(channel string, seq int64, blocks []object) object {
	return object{
		"channel": channel, "blocks": blocks, "text": fmt.Sprintf("argfence stopped call %d.", seq),
		"mrkdwn": false, "parse": "none", "link_names": false, "unfurl_links": false, "unfurl_media": false,
	}
}

func heading(call store.Record) object {
	if call.App == "" {
		return section(fmt.Sprintf("argfence stopped call %d.", call.Seq))
	}
	return section(fmt.Sprintf("argfence stopped call %d of the application %s.", call.Seq, inert.Name(call.App)))
}

// why names the tool, the caller and the reasons.
func why(call store.Record) string {
	lines := []string{"Tool: " + inert.Visible(call.Tool)}
	if call.CallerName != "" {
		lines = append(lines, "Caller: "+inert.Visible(call.CallerName))
	}
	return strings.Join(append(lines, "Why: "+inert.Visible(call.Reason)), "\n")
}

// sources says where each value came from, and quotes the passage.
func sources(call store.Record) string {
	var lines []string
	for _, a := range call.Args {
		line := fmt.Sprintf("%s (%s): origin %s", a.Path, a.Role, a.Origin)
		if a.Source != "" && a.Source != string(a.Origin) {
			line += ", " + a.Source
		}
		if a.From != "" {
			line += ", from " + a.From
		}
		lines = append(lines, inert.Visible(line))
		if p := a.Passage; p != nil {
			lines = append(lines, "  │ "+inert.Visible(p.Before+p.Match+p.After))
		}
	}
	if call.MoreArgs > 0 {
		lines = append(lines, fmt.Sprintf("and %d more values, whose sources the record does not keep", call.MoreArgs))
	}
	return strings.Join(lines, "\n")
}

// wholeBody shows all of a call, and reports whether that fits in a message.
func wholeBody(call store.Record, whole string) (blocks []object, fits bool) {
	if len(whole) > longestBody {
		return nil, false
	}
	blocks = []object{heading(call), verbatim(why(call))}
	if from := sources(call); from != "" {
		blocks = append(blocks, section("Where its values came from:"), verbatim(from))
	}
	if whole == "" {
		blocks = append(blocks, section("The call has no arguments."))
	} else {
		blocks = append(blocks, section("The whole call:"), verbatim(whole))
	}
	text, _ := json.Marshal(blocks) // They hold only strings and booleans.
	return blocks, len(text) <= longestBody
}

// shortBody stands for a call that does not fit.
func shortBody(call store.Record) []object {
	const mostCharacters = 1000
	return []object{heading(call), verbatim(inert.Shorten(why(call), mostCharacters)), section(fmt.Sprintf(
		"Slack cannot show all of it, so it cannot be approved here. Read it in the argfence console, or run: argfence approve %s", call.Shown()))}
}

// buttons offers a decision. Only a call that is shown whole can be approved.
func buttons(call store.Record, isWhole bool) object {
	button := func(action, label, style string) object {
		return object{"type": "button", "action_id": action, "text": plain(label), "style": style, "value": subject{call.Shown(), call.App}.String()}
	}
	offered := []object{button(deny, "Deny", "danger")}
	if isWhole {
		offered = slices.Insert(offered, 0, button(approve, "Approve once", "primary"))
	}
	return object{"type": "actions", "elements": offered}
}

// outcome takes the buttons' place once a call cannot be decided any more.
func outcome(fate *store.Fate) []object {
	if fate == nil || fate.By == "" {
		return []object{section("It can no longer be decided here: it expired, or was settled with an identical call.")}
	}
	verb := "Approved"
	if fate.Status == store.FateDenied {
		verb = "Denied"
	}
	user, inSlack := strings.CutPrefix(fate.By, byPrefix)
	if !inSlack || !userID().MatchString(user) {
		return []object{section(verb + " outside Slack, by:"), verbatim(inert.Line(fate.By, 100))}
	}
	words := []object{{"type": "text", "text": verb + " by "}, {"type": "user", "user_id": user}}
	return []object{{"type": "rich_text", "elements": []object{{"type": "rich_text_section", "elements": words}}}}
}

// A subject is what a button is about.
type subject struct {
	call store.Ref
	app  string
}

func (s subject) String() string { return fmt.Sprintf("%d:%s:%s", s.call.Seq, s.call.Hash, s.app) }

func parseSubject(text string) (s subject, ok bool) {
	parts := strings.SplitN(text, ":", 3)
	if len(parts) != 3 {
		return s, false
	}
	seq, err := strconv.ParseInt(parts[0], 10, 64)
	return subject{store.Ref{Seq: seq, Hash: parts[1]}, parts[2]}, err == nil
}
