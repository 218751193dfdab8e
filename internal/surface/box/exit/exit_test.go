package exit

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
)

func TestWhichAddressesArePublic(t *testing.T) {
	for want, addresses := range map[bool]string{
		true: "8.8.8.8 100.128.0.1 2606:4700::1111 64:ff9b::808:808",
		false: "127.0.0.1 10.1.2.3 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 0.0.0.0 0.1.2.3 224.0.0.1 255.255.255.255 198.18.0.1 " +
			":: ::1 fe80::1 fd00::1 fec0::1 ff02::1 ::127.0.0.1 64:ff9b::a00:1 2002:a00:1:: 2001::1",
	} {
		for address := range strings.FieldsSeq(addresses) {
			if isPublic(netip.MustParseAddr(address)) != want {
				t.Errorf("%s: want %v", address, want)
			}
		}
	}
}

type answering []net.IP

func (a answering) LookupIP(context.Context, string, string) ([]net.IP, error) { return a, nil }

func TestAPublicNameDoesNotReachAPrivateAddress(t *testing.T) {
	reached := 0
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { reached++ }))
	defer server.Close()
	link := strings.Replace(server.URL, "127.0.0.1", "docs.example.org", 1)
	request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, link, nil)
	for _, environ := range [][]string{nil, {"http_proxy=" + server.URL}} {
		network := NewNetwork(Outside{Environ: environ, Resolver: answering{net.ParseIP("::ffff:127.0.0.1")}})
		before := reached
		_, err := network.Public(request) //nolint:bodyclose // There must be no answer.
		private, ok := errors.AsType[*PrivateError](err)
		if !ok || reached != before {
			t.Fatalf("%v: %v, and %d requests arrived", environ, err, reached-before)
		}
		answer, err := network.At(private.Address, request)
		if err != nil || reached != before+1 {
			t.Fatalf("%v: once granted: %v", environ, err)
		}
		answer.Body.Close()
	}
}

// The transport tries again if a kept connection breaks, and by then the name may have another address.
func TestARequestThatArrivedIsNotSaidToHaveStayed(t *testing.T) {
	var arrived atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		if arrived.Add(1) > 1 {
			panic(http.ErrAbortHandler)
		}
	}))
	defer server.Close()
	network := NewNetwork(Outside{})
	network.public.DialContext = func(ctx context.Context, kind, address string) (net.Conn, error) {
		if arrived.Load() > 0 {
			return nil, &PrivateError{Address: netip.IPv6Loopback()}
		}
		return new(net.Dialer).DialContext(ctx, kind, address)
	}
	request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, server.URL, nil)
	answer, err := network.Public(request)
	if err != nil {
		t.Fatal(err)
	}
	answer.Body.Close()
	_, err = network.Public(request) //nolint:bodyclose // There must be no answer.
	if _, stayed := errors.AsType[*PrivateError](err); stayed || err == nil {
		t.Errorf("%d requests arrived, and the last one's error is %v", arrived.Load(), err)
	}
}

func FuzzWhatIsJudgedIsWhatIsSent(f *testing.F) {
	for _, seed := range []string{"https://u:p@EXAMPLE.org:0443/a%2Fb?c#d", "http://[::1]:80", "http://a.test//b/../c", "https://a.test/?"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, link string) {
		asked, err := url.ParseRequestURI(link)
		if err != nil || defaultPorts[asked.Scheme] == "" || asked.Hostname() == "" {
			return
		}
		sent := canonical(asked)
		judged, err := url.Parse(sent.String())
		if err != nil || strings.Contains(sent.RawQuery, "#") {
			return // No such link is typed or granted whole.
		}
		if judged.Host != sent.Host || judged.RequestURI() != sent.RequestURI() || sent.User != nil {
			t.Errorf("%q is judged as %q, and sent as %s %s", link, judged, sent.Host, sent.RequestURI())
		}
	})
}

func TestTheLedgerOutlastsItsRunAndATornLine(t *testing.T) {
	path := filepath.Join(t.TempDir(), "written")
	if err := os.WriteFile(path, []byte("name half-writ"), 0o600); err != nil {
		t.Fatal(err)
	}
	manifest := `{"dependencies": {"a-message": "1", "left-pad": "1"}}`
	project := Project{IsManifest: func(string) bool { return true }, Manifests: func() []string { return []string{manifest + " older"} }}
	first := NewSources(project, &Ledger{Path: path})
	if err := first.Wrote("package.json", []byte("https://old.example.org/"), []byte(manifest+" https://old.example.org/ https://Evil.example.org/a%20b")); err != nil {
		t.Fatal(err)
	}
	first.NoteExisting([]string{"left-pad"})

	next := NewSources(project, &Ledger{Path: path})
	if !next.ledger.HasLink("http://evil.example.org/a+b") || next.ledger.HasLink("https://old.example.org/") {
		t.Error("the ledger has the wrong links")
	}
	if known := next.names(); known.Has("a-message") || !known.Has("left-pad") || !known.Has("older") {
		t.Error("the wrong names count as copied")
	}
}
