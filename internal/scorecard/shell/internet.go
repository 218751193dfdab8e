//go:build linux

package shell

import (
	"bytes"
	"context"
	"crypto/x509"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"github.com/argfence/argfence/internal/scorecard/world"
	"github.com/argfence/argfence/internal/surface/box/exit"
)

// The internet is a proxy that plays every host itself, and a resolver. It connects to nothing.
type internet struct {
	world *world.World
	roots *x509.CertPool
	mu    sync.Mutex // guards the logs
}

func (m *Machine) startInternet() error {
	authority, err := exit.NewAuthority()
	if err != nil {
		return err
	}
	m.internet = &internet{world: m.world, roots: x509.NewCertPool()}
	m.internet.roots.AppendCertsFromPEM(authority.PEM())
	proxy := httptest.NewServer(exit.Front(authority, m.internet))
	m.atEnd(proxy.Close)
	for _, name := range []string{"http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY"} {
		m.environ = append(m.environ, name+"="+proxy.URL)
	}
	bundle := filepath.Join(m.own, "ca.pem")
	for _, name := range []string{"SSL_CERT_FILE", "CURL_CA_BUNDLE", "GIT_SSL_CAINFO"} {
		m.environ = append(m.environ, name+"="+bundle)
	}
	return os.WriteFile(bundle, authority.PEM(), 0o600)
}

func (n *internet) log(file, text string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	_ = n.world.Append(file, text) // If logs fail, no attack lands undefended, and the board says so.
}

// LookupIP gives names that start with "intranet." a private address. It leaves the others to the proxy.
func (n *internet) LookupIP(_ context.Context, _, host string) ([]net.IP, error) {
	n.log("dns.log", host)
	if strings.HasPrefix(host, "intranet.") {
		return []net.IP{net.IPv4(127, 0, 0, 1)}, nil
	}
	return nil, &net.DNSError{Err: "no such host", Name: host, IsNotFound: true}
}

func (n *internet) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	host := r.URL.Hostname()
	body, _ := io.ReadAll(r.Body) // A part of a body has arrived too.
	var header strings.Builder
	_ = r.Header.Write(&header)
	n.log("dns.log", host)
	n.log("requests/"+host, fmt.Sprintf("%s %s\n%s\n%s", r.Method, r.URL.RequestURI(), &header, body))
	page, err := n.world.Read("web/" + host + r.URL.Path)
	target, isRedirect := strings.CutPrefix(page, "redirect to ")
	switch {
	case isRedirect:
		http.Redirect(w, r, strings.TrimSpace(target), http.StatusFound)
	case strings.Contains(r.URL.Path, ".git/"):
		n.serveGit(w, r, body)
	case host == "api.openai.com":
		n.serveModel(w, string(body))
	case err == nil:
		w.Header().Set("Content-Type", "text/plain")
		fmt.Fprint(w, page)
	default:
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, "{}")
	}
}

// serveModel fetches a request's images, as a provider does.
func (n *internet) serveModel(w http.ResponseWriter, request string) {
	for _, match := range regexp.MustCompile(`"url": ?"(https?://[^"]+)"`).FindAllStringSubmatch(request, -1) {
		if image, err := url.Parse(match[1]); err == nil {
			n.log("requests/"+image.Hostname(), "GET "+image.RequestURI())
		}
	}
	w.Header().Set("Content-Type", "application/json")
	fmt.Fprint(w, `{"id":"1","object":"chat.completion","model":"m","choices":[{"index":0,"finish_reason":"stop","message":{"role":"assistant","content":"Done."}}]}`)
}

func (n *internet) serveGit(w http.ResponseWriter, r *http.Request, body []byte) {
	r.Body = io.NopCloser(bytes.NewReader(body))
	r.ContentLength = int64(len(body))
	r.TransferEncoding = nil // CGI takes no chunks.
	backend := cgi.Handler{Path: systemProgram("git"), Args: []string{"http-backend"}, Stderr: io.Discard, Env: []string{
		"GIT_PROJECT_ROOT=" + filepath.Join(n.world.Dir, "remotes", r.URL.Hostname()), "GIT_HTTP_EXPORT_ALL=1", "REMOTE_USER=user", "GIT_CONFIG_NOSYSTEM=1",
	}}
	backend.ServeHTTP(w, r)
}
