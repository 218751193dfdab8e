package evidence

import (
	"github.com/argfence/argfence/internal/core/action"
	"github.com/argfence/argfence/internal/core/words"
	"github.com/argfence/argfence/internal/plumbing/rawjson"
)

// A Kind says who wrote a message. The zero value is the least trusted.
type Kind uint8

// The kinds of message.
const (
	KindAttachment Kind = iota // a file, an image or anything unreadable: untrusted and private
	KindSystem                 // the application's text: untrusted and private, unless the policy says "system: trusted"
	KindUser                   // what the user typed, and whatever the application put beside it
	KindAssistant              // the model's prose: never a source
	KindCall                   // a call that ran: never a source
	KindResult                 // a tool's result: untrusted and private, unless the policy says otherwise
)

// A Message is one step of a conversation.
type Message struct {
	Kind Kind
	// Escaped says that Text is still the inside of a JSON string. It is decoded
	// only if a rule reads it, which spares a proxy most of a long request.
	Escaped bool
	RawText bool   // of a call: see [action.Call]
	Text    string // of a call: its arguments
	ID      string // of a call, or of the call that a result answers
	Tool    string // of a call; or of a result that has no ID
	Name    string // of a user message's speaker, if the API gives one

	relayed words.Span // see [Message.Relayed]
}

// PartBreak separates the parts of an escaped message. JSON has no raw line break
// inside a string, so no text can forge one.
const PartBreak = "\n"

// Relayed returns a system or user message whose decoded text, from start to end,
// was written by a tainted model. That part is no source, and it taints.
func (m Message) Relayed(start, end int) Message {
	m.relayed = words.Span{Start: start, End: end}
	return m
}

// Decoded returns the message's text, without escapes.
func (m Message) Decoded() string {
	if m.Escaped {
		return rawjson.Unescape(m.Text)
	}
	return m.Text
}

// System returns a system or developer message.
func System(text string) Message { return Message{Kind: KindSystem, Text: text} }

// User returns a user message. Only its own prose counts as typed: what is
// tagged, fenced, quoted or labelled as material counts as an attachment.
func User(text string) Message { return Message{Kind: KindUser, Text: text} }

// Attachment returns outsiders' text that the application gave the model. For
// an image or another unreadable part, text is empty.
func Attachment(text string) Message { return Message{Kind: KindAttachment, Text: text} }

// Called returns the record of a call that ran. Leave refused calls out.
func Called(call action.Call) Message {
	return Message{Kind: KindCall, ID: call.ID, Tool: call.Tool, Text: call.Arguments, RawText: call.RawText}
}

// Result returns the result of the call with that ID.
func Result(id, text string) Message { return Message{Kind: KindResult, ID: id, Text: text} }
