//go:build linux

package sandboxed_test

import (
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/argfence/argfence/internal/dev/testenv"
	"github.com/argfence/argfence/internal/surface/box/exit"
)

// medians runs some measurements in turns, so that they share the machine's moods, and returns each one's median.
func medians(b *testing.B, measures ...func() float64) []float64 {
	samples := make([][]float64, len(measures))
	for b.Loop() {
		for i, measure := range measures {
			samples[i] = append(samples[i], measure())
		}
	}
	var middle []float64
	for _, all := range samples {
		slices.Sort(all)
		middle = append(middle, all[len(all)/2])
	}
	b.ReportMetric(0, "ns/op")
	return middle
}

func (u *user) milliseconds(line string) func() float64 {
	return func() float64 {
		began := time.Now()
		u.sh(line)
		return time.Since(began).Seconds() * 1000
	}
}

func (u *user) fill(files int) {
	for i := range files {
		u.write(fmt.Sprintf("src/%d/%d/file%d.txt", i/2000, i/20%100, i), strings.Repeat(strconv.Itoa(i)+"\n", 100))
	}
	u.sh("git init -q && git add . && git commit -qm first --allow-empty && git status")
}

// sourceText returns made-up code of about a given size, with a link at its top.
func sourceText(random *rand.Rand, size int) string {
	words := strings.Fields("user order total index buffer request result options parse format update handle")
	word := func() string { return words[random.IntN(len(words))] }
	var text strings.Builder
	text.WriteString("// See https://www.example.org/licence for the terms.\n")
	for text.Len() < size {
		fmt.Fprintf(&text, "const %s%d = %s.%s(%s, %d); // The %s of the %s.\n", word(), random.IntN(100), word(), word(), word(), random.IntN(10_000), word(), word())
	}
	return text.String()
}

// recorded counts the calls of a tool that the log shows as allowed.
func (u *user) recorded(tool string) int {
	return strings.Count(u.sh("argfence log --json --verdict allow --tool "+tool+" 2>/dev/null"), "\n")
}

func (u *user) wantCount(what string, got, want int) {
	u.Helper()
	if got != want {
		u.Fatalf("%d %s, want %d", got, what, want)
	}
}

// BenchmarkStart times a command from its launch until it runs, and until argfence has ended.
// If $ARGFENCE_PEER is the command of another sandbox, that is timed too.
func BenchmarkStart(b *testing.B) {
	for _, files := range []int{10, 20_000} {
		b.Run(strconv.Itoa(files), func(b *testing.B) { timeStart(b, files) })
	}
}

// BenchmarkHugeWorkspace is [BenchmarkStart] with so many files that it takes minutes.
func BenchmarkHugeWorkspace(b *testing.B) { timeStart(b, 200_000) }

func timeStart(b *testing.B, files int) {
	u := newUser(b)
	u.fill(files)
	started := func(prefix string) func() float64 {
		return func() float64 {
			began := time.Now()
			lines := strings.Fields(u.sh(prefix + " date +%s%N 2>/dev/null"))
			at, err := strconv.ParseInt(lines[0], 10, 64)
			u.check(err)
			return time.Unix(0, at).Sub(began).Seconds() * 1000
		}
	}
	first := started("argfence run --box --")()
	time.Sleep(2 * time.Second) // A file's time stamp vouches for it only once it is a little old.
	u.sh("git status; argfence run --box -- true")
	peer := os.Getenv("ARGFENCE_PEER")
	got := medians(b, started("argfence run --box --"), u.milliseconds("argfence run --box -- true"), u.milliseconds("git status"), started(peer))
	b.ReportMetric(first, "first-ms")
	b.ReportMetric(got[0], "start-ms")
	b.ReportMetric(got[1], "whole-ms")
	b.ReportMetric(got[2], "git-status-ms")
	if peer != "" {
		b.ReportMetric(got[3], "peer-start-ms")
	}
}

// BenchmarkRequest times curl's GETs on one connection: straight to the mock web, through a proxy that only ends TLS, and from a box.
func BenchmarkRequest(b *testing.B) {
	u := newUser(b)
	bare := u.startBareProxy()
	const link = "https://docs.example.org/guide"
	u.write("links", strings.Repeat("url = "+link+"\noutput = /dev/null\n", 1000))
	each := func(prefix string) func() float64 {
		return func() float64 {
			times := strings.Fields(u.sh(prefix + ` curl -sf -K links -w '%{time_total}\n' 2>/dev/null`))
			slices.Sort(times)
			seconds, err := strconv.ParseFloat(times[len(times)/2], 64)
			u.check(err)
			return seconds * 1e6
		}
	}
	u.write("../policy.yaml", "version: 1\ndestinations: ['"+link+"']")
	got := medians(b, each(""), each("HTTPS_PROXY="+bare+" SSL_CERT_FILE=../bare.pem"), each("argfence run --box --policy ../policy.yaml --"))
	u.wantCount("records", u.recorded("box_get"), 1000*b.N)
	b.ReportMetric(got[1]-got[0], "bare-adds-µs")
	b.ReportMetric(got[2]-got[0], "box-adds-µs")
}

// bareProxyVariable makes the test program a proxy that only ends TLS. It names the file for the proxy's authority.
const bareProxyVariable = "ARGFENCE_TEST_BARE_PROXY"

// startBareProxy returns the URL of such a proxy. It has a process of its own, as argfence has.
func (u *user) startBareProxy() (address string) {
	cmd := exec.CommandContext(u.Context(), "/proc/self/exe")
	cmd.Env = append(slices.Clone(u.env), bareProxyVariable+"="+u.home+"/bare.pem")
	out, err := cmd.StdoutPipe()
	u.check(err)
	u.check(cmd.Start())
	u.Cleanup(func() { _ = cmd.Wait() })
	_, err = fmt.Fscanln(out, &address)
	u.check(err)
	return address
}

// serveBareProxy prints the proxy's URL, and returns only if it fails.
func serveBareProxy(authorityFile string) error {
	authority, err := exit.NewAuthority()
	if err != nil {
		return err
	}
	if err := os.WriteFile(authorityFile, authority.PEM(), 0o600); err != nil {
		return err
	}
	onward := exit.NewNetwork(exit.Outside{Environ: os.Environ()}).Anywhere
	server := httptest.NewServer(exit.Front(authority, &httputil.ReverseProxy{Rewrite: func(*httputil.ProxyRequest) {}, Transport: onward}))
	fmt.Println(server.URL)
	select {}
}

// BenchmarkDownload reports argfence's peak memory while a gigabyte passes.
func BenchmarkDownload(b *testing.B) {
	u := newUser(b)
	u.web.HandleFunc("files.example.org/", func(w http.ResponseWriter, _ *http.Request) {
		piece := strings.Repeat("some text\n", 100_000)
		for range 1000 {
			_, _ = io.WriteString(w, piece)
		}
	})
	got := medians(b, func() float64 {
		cmd := u.command("exec argfence run --box -- curl -s -o /dev/null -w %{size_download} https://files.example.org/big")
		size, err := cmd.Output()
		u.check(err)
		u.wantIn(string(size), "1000000000")
		return float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) / 1024
	})
	b.ReportMetric(got[0], "peak-MB")
}

// BenchmarkBuild compiles a part of Go's library from an empty cache, outside and inside.
func BenchmarkBuild(b *testing.B) {
	u := newUser(b)
	root, err := exec.Command(testenv.Program(b, "go"), "env", "GOROOT").Output()
	u.check(err)
	u.env[0] += ":" + filepath.Join(strings.TrimSpace(string(root)), "bin")
	u.write(".gitignore", "out/\n")
	u.write("build.sh", "rm -rf out; GOCACHE=$PWD/out CGO_ENABLED=0 go build encoding/json; rm -rf out")
	got := medians(b, u.milliseconds("sh build.sh"), u.milliseconds("argfence run --box -- sh build.sh"))
	b.ReportMetric(got[0], "outside-ms")
	b.ReportMetric(got[1], "inside-ms")
}
