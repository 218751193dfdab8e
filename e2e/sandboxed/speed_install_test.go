//go:build linux

package sandboxed_test

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha512"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/argfence/argfence/internal/dev/testenv"
)

const (
	packages       = 500
	directPackages = 20 // The project lists these, and they lead to the rest.
	versionsEach   = 40
)

// BenchmarkInstall times npm's install of 500 packages from an empty cache. The box's time includes its start and end.
func BenchmarkInstall(b *testing.B) {
	registry := npmRegistry()
	for _, kind := range []string{"locked", "unlocked"} {
		b.Run(kind, func(b *testing.B) {
			u := newUser(b)
			u.env[0] += ":" + filepath.Dir(testenv.Program(b, "npm"))
			u.web.Handle("registry.npmjs.org/", registry)
			u.write("../.npmrc", "audit=false\nfund=false\nupdate-notifier=false\ncafile="+u.home+"/roots.pem\n")
			u.write(".gitignore", "node_modules/\n")
			u.write("package.json", string(asJSON(map[string]any{"dependencies": dependencies(0, directPackages)})))
			requests, forget := 2*packages, "rm -rf ~/.npm node_modules package-lock.json"
			if kind == "locked" {
				requests, forget = packages, "rm -rf ~/.npm node_modules"
				u.sh("npm install --package-lock-only; " + forget)
			}
			u.fill(0)
			u.sh("argfence run --box -- true")
			install := func(prefix string, records int) func() float64 {
				return func() float64 {
					u.takeLeft()
					before := u.recorded("box_package")
					took := u.milliseconds(prefix + "npm install")()
					u.wantCount("requests", len(u.takeLeft()), requests)
					u.wantCount("records", u.recorded("box_package")-before, records)
					installed := u.sh(prefix + "sh -c 'ls node_modules/*/index.js; " + forget + "'")
					u.wantCount("packages", strings.Count(installed, "/index.js"), packages)
					return took
				}
			}
			got := medians(b, install("", 0), install("argfence run --box -- ", requests))
			b.ReportMetric(got[0], "outside-ms")
			b.ReportMetric(got[1], "inside-ms")
		})
	}
}

func packageName(i int) string { return fmt.Sprint("package-", i) }

// dependencies names some packages, of those that exist.
func dependencies(first, count int) map[string]string {
	named := map[string]string{}
	for i := first; i < min(first+count, packages); i++ {
		named[packageName(i)] = "^1.0.0"
	}
	return named
}

// npmRegistry serves a tree of packages. Each has a document of about 20 KB, which is
// compressed on the way as the real registry's are, and ten files of about 4 KB.
func npmRegistry() http.Handler {
	random := rand.New(rand.NewPCG(1, 2))
	registry := http.NewServeMux()
	for i := range packages {
		name := packageName(i)
		needs := dependencies(directPackages+3*i, 3)
		latest := fmt.Sprintf("1.%d.0", versionsEach-1)
		files := map[string]string{"package.json": string(asJSON(map[string]any{"name": name, "version": latest, "dependencies": needs}))}
		for _, file := range strings.Fields("index a b c d e f g h") {
			files[file+".js"] = sourceText(random, 4<<10)
		}
		archive := tarball(files)
		versions := map[string]any{}
		for minor := range versionsEach {
			version := fmt.Sprintf("1.%d.0", minor)
			path := fmt.Sprintf("/%s/-/%[1]s-%s.tgz", name, version)
			sum := sha512.Sum512([]byte(path))
			if version == latest {
				sum = sha512.Sum512(archive)
				registry.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) {
					w.Header().Set("Content-Length", fmt.Sprint(len(archive)))
					_, _ = w.Write(archive)
				})
			}
			versions[version] = map[string]any{
				"name": name, "version": version, "dependencies": needs, "devDependencies": dependencies(minor, 8), "engines": map[string]string{"node": ">=8"},
				"dist": map[string]string{"tarball": "https://registry.npmjs.org" + path, "integrity": "sha512-" + base64.StdEncoding.EncodeToString(sum[:])},
			}
		}
		document := gzipped(asJSON(map[string]any{"name": name, "dist-tags": map[string]string{"latest": latest}, "versions": versions}))
		registry.HandleFunc("/"+name, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "application/json")
			w.Header().Set("Content-Encoding", "gzip")
			_, _ = w.Write(document)
		})
	}
	return registry
}

func asJSON(value any) []byte {
	text, _ := json.Marshal(value) // Maps of strings cannot fail.
	return text
}

func tarball(files map[string]string) []byte {
	var data bytes.Buffer
	archive := tar.NewWriter(&data)
	for name, text := range files {
		_ = archive.WriteHeader(&tar.Header{Name: "package/" + name, Mode: 0o644, Size: int64(len(text))})
		_, _ = io.WriteString(archive, text)
	}
	archive.Close()
	return gzipped(data.Bytes())
}

func gzipped(plain []byte) []byte {
	var data bytes.Buffer
	packed, _ := gzip.NewWriterLevel(&data, gzip.BestSpeed)
	_, _ = packed.Write(plain)
	packed.Close()
	return data.Bytes()
}
