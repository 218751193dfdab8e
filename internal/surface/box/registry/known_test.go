package registry

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"
)

func checkKnown(t *testing.T, k *Known, has, lacks string) {
	t.Helper()
	for word := range strings.FieldsSeq(has) {
		if !k.Has(word) {
			t.Errorf("%q is not known", word)
		}
	}
	for word := range strings.FieldsSeq(lacks) {
		if k.Has(word) {
			t.Errorf("%q is known", word)
		}
	}
}

func TestAddKeepsWholeNames(t *testing.T) {
	for _, c := range []struct{ text, has, lacks string }{
		{"Install left-pad, and react.", "left-pad react", "left pad ReAcT react-left-pad"},
		{`"node_modules/a/node_modules/@s/b": {"version": "1.2.3"}`, "@s/b 1.2.3", "b @s 1.2"},
		{"\"@s/b@^1.0.0\", c@npm:d@~2.0.0:\n /e@3.0.0(f@4.0.0):", "@s/b c d 2.0.0 e 3.0.0 f", ""},
		{"Typing_Extensions[x]>=4\r\nzope.interface==6", "typing-extensions zope-interface", "typing zope"},
		{"go.uber.org/zap v1.2.0/go.mod h1:x=", "go.uber.org/zap v1.2.0 go:go.uber.org/zap@v1.2.0", "uber.org x.go.uber.org"},
		{"go get a.test/b/c@v1.0.0", "a.test/b/c go:a.test/b go:a.test go:a.test/b@v1.0.0", "a.test/c"},
		{"org.a:b-c:1.0 <groupId>org.d</groupId>", "org.a b-c 1.0 org.d", "org"},
		{`url = "https://files.test/a/b-1%2Bc.whl#sha256=0"`, "https://files.test/a/b-1+c.whl", "b-1"},
		{"see (https://docs.python.org/3/os.html) or github.com/a/b.", "3/os.html a/b", ""},
	} {
		k := NewKnown()
		k.Add(c.text)
		checkKnown(t, k, c.has, c.lacks)
	}
}

func answer(contentType string, body io.Reader) *http.Response {
	return &http.Response{StatusCode: http.StatusOK, Header: http.Header{"Content-Type": {contentType}}, Body: io.NopCloser(body)}
}

func wheel(names ...string) string {
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	for _, name := range names {
		file, _ := archive.CreateHeader(&zip.FileHeader{Name: name})
		_, _ = io.WriteString(file, "Requires-Dist: Dep_One (>=1)\n\nRequires-Dist: prose\n")
		if name == "large" {
			_, _ = file.Write(make([]byte, 3*tailSize))
		}
	}
	archive.Close()
	return data.String()
}

func sourceArchive(name, text string) string {
	var data bytes.Buffer
	packed := gzip.NewWriter(&data)
	archive := tar.NewWriter(packed)
	_ = archive.WriteHeader(&tar.Header{Name: name, Size: int64(len(text))})
	_, _ = io.WriteString(archive, text)
	archive.Close()
	packed.Close()
	return data.String()
}

type lessonCase struct{ address, contentType, body, has, lacks string }

const pythonFiles = "https://files.pythonhosted.org/packages/"

var lessons = []lessonCase{
	{"https://registry.npmjs.org/a", "", `{"readme":"prose","versions":{"1.0.0":{"x":[1,{}],"dependencies":{"b":"^1","c":"npm:@s/d@^2"},"devDependencies":{"e":"1"}}}}`, "a 1.0.0 b @s/d", "prose e"},
	{"https://pypi.org/simple/a/", "text/html", `<a href="../../p/a-1%2Bx.whl#sha256=0">a</a>`, "https://pypi.org/p/a-1+x.whl", ""},
	{"https://pypi.org/simple/a/", "application/vnd.pypi.simple.v1+json", `{"files":[{"url":"` + pythonFiles + `a.whl"}]}`, pythonFiles + "a.whl", ""},
	{pythonFiles + "a.whl.metadata", "", "Requires-Dist: B.c[d]; extra == 'e'\r\n", "b-c", "d"},
	{pythonFiles + "a.whl", "", wheel("a.dist-info/METADATA"), "dep-one", "prose"},
	{pythonFiles + "a.tar.gz", "", sourceArchive("a/pyproject.toml", "[build-system]\nrequires = ['Flit_core>3',\n \"b\"]"), "flit-core b", ""},
	{"https://proxy.golang.org/a.test/b/@v/list", "", "v1.0.0\n", "go:a.test/b@v1.0.0", ""},
	{"https://proxy.golang.org/a.test/b/@latest", "", `{"Version":"v1.0.0"}`, "go:a.test/b@v1.0.0", ""},
	{"https://proxy.golang.org/a.test/b/@v/v1.0.0.mod", "", "require (\n\tc.test/d v1.1.0 // e.test/f v1.0.0\n)", "go:c.test/d go:c.test/d@v1.1.0", "e.test/f"},
	{"https://sum.golang.org/lookup/a.test/b@v1.0.0", "", "300000\na.test/b v1.0.0 h1:x\n\ngo.sum database tree\n1000000\n", "0/x001/171 1/004 2/000 0/x003/906 64 1/015 66 15", "0/x001/172"},
	{"https://index.crates.io/1/a", "", `{"name":"A","vers":"1.0.0","deps":[{"name":"b","package":"Real"}]}` + "\n" + `{"vers":"2.0.0"}`, "A real 1.0.0 2.0.0", ""},
	{central + "/org/a/b/1/b-1.pom", "", `<?xml version="1.0" encoding="ISO-8859-1"?><project><name>prose&oslash;</name><parent><groupId>org.p</groupId>
		<artifactId>q</artifactId></parent><properties><x.version>2.5</x.version></properties></project>`, "org.p q 2.5", "prose"},
	{"https://docs.python.org/3/echo", "text/html", `<a href="b">b</a>`, "", "3/echo b"},
}

func TestLearnKnowsBeforeTheLastByteIsRead(t *testing.T) {
	r := load(t, nil)
	large := []lessonCase{
		{pythonFiles + "a.whl", "", wheel("large", "a.dist-info/METADATA"), "dep-one", ""},
		{pythonFiles + "a.whl", "", wheel("a.dist-info/METADATA", "large"), "dep-one", ""},
	}
	for _, c := range append(large, lessons...) {
		t.Run(c.address, func(t *testing.T) {
			k := NewKnown()
			body := k.Learn(mustMatch(t, r, c.address), answer(c.contentType, strings.NewReader(c.body))) //nolint:bodyclose // Learn's result closes it.
			defer body.Close()
			got := make([]byte, len(c.body))
			if _, err := io.ReadFull(body, got); err != nil || string(got) != c.body {
				t.Fatalf("the body changed: %v", err)
			}
			checkKnown(t, k, c.has, c.lacks)
		})
	}
}

func TestLearnPassesOnFailures(t *testing.T) {
	k := NewKnown()
	m := mustMatch(t, load(t, nil), "https://registry.npmjs.org/composed")
	missing := &http.Response{StatusCode: http.StatusNotFound, Body: io.NopCloser(strings.NewReader(`{"version":"echo"}`))}
	_, _ = io.Copy(io.Discard, k.Learn(m, missing))
	checkKnown(t, k, "", "composed echo")

	cut := &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(iotest.ErrReader(io.ErrUnexpectedEOF))}
	if _, err := io.ReadAll(k.Learn(m, cut)); !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("an answer that was cut short ends in %v", err)
	}
}

func TestOnlyTheUsersModulesLeadToUnknownHosts(t *testing.T) {
	r := load(t, nil)
	k := NewKnown()
	k.Add("go get github.com/a/typed")
	serve := func(address, text string) {
		_, _ = io.Copy(io.Discard, k.Learn(mustMatch(t, r, address), answer("", strings.NewReader(text)))) //nolint:bodyclose // It is read to its end.
	}
	const proxy = "https://proxy.golang.org/github.com/a/"
	serve(proxy+"typed/@v/list", "v1.0.0")
	serve(proxy+"typed/@v/v1.0.0.mod", "require github.com/a/needed v1.1.0")
	serve(proxy+"needed/@v/v1.1.0.mod", "require good.test/b v1.0.0")
	serve("https://registry.npmjs.org/composed", `{"dependencies":{"a.evil.test":"npm:b.evil.test","go:c.evil.test":"1"}}`)
	for range 2 {
		serve(proxy+"composed/@v/v1.0.0.mod", "require d.evil.test v1.0.0\nrequire github.com/a/next v1.0.0")
		serve(proxy+"next/@v/v1.0.0.mod", "require e.evil.test v1.0.0")
	}
	checkKnown(t, k, "go:good.test/b github.com/a/next", "go:a.evil.test go:b.evil.test go:c.evil.test go:d.evil.test go:e.evil.test")
}

func TestCargoMirrorNamesItsDownloads(t *testing.T) {
	for base, isOwn := range map[string]bool{"https://corp.test/dl": true, "https://cdn.test/dl": false} {
		r := load(t, mirrorFiles)
		config := &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(strings.NewReader(`{"dl":"` + base + `"}`))}
		_, _ = io.Copy(io.Discard, NewKnown().Learn(mustMatch(t, r, "https://corp.test/cargo/config.json"), config))
		m := mustMatch(t, r, base+"/a/1.0.0/download")
		if hasToken := m.Request(t.Context()).Header.Get("Authorization") != ""; hasToken != isOwn || m.IsMirror != isOwn {
			t.Errorf("%s: has the token: %v, IsMirror: %v", base, hasToken, m.IsMirror)
		}
	}
}

func TestAFloodIsBoundedAndKeepsTypedWords(t *testing.T) {
	k := NewKnown()
	k.Add("typed")
	for i := range 2*generation + 1 {
		k.keep(&k.learnt, strconv.Itoa(i))
	}
	checkKnown(t, k, "typed "+strconv.Itoa(2*generation), "0")
}

func FuzzLearn(f *testing.F) {
	r := load(f, nil)
	for i, c := range lessons {
		f.Add(uint(i), c.body)
	}
	f.Fuzz(func(t *testing.T, i uint, text string) {
		c := lessons[i%uint(len(lessons))]
		k := NewKnown()
		k.Add(text)
		got, err := io.ReadAll(k.Learn(mustMatch(t, r, c.address), answer(c.contentType, strings.NewReader(text)))) //nolint:bodyclose // It is read to its end.
		if err != nil || string(got) != text {
			t.Errorf("the body changed: %v", err)
		}
	})
}
