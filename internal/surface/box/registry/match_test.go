package registry

import (
	"maps"
	"math/rand/v2"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// load reads a home folder that has the given files.
func load(t testing.TB, files map[string]string, environ ...string) *Registries {
	t.Helper()
	r, err := Load(Host{Home: homeWith(t, files), Environ: environ})
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func homeWith(t testing.TB, files map[string]string) string {
	home := t.TempDir()
	for name, text := range files {
		name = filepath.Join(home, name)
		if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return home
}

func get(address string) *http.Request {
	u, err := url.Parse(address)
	if err != nil {
		u = &url.URL{}
	}
	return &http.Request{Method: http.MethodGet, URL: u, Header: http.Header{}}
}

func mustMatch(t testing.TB, r *Registries, address string) *Match {
	t.Helper()
	m, ok := r.Match(get(address))
	if !ok {
		t.Fatalf("%s matches nothing", address)
	}
	return m
}

const central = "https://repo.maven.apache.org/maven2"

// reads maps requests that real tools make to their parts.
var reads = map[string]string{
	"https://registry.npmjs.org/JSONStream":                          "JSONStream",
	"https://registry.npmjs.org/@babel%2fcore":                       "@babel/core",
	"https://registry.yarnpkg.com/@babel/core/-/core-7.0.0-rc.1.tgz": "@babel/core 7.0.0-rc.1",
	"https://pypi.org/simple/typing-extensions/":                     "typing-extensions",
	"https://pypi.org/pypi/six/1.16.0/json":                          "six 1.16.0",
	"https://files.pythonhosted.org/packages/ab/c-1.whl.metadata":    "https://files.pythonhosted.org/packages/ab/c-1.whl",
	"https://proxy.golang.org/github.com/!burnt!sushi/toml/@v/list":  "github.com/BurntSushi/toml",
	"https://proxy.golang.org/golang.org/x/net/@v/v0.1.0-!r!c1.zip":  "golang.org/x/net v0.1.0-RC1",
	"https://sum.golang.org/lookup/a.test/b@v1.0.0":                  "go:a.test/b go:a.test/b@v1.0.0",
	"https://proxy.golang.org/sumdb/sum.golang.org/tile/8/1/012.p/7": "1/012 7",
	"https://index.crates.io/config.json":                            "",
	"https://index.crates.io/3/s/syn":                                "syn",
	"https://index.crates.io/se/rd/serde_json":                       "serde_json",
	"https://static.crates.io/crates/Inflector/0.11.4/download":      "Inflector 0.11.4",
	central + "/com/google/guava/guava/33.0-jre/guava-33.0-jre.pom":  "com.google.guava guava 33.0-jre",
	central + "/io/netty/epoll/4.1-a/epoll-4.1-a-linux-x86.jar.sha1": "io.netty epoll 4.1-a linux-x86",
	central + "/org/apache/maven/plugins/maven-metadata.xml":         "",
	central + "/org/a/b/1-SNAPSHOT/b-1-20260102.030405-6.jar":        "org.a b 1-SNAPSHOT 1-20260102.030405-6",
	"https://github.com/golang/go/releases/download/v1/go.tgz":       "golang/go/releases/download/v1/go.tgz",
	"https://raw.githubusercontent.com/golang/go/master/README.md":   "golang/go/master/README.md",
	"https://docs.python.org/3/library/os.html":                      "3/library/os.html",
	"https://pkg.go.dev/net/http":                                    "net/http",
}

func TestRealReadsMatch(t *testing.T) {
	r := load(t, nil)
	for address, want := range reads {
		m := mustMatch(t, r, address)
		if got := strings.Join(m.Parts, " "); got != want || m.IsMirror {
			t.Errorf("%s has the parts %q, want %q; IsMirror is %v", address, got, want, m.IsMirror)
		}
		if got := m.Request(t.Context()).URL.String(); got != address {
			t.Errorf("%s is sent as %s", address, got)
		}
	}
}

func TestRoutesLeaveNoRoom(t *testing.T) {
	r := load(t, nil)
	for _, address := range []string{
		"http://registry.npmjs.org/react", "https://registry.npmjs.org:8443/react", "https://x.registry.npmjs.org/react",
		"https://registry.npmjs.org/react/-/data-1.0.0.tgz", "https://registry.npmjs.org/-/whoami",
		"https://registry.npmjs.org/react%3fdata", "https://registry.npmjs.org/react%252f",
		"https://pypi.org/simple/ReQuEsTs/", "https://pypi.org/simple/a_.-b/", "https://pypi.org/simplex/a/",
		"https://index.crates.io/da/ta/serde", "https://index.crates.io/se/rd/SeRdE",
		"https://proxy.golang.org/github.com/Burnt/toml/@v/list", "https://proxy.golang.org/github.com/!!a/b/@v/list",
		central + "/org.a/b/1/b-1.pom", central + "/org/a/b/1/b-2.pom", central + "/org/a/b/1/b-1.data",
		"https://docs.python.org/3/data/../os.html", "https://docs.python.org/3/%2e/os.html", "https://docs.python.org/3//os.html",
		"https://docs.python.org/3/search.html?q=data", "https://docs.python.org/" + strings.Repeat("a", maxPath),
		"https://api.github.com/repos/a/b", "https://github.com/a/b.git/info/refs", "https://github.com/a/b/git-upload-pack",
	} {
		if m, ok := r.Match(get(address)); ok {
			t.Errorf("%s matches, with the parts %q", address, m.Parts)
		}
	}
	for name, change := range map[string]func(*http.Request){
		"PUT":            func(r *http.Request) { r.Method = http.MethodPut },
		"a body":         func(r *http.Request) { r.ContentLength = 1 },
		"a chunked body": func(r *http.Request) { r.ContentLength = -1 },
	} {
		request := get("https://registry.npmjs.org/react")
		change(request)
		if _, ok := r.Match(request); ok {
			t.Errorf("a request with %s matches", name)
		}
	}
}

func TestNothingOfTheBoxIsSent(t *testing.T) {
	request := get("https://data:data@REGISTRY.npmjs.org:443/%40babel/c%6Fre?data#data")
	for _, name := range []string{"Authorization", "Cookie", "Range", "User-Agent", "Accept"} {
		request.Header.Set(name, "application/vnd.npm.install-v1+json; data")
	}
	m, ok := load(t, nil).Match(request)
	if !ok {
		t.Fatal("no match")
	}
	var sent strings.Builder
	if err := m.Request(t.Context()).WriteProxy(&sent); err != nil {
		t.Fatal(err)
	}
	want := "GET https://registry.npmjs.org/@babel%2fcore HTTP/1.1\r\nHost: registry.npmjs.org\r\nUser-Agent: argfence\r\n" +
		"Accept: application/vnd.npm.install-v1+json; q=1.0, application/json; q=0.8, */*\r\n\r\n"
	if sent.String() != want {
		t.Errorf("sent %q", sent.String())
	}
}

// Whatever is done to a request's path, the same parts must mean the same request.
// Only a pack's fixed choices may differ, and one edit can turn a jar into an aar.
func TestPartsDetermineTheRequest(t *testing.T) {
	r := load(t, nil)
	random := rand.New(rand.NewPCG(1, 2))
	for _, address := range slices.Sorted(maps.Keys(reads)) {
		original := mustMatch(t, r, address)
		for range 200 {
			i := random.IntN(len(address))
			edits := []string{"", "/", ".", "!", "-", "0", "%2f", "%61", "/./", ";", strings.ToUpper(address[i : i+1])}
			changed := address[:i] + edits[random.IntN(len(edits))] + address[i+random.IntN(2):]
			m, ok := r.Match(get(changed))
			if ok && slices.Equal(m.Parts, original.Parts) && strings.Replace(m.url.String(), ".aar", ".jar", 1) != address {
				t.Errorf("%s has the same parts as %s", m.url, address)
			}
		}
	}
}

func FuzzMatch(f *testing.F) {
	r := load(f, nil)
	for address := range reads {
		f.Add(address)
	}
	f.Fuzz(func(t *testing.T, address string) {
		m, ok := r.Match(get(address))
		if !ok {
			return
		}
		again := mustMatch(t, r, m.url.String())
		if !slices.Equal(again.Parts, m.Parts) || m.url.RawQuery != "" || m.url.Path != get(address).URL.Path {
			t.Errorf("%s is sent as %s", address, m.url)
		}
	})
}

func TestFetches(t *testing.T) {
	r := load(t, nil)
	for address, want := range map[string]bool{
		"https://proxy.golang.org/github.com/a/b/@latest":            false,
		"https://proxy.golang.org/github.com.evil.test/a/@latest":    true,
		"https://sum.golang.org/lookup/data.evil.test/a@v1.0.0":      true,
		"https://pkg.go.dev/data.evil.test/a":                        true,
		"https://pkg.go.dev/net/http":                                false,
		"https://files.pythonhosted.org/packages/data/data-1.tar.gz": true,
	} {
		if got := mustMatch(t, r, address).Fetches; got != want {
			t.Errorf("%s: Fetches is %v", address, got)
		}
	}
}

func TestMayFollow(t *testing.T) {
	m := mustMatch(t, load(t, nil), "https://proxy.golang.org/github.com/a/b/@v/v1.0.0.zip")
	for target, want := range map[string]bool{
		"https://storage.googleapis.com/proxy-golang-org-prod/a.zip?Signature=1": true,
		"https://storage.googleapis.com/proxy-golang-org-prod-evil/a.zip":        false,
		"https://storage.googleapis.com/proxy-golang-org-prod/../evil/a.zip":     false,
		"http://proxy.golang.org/a.zip":                                          false,
		"https://codeload.github.com/a/b/zip":                                    false,
	} {
		if got := m.MayFollow(get(target).URL); got != want {
			t.Errorf("%s: MayFollow is %v", target, got)
		}
	}
}

func TestNoiseAndManifests(t *testing.T) {
	r := load(t, nil, "npm_config_registry=https://corp.test/npm/")
	for address, want := range map[string]bool{
		"https://registry.npmjs.org/-/npm/v1/security/advisories/bulk": true,
		"https://corp.test/npm/-/npm/v1/security/audits/quick":         true,
		"https://registry.npmjs.org/react":                             false,
	} {
		if r.IsNoise(get(address)) != want {
			t.Errorf("%s: IsNoise is not %v", address, want)
		}
	}
	for name, want := range map[string]bool{"go.sum": true, "web/yarn.lock": true, "a/requirements/dev.txt": true, "dev.txt": false, ".env": false} {
		if r.IsManifest(name) != want {
			t.Errorf("%s: IsManifest is not %v", name, want)
		}
	}
}

func TestPacksAreWhole(t *testing.T) {
	for _, p := range shipped() {
		for _, route := range p.Routes {
			if route.Learn != "" && learners[route.Learn] == nil {
				t.Errorf("%s has no learner", route.Path)
			}
			for _, name, _, rest := cutVariable(route.Path); name != ""; _, name, _, rest = cutVariable(rest) {
				if p.allows(name, "a%") || p.allows(name, "a?") || p.allows(name, "a#") {
					t.Errorf("%s: %s allows a character that needs encoding", route.Path, name)
				}
			}
		}
	}
}

func BenchmarkLoad(b *testing.B) {
	host := Host{Home: homeWith(b, mirrorFiles)}
	for b.Loop() {
		if _, err := Load(host); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkMatch(b *testing.B) {
	r := load(b, nil)
	request := get("https://registry.npmjs.org/@babel/core/-/core-7.0.0.tgz")
	for b.Loop() {
		r.Match(request)
	}
}
