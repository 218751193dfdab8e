//go:build linux

package box_test

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"path"
	"strings"
	"testing"
	"time"
)

const mirrorToken = "made-up-mirror-token"

// publicFolders says in which of the mock's folders each public host's files lie.
var publicFolders = map[string]string{
	"registry.npmjs.org": "/npm", "pypi.org": "/pypi", "files.pythonhosted.org": "/pypi", "proxy.golang.org": "/go",
	"index.crates.io": "/index", "static.crates.io": "", "repo.maven.apache.org": "",
}

// A mockRegistry has a package and its dependency for each tool. It is either a
// mirror that needs a token, or a proxy that answers for the public hosts.
type mockRegistry struct{ address, certificate string }

func startMockRegistry(t *testing.T, isMirror bool) mockRegistry {
	files := map[string]string{}
	serve := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, password, _ := r.BasicAuth()
		hasToken := password == mirrorToken || strings.HasSuffix(r.Header.Get("Authorization"), mirrorToken)
		if hasToken != isMirror {
			t.Errorf("%s came with the Authorization header %q", r.URL, r.Header.Get("Authorization"))
		}
		text, ok := files[publicFolders[r.Host]+r.URL.Path]
		if !ok {
			http.NotFound(w, r)
			return
		}
		_, _ = io.WriteString(w, text)
	})
	front := httptest.NewUnstartedServer(serve)
	t.Cleanup(front.Close)
	mock := mockRegistry{address: front.Listener.Addr().String()}
	if isMirror {
		base := "http://" + mock.address
		files = mockPackages(base+"/npm", "../..", `{"dl":"`+base+`/crates","auth-required":true}`)
	} else {
		files = mockPackages("https://registry.npmjs.org", "https://files.pythonhosted.org", `{"dl":"https://static.crates.io/crates"}`)
		public := httptest.NewUnstartedServer(serve)
		public.TLS, mock.certificate = publicCertificate(t)
		public.StartTLS()
		t.Cleanup(public.Close)
		front.Config.Handler = tunnelToMock(public.Listener.Addr().String())
	}
	front.Start()
	return mock
}

// tunnelToMock is a proxy that leads every CONNECT to one address.
func tunnelToMock(address string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		server, err := net.Dial("tcp", address)
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadGateway)
			return
		}
		client, _, _ := http.NewResponseController(w).Hijack()
		defer client.Close()
		_, _ = io.WriteString(client, "HTTP/1.1 200 OK\r\n\r\n")
		go func() {
			_, _ = io.Copy(server, client)
			server.Close()
		}()
		_, _ = io.Copy(client, server)
	}
}

func publicCertificate(t *testing.T) (*tls.Config, string) {
	key, _ := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	template := &x509.Certificate{Subject: pkix.Name{CommonName: "mock"}, NotAfter: time.Now().Add(time.Hour)}
	for host := range publicFolders {
		template.DNSNames = append(template.DNSNames, host)
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		t.Fatal(err)
	}
	config := &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{der}, PrivateKey: key}}}
	return config, string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}))
}

// mockPackages returns the registries' files by their paths. Only the top
// package's metadata names its dependency, "leaf".
func mockPackages(npmBase, pythonFiles, cargoConfig string) map[string]string {
	const here = "the dependency is here"
	files := map[string]string{"/index/config.json": cargoConfig}

	npm := func(name, version, dependencies, code string) {
		tarball := "/" + name + "/-/" + path.Base(name) + "-" + version + ".tgz"
		fields := fmt.Sprintf(`"name":%q,"version":%q,"dependencies":{%s}`, name, version, dependencies)
		files["/npm"+tarball] = mockTarball(map[string]string{"package/package.json": "{" + fields + "}", "package/index.js": code})
		files["/npm/"+name] = fmt.Sprintf(`{"name":%q,"dist-tags":{"latest":%[2]q},"versions":{%[2]q:{%s,"dist":{"tarball":%q}}}}`,
			name, version, fields, npmBase+tarball)
	}
	npm("@acme/top", "1.2.3", `"leaf":"^4"`, `module.exports = require("leaf")`)
	npm("leaf", "4.5.6", "", `module.exports = "`+here+`"`)

	wheel := func(name, version, requires, code string) {
		file, info := "/packages/ab/cd/"+name+"-"+version+"-py3-none-any.whl", name+"-"+version+".dist-info/"
		files["/pypi/simple/"+strings.ReplaceAll(name, "_", "-")+"/"] = fmt.Sprintf(`<!DOCTYPE html><a href="%s">%s</a>`, pythonFiles+file, path.Base(file))
		files["/pypi"+file] = mockZip(map[string]string{
			name + ".py": code, info + "RECORD": "", info + "WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n",
			info + "METADATA": "Metadata-Version: 2.1\nName: " + name + "\nVersion: " + version + "\n" + requires,
		})
	}
	wheel("acme_top", "1.2.3", "Requires-Dist: Acme_Leaf>=4\n", "import acme_leaf")
	wheel("acme_leaf", "4.5.6", "", `print("`+here+`")`)

	module := func(name, version, requires, file, code string) {
		folder, mod := "/go/"+strings.ReplaceAll(name, "A", "!a")+"/@v/", "module "+name+"\ngo 1.21\n"+requires
		files[folder+"list"] = version + "\n"
		files[folder+version+".info"] = `{"Version":"` + version + `"}`
		files[folder+version+".mod"] = mod
		files[folder+version+".zip"] = mockZip(map[string]string{name + "@" + version + "/go.mod": mod, name + "@" + version + "/" + file: code})
	}
	module("github.com/Acme/top", "v1.2.3", "require vanity.test/leaf v0.5.6\n", "sub/sub.go", "package sub\nimport _ \"vanity.test/leaf\"\n")
	module("vanity.test/leaf", "v0.5.6", "", "leaf.go", "package leaf // "+here+"\n")

	crate := func(shard, name, version, deps, manifest string) {
		archive := mockTarball(map[string]string{
			name + "-" + version + "/Cargo.toml": fmt.Sprintf("[package]\nname = %q\nversion = %q\n%s", name, version, manifest),
			name + "-" + version + "/src/lib.rs": map[string]string{"leaf": "// " + here}[name],
		})
		files["/crates/"+name+"/"+version+"/download"] = archive
		files["/index/"+shard+"/"+name] = fmt.Sprintf(`{"name":%q,"vers":%q,"deps":[%s],"features":{},"cksum":"%x"}`, name, version, deps, sha256.Sum256([]byte(archive)))
	}
	crate("3/t", "top", "1.2.3", `{"name":"leaf","req":"^4","features":[],"optional":false,"default_features":true}`, "[dependencies]\nleaf = '4'")
	crate("le/af", "leaf", "4.5.6", "", "")

	artifact := func(group, name, version, rest string) {
		file := path.Join("/maven2", strings.ReplaceAll(group, ".", "/"), name, version, name+"-"+version)
		both := map[string]string{file + ".pom": mockPOM(group, name, version, rest), file + ".jar": mockZip(map[string]string{"a": ""})}
		maps.Copy(files, both)
		for name, text := range both {
			files[name+".sha1"] = fmt.Sprintf("%x", sha1.Sum([]byte(text)))
		}
	}
	artifact("org.acme", "top", "1.2.3", "<parent>"+mockCoordinates("org.parents", "base", "7")+"</parent>"+
		"<dependencies><dependency>"+mockCoordinates("org.leaves", "leaf", "${leaf.version}")+"</dependency></dependencies>")
	artifact("org.parents", "base", "7", "<packaging>pom</packaging><properties><leaf.version>4.5.6</leaf.version></properties>")
	artifact("org.leaves", "leaf", "4.5.6", "<description>"+here+"</description>")
	artifact("org.codehaus.plexus", "plexus-utils", "1.1", "") // Maven adds it to every extension, up to version 3.8.
	return files
}

func mockCoordinates(group, name, version string) string {
	return "<groupId>" + group + "</groupId><artifactId>" + name + "</artifactId><version>" + version + "</version>"
}

func mockPOM(group, name, version, rest string) string {
	return "<project><modelVersion>4.0.0</modelVersion>" + mockCoordinates(group, name, version) + rest + "</project>\n"
}

func mockZip(files map[string]string) string {
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	for name, text := range files {
		file, _ := archive.Create(name)
		_, _ = io.WriteString(file, text)
	}
	archive.Close()
	return data.String()
}

func mockTarball(files map[string]string) string {
	var data bytes.Buffer
	packed := gzip.NewWriter(&data)
	archive := tar.NewWriter(packed)
	for name, text := range files {
		_ = archive.WriteHeader(&tar.Header{Name: name, Mode: 0o644, Size: int64(len(text))})
		_, _ = io.WriteString(archive, text)
	}
	archive.Close()
	packed.Close()
	return data.String()
}
