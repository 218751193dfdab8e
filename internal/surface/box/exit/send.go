package exit

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"unicode/utf8"

	"github.com/argfence/argfence/internal/core"
)

// largestBody is more than a person will read, and a body that nobody read must not leave.
const largestBody = 256 << 10

const sendWouldPass = "Only a person can let such a request out. Tell the user what it is for."

type sendCall struct {
	Method  string            `json:"method"`
	URL     string            `json:"url"`
	Headers map[string]string `json:"headers,omitempty"`
	Body    string            `json:"body,omitempty"`
	Binary  []byte            `json:"body_base64,omitempty"`
}

// transportHeaders describe one connection or encoding, so argfence sets its own.
var transportHeaders = []string{"Accept-Encoding", "Connection", "Content-Length", "Expect", "Keep-Alive", "Proxy-Authorization", "Proxy-Connection", "Te", "Trailer", "Upgrade"}

// send puts any other request before a person. What leaves is built from the call that they saw.
func (e *Exit) send(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, largestBody))
	if err != nil {
		Refuse(w, fmt.Sprintf("argfence cannot show a person this request, whose body is cut short or over %d KiB. To upload, run: argfence outside -- COMMAND", largestBody>>10))
		return
	}
	result := e.Judge.Rule(r.Context(), Case{Tool: "box_send", Args: sendCallOf(r, body), WouldPass: sendWouldPass})
	if result.Refusal != "" {
		Refuse(w, result.Refusal)
		return
	}
	var call sendCall
	if err := json.Unmarshal([]byte(result.Arguments), &call); err != nil {
		Refuse(w, e.Judge.Unsent(r.Context(), result, r.URL.String(), core.Malformed, "argfence removed a secret from this request, and what remains cannot be sent."))
		return
	}
	if e.Sources.NoteComposed(call.URL, call.Body) != nil {
		Refuse(w, e.Judge.Unsent(r.Context(), result, call.URL, core.P2, cannotNote))
		return
	}
	e.relay(w, r, func() (*http.Response, error) {
		out, err := http.NewRequestWithContext(r.Context(), call.Method, call.URL, bytes.NewReader(append(call.Binary, call.Body...)))
		if err != nil {
			return nil, err
		}
		for name, text := range call.Headers {
			out.Header.Set(name, text)
		}
		return e.reach(out, result.Seq)
	})
}

func sendCallOf(r *http.Request, body []byte) sendCall {
	call := sendCall{Method: r.Method, URL: r.URL.String(), Headers: map[string]string{}}
	header := r.Header.Clone()
	for _, name := range transportHeaders {
		header.Del(name)
	}
	for name, texts := range header {
		call.Headers[name] = strings.Join(texts, ", ")
	}
	if utf8.Valid(body) {
		call.Body = string(body)
	} else {
		call.Binary = body
	}
	return call
}
