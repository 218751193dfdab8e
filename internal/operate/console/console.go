// Package console serves the operator's web pages: the log, the approval queue
// and the stop switch.
//
// It trusts whoever has the token, and what a configured provider says about a
// person. It does not trust loopback, where the agent's own tools run, or
// cookies, which every port of a host shares. Its sessions are in the store,
// so any replica can answer any request.
package console

import (
	"crypto/rand"
	"embed"
	"io/fs"
	"mime"
	"net/http"

	"github.com/argfence/argfence/internal/control"
	"github.com/argfence/argfence/internal/store"
)

// Config configures a console.
type Config struct {
	Store *store.Store
	Token string   // if it is empty, no token admits anybody
	OIDC  *OIDC    // nil unless people log in through a provider
	Hosts []string // accepted Host values besides loopback; one with no port stands for every port
	Off   control.Off
}

// NewToken returns a token that cannot be guessed.
func NewToken() string { return rand.Text() }

//go:embed web
var web embed.FS

// headers are sent with every answer. Trusted Types make the browser itself refuse to turn text into markup.
var headers = map[string]string{
	"Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
		"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'",
	"Cache-Control":                "no-store",
	"Cross-Origin-Opener-Policy":   "same-origin",
	"Cross-Origin-Resource-Policy": "same-origin",
	"Referrer-Policy":              "same-origin",
	"X-Content-Type-Options":       "nosniff",
	"X-Frame-Options":              "DENY",
}

// New returns the console's handler.
func New(c Config) http.Handler {
	// The Windows registry may call scripts plain text, which browsers refuse to run.
	_ = mime.AddExtensionType(".js", "text/javascript; charset=utf-8")
	pages, _ := fs.Sub(web, "web") // the name is valid
	mux := http.NewServeMux()
	mux.Handle("/api/", api{c.Store}.routes())
	mux.Handle("GET /api/me", endpoint(me))
	mux.Handle(loginRoute, c.loginRoutes())
	mux.Handle(pagesRoute, http.FileServerFS(pages))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for name, value := range headers {
			w.Header().Set(name, value)
		}
		_, route := mux.Handler(r)
		p, err := c.admit(r, route)
		if err != nil {
			fail(w, err)
			return
		}
		mux.ServeHTTP(w, withPerson(r, p))
	})
}
