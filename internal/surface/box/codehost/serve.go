//go:build linux

package codehost

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"unicode/utf8"

	"github.com/argfence/argfence/internal/plumbing/inert"
	"github.com/argfence/argfence/internal/surface/box/exit"
)

// largestBody is more than GitHub takes in a comment, and more than a person will read.
const largestBody = 256 << 10

const unlistedWouldPass = "Reads of the workspace's own repositories pass, and so does a pull request, issue or comment there that the user asked for. Only a person can allow the rest."

// An operation is a request that is on the list.
type operation struct {
	reads []string // what it reads, if that is all that it does
	post  *post
	// request builds what leaves, given the post's fields as they were released.
	request func(fields object) outgoing
	// answered sees a successful answer before the box does.
	answered func(*answer)
}

// Serve answers a request if it is for a GitHub's API, and either shows the stand-in or
// reads an own repository. Any other is left to the exit, which adds no credential.
func (g *GitHub) Serve(w http.ResponseWriter, r *http.Request) bool {
	for _, h := range g.hosts {
		isAPI := r.URL.Path == h.graphQL || strings.HasPrefix(r.URL.Path, h.rest+"/")
		if r.URL.Scheme == "https" && r.URL.Host == h.api && isAPI {
			return h.serve(w, r)
		}
	}
	return false
}

func (h *host) serve(w http.ResponseWriter, r *http.Request) bool {
	hasStandIn := strings.HasSuffix(r.Header.Get("Authorization"), " "+standIn)
	isRead := r.Method == http.MethodGet && r.ContentLength == 0
	if isRead {
		if op := h.restRead(r.Context(), r.URL, hasStandIn); op != nil {
			h.serveListed(w, r, op)
			return true
		}
	}
	if !hasStandIn || isRead && h.Judge.IsNamed(r.URL.String()) {
		return false
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, largestBody))
	if err != nil || !utf8.Valid(body) {
		refuse(w, fmt.Sprintf("argfence cannot show a person this request, whose body is not text or is over %d KiB. To upload, run: argfence outside -- COMMAND", largestBody>>10))
		return true
	}
	if op := h.operationWithBody(r, body); op != nil {
		h.serveListed(w, r, op)
	} else {
		h.serveUnlisted(w, r, body)
	}
	return true
}

func (h *host) operationWithBody(r *http.Request, body []byte) *operation {
	value, _ := decode(body)
	fields, isObject := value.(object)
	switch {
	case !isObject || r.URL.RawQuery != "":
		return nil
	case r.Method == http.MethodPost && r.URL.Path == h.graphQL:
		return h.graphQLOperation(r.Context(), fields)
	}
	return h.restPost(r.Context(), r.Method, r.URL, fields)
}

// headersOf returns the only headers of the box's that leave. They choose an answer's format, and only GitHub sees them.
func headersOf(r *http.Request) map[string]string {
	headers := map[string]string{}
	for _, name := range []string{"Accept", "Content-Type", "Graphql-Features", "X-Github-Api-Version"} {
		if text := r.Header.Get(name); text != "" {
			headers[name] = text
		}
	}
	return headers
}

func (h *host) serveListed(w http.ResponseWriter, r *http.Request, op *operation) {
	var fields object
	var refusal string
	if op.post != nil {
		fields, refusal = h.judgePost(r.Context(), op.post)
	} else {
		refusal = h.Judge.Rule(r.Context(), exit.Case{Tool: "box_code_host_read", Args: object{"url": r.URL.String(), "reads": op.reads}}).Refusal
	}
	if refusal != "" {
		refuse(w, refusal)
		return
	}
	out := op.request(fields)
	out.headers = headersOf(r)
	delete(out.headers, "Content-Type") // The body was judged as JSON, and must be read so.
	h.relay(w, r, out, op.answered)
}

type unlistedCall struct {
	Method  string            `json:"method"`
	URL     string            `json:"url"`
	Headers map[string]string `json:"headers,omitempty"`
	Body    string            `json:"body,omitempty"`
}

// serveUnlisted puts a request before a person. No argument is content, so none is redacted, and what they see is what leaves.
func (h *host) serveUnlisted(w http.ResponseWriter, r *http.Request, body []byte) {
	call := unlistedCall{Method: r.Method, URL: r.URL.String(), Headers: headersOf(r), Body: string(body)}
	refusal := h.Judge.Rule(r.Context(), exit.Case{Tool: "box_code_host", Args: call, WouldPass: unlistedWouldPass}).Refusal
	if refusal == "" {
		value, _ := decode(body)
		refusal = h.noteComposed(append(textsIn(value), call.URL[len("https://"):], call.Body))
	}
	if refusal != "" {
		refuse(w, refusal)
		return
	}
	h.relay(w, r, outgoing{method: call.Method, target: r.URL.RequestURI(), headers: call.Headers, body: body}, nil)
}

// noteComposed notes texts that the host's pages and its API may show from now on.
func (h *host) noteComposed(texts []string) (refusal string) {
	for _, name := range []string{h.name, h.api} {
		if h.Sources.NoteComposed("https://"+name+"/", texts...) != nil {
			return "argfence cannot note what this request says, so it did not leave the box."
		}
	}
	return ""
}

func (h *host) relay(w http.ResponseWriter, r *http.Request, out outgoing, answered func(*answer)) {
	a, err := h.send(r.Context(), out)
	if err != nil {
		fail(w, http.StatusBadGateway, "argfence could not reach "+h.api+": "+inert.Line(err.Error(), 200))
		return
	}
	if h.token() == "" && a.StatusCode == http.StatusUnauthorized {
		a.Body.Close()
		fail(w, http.StatusForbidden, "argfence found no token for "+h.name+". The user must run gh auth login outside the box, and restart it.")
		return
	}
	if answered != nil && a.StatusCode/100 == 2 {
		answered(a)
	}
	exit.Relay(w, r, a.Response)
}

func refuse(w http.ResponseWriter, why string) { fail(w, http.StatusForbidden, why) }

// fail answers as GitHub does, since gh shows the message of no other kind of error.
func fail(w http.ResponseWriter, status int, message string) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(object{"message": message}) // The box may have gone.
}
