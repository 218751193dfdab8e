package direct_test

import (
	"bufio"
	"context"
	"crypto/tls"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/argfence/argfence/internal/surface/direct"
)

func usual() *http.Transport {
	t := http.DefaultTransport.(*http.Transport).Clone()
	t.Proxy, t.MaxIdleConnsPerHost = nil, 8
	return t
}

// post returns a response's status and its whole body.
func post(ctx context.Context, t http.RoundTripper, to, body string) (int, string, error) {
	r, _ := http.NewRequestWithContext(ctx, http.MethodPost, to, strings.NewReader(body))
	r.Header.Set("X-Key", "k")
	resp, err := t.RoundTrip(r)
	if err != nil {
		return 0, "", err
	}
	defer resp.Body.Close()
	text, err := io.ReadAll(resp.Body)
	return resp.StatusCode, string(text), err
}

func wantAnswer(t *testing.T, transport http.RoundTripper, to, body, want string) {
	t.Helper()
	if _, got, err := post(t.Context(), transport, to, body); err != nil || got != want {
		t.Errorf("got %.80q, %v; want %.80q", got, err, want)
	}
}

// echo starts a server that repeats each request, and counts its connections.
func echo(t *testing.T, secure bool) (*httptest.Server, *direct.Transport, *atomic.Int32) {
	conns := new(atomic.Int32)
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		_, _ = io.WriteString(w, r.RequestURI+" "+r.Header.Get("X-Key")+" "+string(body))
	}))
	server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			conns.Add(1)
		}
	}
	t.Cleanup(server.Close)
	base := usual()
	server.EnableHTTP2 = secure
	if secure {
		server.TLS = &tls.Config{NextProtos: []string{"h2", "http/1.1"}}
		server.StartTLS()
		base.TLSClientConfig = server.Client().Transport.(*http.Transport).TLSClientConfig
	} else {
		server.Start()
	}
	return server, direct.New(base), conns
}

func plainAndSecure(t *testing.T, test func(t *testing.T, secure bool)) {
	t.Run("http", func(t *testing.T) { test(t, false) })
	t.Run("https", func(t *testing.T) { test(t, true) })
}

func TestConnectionIsReusedUntilTheServerClosesIt(t *testing.T) {
	plainAndSecure(t, func(t *testing.T, secure bool) {
		server, transport, conns := echo(t, secure)
		for round := int32(1); round <= 3; round++ {
			for _, size := range []int{0, 10, 20 << 10, 3 << 20} {
				body := strings.Repeat("x", size)
				wantAnswer(t, transport, server.URL+"/a%20b?c=d", body, "/a%20b?c=d k "+body)
			}
			if conns.Load() != round {
				t.Fatalf("round %d ends with %d connections", round, conns.Load())
			}
			server.CloseClientConnections()
		}
	})
}

func TestEachCallerGetsItsOwnResponse(t *testing.T) {
	plainAndSecure(t, func(t *testing.T, secure bool) {
		server, transport, _ := echo(t, secure)
		var callers sync.WaitGroup
		for i := range 24 {
			callers.Go(func() {
				for n := range 20 {
					body := strings.Repeat(string(rune('a'+i)), n*700)
					wantAnswer(t, transport, server.URL, body, "/ k "+body)
				}
			})
		}
		callers.Wait()
	})
}

func TestUnknownCertificateIsRefused(t *testing.T) {
	server, _, _ := echo(t, true)
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	_, _, err := post(t.Context(), direct.New(usual()), server.URL, "key")
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); !ok {
		t.Errorf("got %v", err)
	}
}

func TestProxyIsUsed(t *testing.T) {
	server, _, _ := echo(t, false)
	base := usual()
	via, _ := url.Parse(server.URL)
	base.Proxy = http.ProxyURL(via)
	wantAnswer(t, direct.New(base), "http://model.test/v1", "x", "http://model.test/v1 k x")
}

// raw starts a server that answers each request's headers with the given bytes, and then calls next.
func raw(t *testing.T, answer string, next func(net.Conn)) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go func() {
				defer conn.Close()
				if _, err := http.ReadRequest(bufio.NewReader(conn)); err == nil {
					_, _ = io.WriteString(conn, answer)
					next(conn)
				}
			}()
		}
	}()
	return "http://" + listener.Addr().String()
}

func hangUp(net.Conn)      {}
func listen(conn net.Conn) { _, _ = io.Copy(io.Discard, conn) }

const ok = "HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok"

func TestOddServers(t *testing.T) {
	for name, c := range map[string]struct {
		answer string
		next   func(net.Conn)
		want   string // empty for an error
	}{
		"early hints":             {"HTTP/1.1 103 Early Hints\r\n\r\n" + ok, hangUp, "ok"},
		"a second response":       {ok + "HTTP/1.1 200 OK\r\nContent-Length: 5\r\n\r\nother", listen, "ok"},
		"closing, announced":      {"HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: 2\r\n\r\nok", listen, "ok"},
		"a body that ends by EOF": {"HTTP/1.0 200 OK\r\n\r\nok", hangUp, "ok"},
		"a short body":            {"HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\nok", hangUp, ""},
		"a cut chunk":             {"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nok\r\n", hangUp, ""},
		"endless headers":         {"HTTP/1.1 200 OK\r\n" + strings.Repeat("A: b\r\n", 1<<18), listen, ""},
		"endless hints":           {strings.Repeat("HTTP/1.1 103 Early Hints\r\n\r\n", 1<<16), listen, ""},
		"no answer":               {"", hangUp, ""},
	} {
		t.Run(name, func(t *testing.T) {
			to, transport := raw(t, c.answer, c.next), direct.New(usual())
			tries := 2 // the second must not meet what the first left behind
			if name == "early hints" {
				tries = 1
			}
			for range tries {
				if _, got, err := post(t.Context(), transport, to, "x"); (err != nil) != (c.want == "") || err == nil && got != c.want {
					t.Fatalf("got %q, %v", got, err)
				}
			}
		})
	}
}

func TestRefusalBeforeTheRequestIsRead(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusRequestEntityTooLarge) }))
	defer server.Close()
	if status, _, err := post(t.Context(), direct.New(usual()), server.URL, strings.Repeat("x", 64<<20)); status != http.StatusRequestEntityTooLarge {
		t.Errorf("got %d, %v", status, err)
	}
}

func TestContextEndsAStall(t *testing.T) {
	cause := errors.New("enough")
	for name, c := range map[string]struct {
		answer string
		size   int
	}{"writing": {"", 64 << 20}, "headers": {"HTTP/1.1 200", 1}, "body": {"HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\nok", 1}} {
		t.Run(name, func(t *testing.T) {
			ctx, cancel := context.WithCancelCause(t.Context())
			to := raw(t, c.answer, func(net.Conn) {
				cancel(cause)
				<-t.Context().Done()
			})
			if _, _, err := post(ctx, direct.New(usual()), to, strings.Repeat("x", c.size)); !errors.Is(err, cause) {
				t.Errorf("got %v", err)
			}
		})
	}
}

func TestUnreadResponseIsNotLeftForTheNextCaller(t *testing.T) {
	server, transport, _ := echo(t, false)
	r, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, server.URL, strings.NewReader(strings.Repeat("x", 1<<20)))
	resp, err := transport.RoundTrip(r)
	if err != nil {
		t.Fatal(err)
	}
	resp.Body.Close()
	wantAnswer(t, transport, server.URL, "y", "/ k y")
}

func TestRefusalByAServerThatNeitherReadsNorCloses(t *testing.T) {
	to := raw(t, "HTTP/1.1 401 Unauthorized\r\nContent-Length: 2\r\n\r\nno", func(net.Conn) { <-t.Context().Done() })
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Second)
	defer cancel()
	if status, text, err := post(ctx, direct.New(usual()), to, strings.Repeat("x", 64<<20)); status != http.StatusUnauthorized || text != "no" {
		t.Errorf("got %d %q, %v", status, text, err)
	}
}

func TestSurplusInsideTLSIsNotLeftForTheNextCaller(t *testing.T) {
	long := strings.Repeat("x", 12<<10) // so that it is read around the buffer
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		conn, _, _ := http.NewResponseController(w).Hijack()
		defer conn.Close()
		_, _ = io.WriteString(conn, "HTTP/1.1 200 OK\r\nContent-Length: 12288\r\n\r\n"+long+ok)
		listen(conn)
	}))
	server.TLS = &tls.Config{DynamicRecordSizingDisabled: true}
	server.StartTLS()
	defer server.Close()
	base := usual()
	base.TLSClientConfig = server.Client().Transport.(*http.Transport).TLSClientConfig
	transport := direct.New(base)
	for range 2 {
		r, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, server.URL, strings.NewReader("x"))
		resp, err := transport.RoundTrip(r)
		if err != nil {
			t.Fatal(err)
		}
		got := make([]byte, 32<<10)
		n, _ := io.ReadFull(resp.Body, got)
		resp.Body.Close()
		if string(got[:n]) != long {
			t.Errorf("got %.20q", got[:n])
		}
	}
}

func TestSlowReaderGetsTheWholeRequest(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.WriteHeader(http.StatusEarlyHints)
		time.Sleep(1500 * time.Millisecond)
		n, _ := io.Copy(io.Discard, r.Body)
		http.Error(w, strconv.FormatInt(n>>20, 10), http.StatusTooManyRequests)
	}))
	defer server.Close()
	transport := direct.New(usual())
	wantAnswer(t, transport, server.URL, strings.Repeat("x", 64<<20), "64\n")
	wantAnswer(t, transport, server.URL, "x", "0\n")
}
