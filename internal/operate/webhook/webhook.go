// Package webhook asks another service about held calls. Both the question and
// the answer carry Standard Webhooks signatures.
//
// It trusts whoever has the secret, and neither the network nor the receiver's host.
package webhook

import (
	"bytes"
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/argfence/argfence/internal/plumbing/inert"
	"github.com/argfence/argfence/internal/plumbing/loopback"
	"github.com/argfence/argfence/internal/store"
	"github.com/argfence/argfence/internal/wire"
)

// SecretVariable names the environment variable that holds the secret.
const SecretVariable = "ARGFENCE_WEBHOOK_SECRET"

const (
	shortestKey   = 24 // bytes
	longestAnswer = 64 << 10
	tolerance     = 5 * time.Minute // between an answer's timestamp and the clock
)

// A Hook is one receiver.
type Hook struct {
	url string
	key []byte
}

// IsSound reports whether an address is an https URL, or an http URL on loopback.
func IsSound(address string) bool {
	u, err := url.Parse(address)
	return err == nil && u.Host != "" && (u.Scheme == "https" || u.Scheme == "http" && loopback.Is(u.Hostname()))
}

// New returns the hook at address. The secret is base64, after an optional "whsec_".
func New(address, secret string) (*Hook, error) {
	if !IsSound(address) {
		return nil, errors.New("--webhook must be an https URL, or an http URL on loopback")
	}
	key, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(secret, "whsec_"))
	if err != nil || len(key) < shortestKey {
		return nil, fmt.Errorf("--webhook needs $%s, with %d or more bytes in base64; make one with: echo whsec_$(openssl rand -base64 32)", SecretVariable, shortestKey)
	}
	return &Hook{address, key}, nil
}

type answer struct {
	Record   int64       `json:"record"`
	Decision string      `json:"decision"`
	Scope    store.Scope `json:"scope"`
	By       string      `json:"by"`
}

// Ask sends a held call and applies the answer to the store. If the receiver
// will answer later, Ask keeps the call held until ctx ends.
func (h *Hook) Ask(ctx context.Context, st *store.Store, log *slog.Logger, call store.Waiting) {
	a, err := h.send(ctx, call)
	switch {
	case err != nil:
	case a == nil:
		<-ctx.Done()
	default:
		err = a.apply(st, call.Shown())
	}
	if err != nil && !errors.Is(err, context.Canceled) {
		log.Warn("the webhook decided nothing", "record", call.Seq, "error", err)
	}
}

// apply decides the call that was sent. It names the call's hash, because a replaced store may have
// given the number to another call.
func (a *answer) apply(st *store.Store, call store.Ref) error {
	by := "webhook"
	if a.By != "" {
		by += ": " + inert.Line(a.By, 80)
	}
	switch a.Decision {
	case "approve":
		return st.Approve(call, cmp.Or(a.Scope, store.Once), by)
	case "deny":
		return st.Deny(call, by)
	}
	return errors.New(`its "decision" is neither "approve" nor "deny"`)
}

var client = &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}

// send returns the receiver's answer, or nil if that will come later.
func (h *Hook) send(ctx context.Context, call store.Waiting) (*answer, error) {
	body, err := json.Marshal(map[string]any{"type": "call.held", "timestamp": call.Time, "data": call})
	if err != nil {
		return nil, err
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, h.url, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	id, now := wire.NewID("msg_"), strconv.FormatInt(time.Now().Unix(), 10)
	req.Header = http.Header{"Content-Type": {"application/json"}, "Webhook-Id": {id}, "Webhook-Timestamp": {now}, "Webhook-Signature": {h.sign(id, now, body)}}
	resp, err := client.Do(req)
	if err != nil {
		return nil, cmp.Or(errors.Unwrap(err), err) // without the URL, which may hold a key
	}
	defer resp.Body.Close()
	body, err = io.ReadAll(io.LimitReader(resp.Body, longestAnswer))
	switch {
	case err != nil:
		return nil, err
	case resp.StatusCode/100 != 2:
		return nil, fmt.Errorf("it answered with status %d", resp.StatusCode)
	case resp.StatusCode == http.StatusAccepted || len(body) == 0:
		return nil, nil
	}
	return h.read(id, call.Seq, resp.Header, body)
}

// read checks an answer's signature against the question's random id, so that no other answer can be
// replayed. The question itself cannot serve as an answer, because it names no record.
func (h *Hook) read(id string, record int64, header http.Header, body []byte) (*answer, error) {
	stamp := header.Get("Webhook-Timestamp")
	want := []byte(h.sign(id, stamp, body))
	if !slices.ContainsFunc(strings.Fields(header.Get("Webhook-Signature")), func(given string) bool { return hmac.Equal([]byte(given), want) }) {
		return nil, errors.New("its answer is not signed with the secret and the question's webhook-id")
	}
	if seconds, err := strconv.ParseInt(stamp, 10, 64); err != nil || time.Since(time.Unix(seconds, 0)).Abs() > tolerance {
		return nil, fmt.Errorf("its answer's webhook-timestamp is not within %v of now", tolerance)
	}
	a := new(answer)
	if err := json.Unmarshal(body, a); err != nil || a.Record != record {
		return nil, fmt.Errorf(`its answer is not a JSON object with "record": %d`, record)
	}
	return a, nil
}

func (h *Hook) sign(id, stamp string, body []byte) string {
	mac := hmac.New(sha256.New, h.key)
	fmt.Fprintf(mac, "%s.%s.%s", id, stamp, body)
	return "v1," + base64.StdEncoding.EncodeToString(mac.Sum(nil))
}
