// Package browser sends the user to a login page, and waits on loopback for the browser to come back.
package browser

import (
	"bufio"
	"context"
	"crypto/subtle"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"time"
)

// Open hands an address to the desktop, through no shell. It may fail in silence, so print the address too.
func Open(address string) {
	opener := exec.Command("xdg-open", address)
	switch {
	case runtime.GOOS == "darwin":
		opener = exec.Command("open", address)
	case runtime.GOOS == "windows":
		opener = exec.Command("rundll32", "url.dll,FileProtocolHandler", address)
	case os.Getenv("DISPLAY") == "" && os.Getenv("WAYLAND_DISPLAY") == "":
		return
	}
	go opener.Run() //nolint:errcheck // see above
}

// A Callback is where the browser comes back to.
type Callback struct{ listener net.Listener }

// Listen opens a callback on a port of 127.0.0.1, or on any free one if port is 0.
func Listen(port int) (*Callback, error) {
	listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", port))
	if err != nil {
		return nil, fmt.Errorf("cannot listen for the browser: %w", err)
	}
	return &Callback{listener}, nil
}

// Port returns the port that c listens on.
func (c *Callback) Port() int { return c.listener.Addr().(*net.TCPAddr).Port }

// Close stops listening.
func (c *Callback) Close() error { return c.listener.Close() }

// Await calls visit, and returns the query of the OAuth answer that has the state and a code. pasted
// gives, a line each, the addresses at which a browser on another machine ended up. Any web page can
// reach the listener, so other requests neither finish the login nor end it.
func (c *Callback) Await(ctx context.Context, state string, pasted io.Reader, visit func()) (url.Values, error) {
	answers := make(chan url.Values, 1)
	offer := func(query url.Values) bool {
		if subtle.ConstantTimeCompare([]byte(query.Get("state")), []byte(state)) != 1 {
			return false
		}
		select {
		case answers <- query:
		default:
		}
		return true
	}
	site := &http.Server{ReadHeaderTimeout: 30 * time.Second, Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !offer(r.URL.Query()) {
			http.Error(w, "This is not the login that the terminal is waiting for.", http.StatusBadRequest)
			return
		}
		fmt.Fprintln(w, "The answer has arrived. Close this page, and go back to the terminal.")
	})}
	go site.Serve(c.listener) //nolint:errcheck // It ends when the listener is closed.
	go func() {
		for lines := bufio.NewScanner(pasted); lines.Scan(); {
			if address, err := url.Parse(strings.TrimSpace(lines.Text())); err == nil && offer(address.Query()) {
				return
			}
		}
	}()
	visit()
	select {
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	case query := <-answers:
		if query.Get("code") == "" {
			return nil, fmt.Errorf("the server refused: %s %s", query.Get("error"), query.Get("error_description"))
		}
		return query, nil
	}
}
