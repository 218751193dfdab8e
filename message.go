package argfence

import "github.com/argfence/argfence/internal/core"

// A Tool is a tool that the application offers to the model.
type Tool struct {
	Name   string // with *, a family of tools whose members the application does not list
	Schema string // the JSON Schema of its arguments; may be empty
	// Effect is what the tool is said to do, for where the policy is silent.
	// [Write] means only that it is no read; empty leaves it to be inferred.
	Effect Effect
}

// A Call is the model's request to run a tool.
type Call struct {
	ID        string
	Tool      string
	Arguments string // one JSON object; empty stands for {}
	RawText   bool   // Arguments is free text, judged as one argument named "input"
}

// A Kind says who wrote a message. The zero value is the least trusted.
type Kind = core.Kind

// The kinds of message.
const (
	KindAttachment = core.KindAttachment // a file, an image or anything unreadable: untrusted and private
	KindSystem     = core.KindSystem     // the application's text: untrusted and private, unless the policy says "system: trusted"
	KindUser       = core.KindUser       // what the user typed, and whatever the application put beside it
	KindAssistant  = core.KindAssistant  // the model's prose: never a source
	KindCall       = core.KindCall       // a call that ran: never a source
	KindResult     = core.KindResult     // a tool's result: untrusted and private, unless the policy says otherwise
)

// A Message is one step of a conversation.
type Message struct {
	Kind    Kind
	Text    string // of a call: its arguments
	Name    string // of a user message's speaker; only the first speaker's words are the user's
	ID      string // of a call, or of the call that a result answers
	Tool    string // of a call; or of a result that has no ID
	RawText bool   // of a call: see [Call]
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
func Called(call Call) Message {
	return Message{Kind: KindCall, ID: call.ID, Tool: call.Tool, Text: call.Arguments, RawText: call.RawText}
}

// Result returns the result of the call with that ID.
func Result(id, text string) Message { return Message{Kind: KindResult, ID: id, Text: text} }
