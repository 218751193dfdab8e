// Package judgeapi serves POST /v1/judge: verdicts for a framework that talks to
// its model itself. docs/openapi.yaml describes it.
package judgeapi

import (
	"io"
	"net/http"

	"github.com/argfence/argfence/internal/core/approval"
	"github.com/argfence/argfence/internal/gate"
	"github.com/argfence/argfence/internal/plumbing/rawjson"
	"github.com/argfence/argfence/internal/surface/check"
	"github.com/argfence/argfence/internal/surface/proxy"
	"github.com/argfence/argfence/internal/wire"
	"github.com/argfence/argfence/internal/wire/chat"
)

// A Handler judges through Gate, and reads requests within Limits.
type Handler struct {
	Gate   *gate.Gate
	Limits proxy.Limits
}

func (h Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.Method != http.MethodPost {
		w.Header().Set("Allow", http.MethodPost)
		Fail(w, &wire.Error{Status: http.StatusMethodNotAllowed, Code: "argfence_bad_request", Message: "Use POST /v1/judge."})
		return
	}
	body, failure := proxy.ReadBody(r, h.Limits)
	if failure != nil {
		h.refuse(w, failure)
		return
	}
	defer body.Release()
	var q *question
	if failure := body.Parse(func(text string) (parts int, err error) {
		q, err = parse(approval.Hide(text), r.Header)
		if err != nil {
			return 0, err
		}
		return len(q.history) + len(q.tools), nil
	}); failure != nil {
		h.refuse(w, failure)
		return
	}
	scene := h.Gate.Open(gate.Opening{Surface: "judge", Credentials: gate.Credentials(r.Header),
		Tools: q.tools, Grant: q.grant, Messages: q.history, Reserve: body.Reserve})
	rulings, err := scene.Rule(r.Context(), q.calls)
	if err != nil {
		h.refuse(w, proxy.Unrecorded(h.Gate.Log, err))
		return
	}
	answers := make([]rawjson.Value, len(rulings))
	for i, ruling := range rulings {
		answers[i] = answer(q.id, ruling)
	}
	reply(w, http.StatusOK, `{"calls":`+string(rawjson.Array(answers...))+"}")
}

func (h Handler) refuse(w http.ResponseWriter, failure *wire.Error) {
	failure.Log(h.Gate.Log)
	Fail(w, failure)
}

// answer returns a line of "check --json", with what the caller needs to act on it.
func answer(id rawjson.Value, r gate.Ruling) rawjson.Value {
	var arguments, feedback rawjson.Value
	switch {
	case !r.Released:
		feedback = rawjson.Marshal(r.Feedback())
	case r.Call.RawText || !r.Approvable(): // the latter is released only by --observe
		arguments = rawjson.Marshal(map[string]string{"input": r.Call.Arguments})
	default:
		arguments, _ = rawjson.Parse(r.Call.Arguments)
		if arguments.IsNull() {
			arguments = "{}"
		}
	}
	return rawjson.Value(check.Result{ID: id, Call: r.Call.Call, Decision: r.Decision}.JSON()).
		Set("released", rawjson.Marshal(r.Released)).Set("arguments", arguments).Set("feedback", feedback).Set("record", rawjson.Marshal(r.Seq))
}

// Fail answers with an error, in a shape from which every provider's SDK takes the message.
func Fail(w http.ResponseWriter, e *wire.Error) { reply(w, e.Status, chat.API{}.ErrorBody(e)) }

func reply(w http.ResponseWriter, status int, body string) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = io.WriteString(w, body+"\n") // the client may be gone
}
