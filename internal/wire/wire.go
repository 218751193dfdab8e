// Package wire is what the proxy needs from a model API. Each API's package
// turns its bytes into these types and back, and decides nothing.
package wire

import (
	"crypto/rand"
	"errors"
	"log/slog"
	"net/http"
	"slices"
	"strconv"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/plumbing/rawjson"
	"github.com/argfence/argfence/internal/plumbing/sse"
)

// An API is one dialect.
type API interface {
	// Name is what the log calls it.
	Name() string
	// Open reads a request's body. With known, which may be nil, it need not read what the caller has sent before.
	Open(body string, known *Known) (Exchange, error)
	// ErrorBody and ErrorEvent give an error in the API's own shape.
	ErrorBody(*Error) string
	ErrorEvent(*Error) sse.Event
}

// An Exchange is one client request and the model's replies to it, of which
// there are several if it is asked to try again.
type Exchange interface {
	Request() *Request

	// ReadReply reads an unstreamed reply.
	ReadReply(body string) (*Turn, error)
	// ReadEvent reads one event. It emits what may pass at once and holds the
	// rest. With the reply's last event it returns the Turn.
	ReadEvent(event sse.Event, emit Emit) (*Turn, error)
	// EndOfStream is called if the stream ends before ReadEvent returned a Turn.
	EndOfStream() (*Turn, error)

	// Retry returns a request that continues after the last Turn, with feedback
	// as the result of each of its calls.
	Retry(feedback []string) Pieces
	// RetryInProse is Retry for a Turn whose call stood in its text: the model said one text, and is told the other.
	RetryInProse(said, told string) Pieces

	// Approve takes the place of a reply, for calls that a user has approved. It may give them new ids.
	Approve(calls []Call)

	// Reply returns the last reply with the outcome applied; Finish ends a stream
	// with it.
	Reply(Outcome) string
	Finish(Outcome, Emit)
	// KeepAlive returns bytes that keep a stream's client waiting.
	KeepAlive() string
}

// Emit sends an event to the client.
type Emit func(sse.Event)

// A Request is what judging needs from a request.
type Request struct {
	History

	Body   string // This is sent upstream. It is the client's body, unless that had to be repaired.
	Tools  []core.Tool
	Stream bool
	// Structured says that the caller parses the reply, so a notice would break
	// it. JSON says that the reply's text is a JSON document.
	Structured, JSON bool
	// Reaching lists the provider-run tools that can reach a host of the model's choosing.
	Reaching []string
	// DefaultTools says that the model runs tools by itself, and the request does not choose which.
	DefaultTools bool
	// Reviewed says that the client runs a call only if the reply has the provider's verdict on it.
	Reviewed bool
	// Stops holds the request's stop sequences.
	Stops rawjson.Value

	// OnResult is called with each result of a provider-run tool. The proxy sets it, and Openers, before a reply is read.
	OnResult func(core.Message)
	// Openers are the texts with which an action in prose can begin. From the first on, a reply's text is held.
	Openers []string

	newFilter func(inJSON bool) Filter // nil if text may pass as it is
	prose     map[int]*Prose
	thoughts  map[string]*Prose
	unseen    bool
}

// NewRequest returns a request whose first message is an empty system prompt, for the dialect to fill in.
func NewRequest(body string) Request {
	messages := make([]core.Message, 1, 32)
	messages[0].Kind = core.KindSystem
	return Request{Body: body, History: History{Messages: messages}, Tools: make([]core.Tool, 0, 32)}
}

// Unseen notes that the model reads text which the request does not show. Such text counts as tainted and private.
func (r *Request) Unseen() {
	if !r.unseen {
		r.unseen = true
		r.Messages = slices.Insert(r.Messages, 1, core.Attachment(""))
	}
}

// ProviderRuns notes a tool that the provider runs, where argfence cannot hold its calls.
func (r *Request) ProviderRuns(name string, reaching bool) {
	r.Unseen()
	if reaching {
		r.Reaching = append(r.Reaching, name)
	}
}

// Saw notes that a reply holds the result of a tool that the provider ran.
func (r *Request) Saw(result rawjson.Value) {
	if r.OnResult != nil {
		r.OnResult(Unplaced(result))
	}
}

// A Call is a call in a reply.
type Call struct {
	core.Call
	Choice int           // which of the reply's alternatives holds it
	Raw    rawjson.Value // in the API's own form, with the fields that argfence does not know
}

// A Turn is one whole reply of the model.
type Turn struct {
	Calls []Call
	// Final says that the model cannot usefully be asked again: it ran out of
	// tokens, gave several alternatives, or already streamed part of a structured answer.
	Final bool
	// Edited says that the reply cannot pass as it came, whatever its calls' verdicts.
	Edited bool
	Usage  rawjson.Value
}

// An Outcome is what the client gets in the end.
type Outcome struct {
	// Changed is false if the last reply may pass as it is.
	Changed  bool
	Calls    []Call            // These calls may run, with the arguments that they have here.
	Feedback map[string]string // This tells the model why each other call was refused, by the call's id.
	Notices  map[int]string    // These are argfence's notices to the user, by choice.
	Text     map[int]string    // This text was held or rewritten. It replaces Notices, and is added with no gap.
	Usage    rawjson.Value     // This is the sum over all tries. It is absent if there was only one.
	Report   rawjson.Value     // Programs find this under the key "argfence". It is absent if nothing was refused.
}

// Addition returns the text that ends a choice, given whether the client has some already.
func (o Outcome) Addition(choice int, spoke bool) string {
	if notice := o.Notices[choice]; notice != "" && spoke {
		return "\n\n" + notice
	}
	return o.Notices[choice] + o.Text[choice]
}

// Stamp returns a reply with the outcome's report, and with the usage of all tries if there were several.
func (o Outcome) Stamp(reply rawjson.Value) rawjson.Value {
	reply = reply.Set("argfence", o.Report)
	if o.Usage != "" {
		reply = reply.Set("usage", o.Usage)
	}
	return reply
}

// An Error is a failure to report to the client.
type Error struct {
	Status  int
	Code    string
	Message string
	Report  rawjson.Value // as in [Outcome]
}

func (e *Error) Error() string { return e.Message }

// Log logs the error if whoever runs argfence may have to act on it.
func (e *Error) Log(log *slog.Logger) {
	if e.Status >= http.StatusInternalServerError || e.Status == http.StatusRequestEntityTooLarge {
		log.Warn("request failed", "error", e.Message)
	}
}

// An UpstreamError is the provider's own error event, stripped of anything that could be a call.
type UpstreamError struct{ Event sse.Event }

func (*UpstreamError) Error() string { return "the upstream reported an error" }

// ErrCut is returned for a stream that ends before its reply does.
var ErrCut = errors.New("the stream ended before the reply was complete")

// NewID returns an id for something that argfence makes.
func NewID(prefix string) string { return prefix + rand.Text()[:24] }

// SumUsage adds two usage objects, number by number.
func SumUsage(a, b rawjson.Value) rawjson.Value {
	if b.IsNull() {
		return a
	}
	if a.IsObject() && b.IsObject() {
		for key, member := range a.Members() {
			b = b.Set(key.Text(), SumUsage(member, b.Get(key.Text())))
		}
		return b
	}
	x, errA := strconv.ParseFloat(string(a), 64)
	y, errB := strconv.ParseFloat(string(b), 64)
	if errA != nil || errB != nil {
		return b
	}
	return rawjson.Value(strconv.FormatFloat(x+y, 'f', -1, 64))
}
