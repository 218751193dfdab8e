package service

import (
	"crypto/sha256"
	"crypto/subtle"
	"net/http"
	"net/url"
	"sync/atomic"

	"github.com/argfence/argfence/internal/plumbing/loopback"
	"github.com/argfence/argfence/internal/surface/judgeapi"
	"github.com/argfence/argfence/internal/wire"
)

// Where the listener's token is set, and where a request carries it.
const (
	TokenVariable = "ARGFENCE_TOKEN"
	TokenHeader   = "Argfence-Token"
	tokenPath     = "/token/"
)

var (
	errBadToken = &wire.Error{Status: http.StatusUnauthorized, Code: "argfence_bad_token",
		Message: "argfence needs its token, in the header " + TokenHeader + " or in a base URL that ends in " + tokenPath + "TOKEN/v1."}
	errWrongToken = &wire.Error{Status: http.StatusUnauthorized, Code: "argfence_bad_token",
		Message: "The token that was sent is not this argfence's."}
	errOtherToken = &wire.Error{Status: http.StatusUnauthorized, Code: "argfence_bad_token",
		Message: "The token that was sent is not this application's. Check the token, and the application's name in the base URL."}
	errNotLocal = &wire.Error{Status: http.StatusForbidden, Code: "argfence_not_local",
		Message: "With no token, argfence answers no web page, and no Host but localhost or a loopback address. Set $" + TokenVariable + " to admit others."}
)

// Admit returns next behind the check that a listener with this token, or with none, makes of each request.
func Admit(token string, next http.Handler) http.Handler {
	return admit(token, false, next, new(atomic.Int64))
}

// admit passes on the requests that have the token or, if there is none, come
// from a program on this machine. The next handler never sees a token.
// An application's health is not open to all, because that would show which applications exist.
func admit(token string, isApp bool, next http.Handler, turnedAway *atomic.Int64) http.Handler {
	isToken := matcher(token)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		given := takeToken(r)
		var refusal *wire.Error
		switch {
		case r.URL.Path == "/healthz" && !isApp:
		case token == "" && !isLocalProgram(r):
			refusal = errNotLocal
		case token != "" && !isToken(given):
			refusal = tokenRefusal(given, isApp)
		}
		if refusal != nil {
			turnedAway.Add(1)
			judgeapi.Fail(w, refusal)
			return
		}
		next.ServeHTTP(w, r)
	})
}

// matcher returns a function that compares with a token in constant time.
func matcher(token string) func(given string) bool {
	want := sha256.Sum256([]byte(token))
	return func(given string) bool {
		sum := sha256.Sum256([]byte(given))
		return subtle.ConstantTimeCompare(sum[:], want[:]) == 1
	}
}

// tokenRefusal tells a missing token from a wrong one.
func tokenRefusal(given string, isApp bool) *wire.Error {
	switch {
	case given == "":
		return errBadToken
	case isApp:
		return errOtherToken
	}
	return errWrongToken
}

// takeToken removes the token from a request, and returns it.
func takeToken(r *http.Request) string {
	token := r.Header.Get(TokenHeader)
	r.Header.Del(TokenHeader)
	if inPath, ok := cutSegment(r, tokenPath); ok {
		return inPath
	}
	return token
}

// isLocalProgram tells an agent from a web page: a browser marks what a page
// sends, and a page that rebinds its name to loopback still has that name in Host.
func isLocalProgram(r *http.Request) bool {
	if site := r.Header.Get("Sec-Fetch-Site"); r.Header["Origin"] != nil || site != "" && site != "none" {
		return false
	}
	return loopback.Is((&url.URL{Host: r.Host}).Hostname())
}
