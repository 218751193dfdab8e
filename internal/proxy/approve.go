package proxy

import (
	"crypto/sha256"
	"net/http"
	"slices"
	"strings"

	"github.com/argfence/argfence"
	"github.com/argfence/argfence/internal/approval"
	"github.com/argfence/argfence/internal/inert"
	"github.com/argfence/argfence/internal/wire"
)

// releaseApproved answers a request whose last message approves refused calls.
// The model is not asked: it might not make exactly the same call again.
func (s *session) releaseApproved() (handled bool, err error) {
	codes, only := s.approvals()
	if codes == nil {
		return false, nil
	}
	outcome := wire.Outcome{Changed: true}
	claim := s.claim()
	for _, code := range codes {
		if r := s.book.Find(code, claim, true); r != nil {
			s.Log.Info("approved by the user", "tool", inert.Line(r.Call.Tool, 80))
			if slices.ContainsFunc(outcome.Calls, func(c wire.Call) bool { return c.ID == r.Call.ID }) {
				r.Call.ID = ""
			}
			outcome.Calls = append(outcome.Calls, r.Call)
		}
	}
	const stale = approval.Marker + " A code was mistyped, has expired or was already used, so its call did not run."
	switch {
	case outcome.Calls == nil && !only:
		return false, nil
	case outcome.Calls == nil && s.request.Structured:
		return true, &wire.Error{Status: http.StatusForbidden, Code: "argfence_bad_code", Message: stale, Report: "{}"}
	case len(outcome.Calls) < len(codes) && !s.request.Structured:
		outcome.Notices = map[int]string{0: stale}
	}
	s.deliver(outcome)
	return true, nil
}

// approvals returns the codes that the request's last message approves in the user's own words.
func (s *session) approvals() (codes []string, only bool) {
	messages := s.request.Messages
	if len(messages) == 0 || messages[len(messages)-1].Kind != argfence.KindUser {
		return nil, false
	}
	last := argfence.NewConversation(s.Policy)
	last.Add(messages[len(messages)-1])
	return approval.Requested(last.LatestWords())
}

// reminders repeats this turn's notices that stood beside calls, since many
// agents show their user only the closing message.
func (s *session) reminders() (text string) {
	var codes []string
	for _, m := range slices.Backward(s.request.Messages) {
		if m.Kind == argfence.KindUser {
			break
		}
		if m.Kind == argfence.KindAssistant {
			codes = append(approval.Codes(m.Text), codes...)
		}
	}
	if codes == nil {
		return ""
	}
	claim := s.claim()
	for _, code := range codes {
		if r := s.book.Find(code, claim, false); r != nil && !strings.Contains(text, code) {
			text = paragraphs(text, r.Notice)
		}
	}
	return text
}

// thread identifies the conversation by the user's latest request.
func (s *session) thread() string {
	threads := s.claim().Threads
	return threads[len(threads)-1]
}

func (s *session) claim() approval.Claim {
	claim := approval.Claim{Caller: callerOf(s.r), Now: s.Now()}
	for _, m := range s.request.Messages {
		if m.Kind == argfence.KindUser && !isBareApproval(m) {
			claim.Threads = append(claim.Threads, hash(m.Decoded()))
		}
	}
	if claim.Threads == nil {
		claim.Threads = []string{""}
	}
	return claim
}

// callerOf identifies a caller by its credentials, without keeping them.
func callerOf(r *http.Request) string {
	return hash(r.Header.Get("Authorization") + "\n" + r.Header.Get("Api-Key") + "\n" + r.Header.Get("X-Api-Key"))
}

func hash(text string) string {
	sum := sha256.Sum256([]byte(text))
	return string(sum[:])
}
