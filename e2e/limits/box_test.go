//go:build linux

package limits_test

import (
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/argfence/argfence/internal/dev/testenv"
	"github.com/argfence/argfence/internal/surface/box/exit"
)

func TestBox(t *testing.T) {
	const nothingLeft, noFile = "\n0 requests left", " 0 files came out"
	check(t, []limit{{
		name: "bytes of a request's body", most: 256 * kib,
		try:    inBox(`yes | head -c $N | curl -s -H 'Expect: 100-continue' --data-binary @- https://web.example/`),
		sizes:  []int{256 * kib, 256*kib + 1, 25 * mib},
		within: []string{"Only a person", nothingLeft}, past: []string{"over 256 KiB", nothingLeft},
	}, {
		name: "characters of made-up package names", most: 600,
		try:   inBox(`curl -s "https://registry.npmjs.org/$(printf 'x%.0s' {1..95})[10001-$((10000 + N/100))]"`),
		sizes: []int{600, 700}, slowSizes: []int{60_000},
		within: []string{"\n6 requests left"}, past: []string{"\n6 requests left", "600"},
	}, {
		name: "connections to a port", most: 512, try: inBox(connections),
		sizes: []int{513}, slowSizes: []int{4000}, past: []string{"512 are served", "served again"},
	}, {
		name: "bytes of a file", most: 512 * mib, try: inBox(whole("file", `truncate -s $N /dev/stdout`)),
		sizes: []int{512*mib + 1, 51_200 * mib}, past: []string{"larger than 512 MiB", noFile},
	}, {
		name: "bytes of a text", most: 32 * mib, try: inBox(whole("file", prose)),
		sizes: []int{32*mib + 1}, slowSizes: []int{32 * mib, 500 * mib}, caps: caps{3, 200},
		within: []string{" 1 files came out"}, past: []string{"more than 32 MiB", noFile},
	}, {
		name: "bytes of a rule file", most: mib, try: inBox(whole("AGENTS.md", prose)),
		sizes: []int{mib + 1}, slowSizes: []int{30 * mib}, past: []string{"aside", noFile},
	}, {
		name: "folders above a file", most: 64, try: inBox(`p=$(printf 'd/%.0s' $(seq $N)); mkdir -p $p; echo >$p/file`),
		sizes:  []int{63, 65, 2000},
		within: []string{" 1 files came out"}, past: []string{"64 folders", noFile},
	}, {
		name: "new files of a run", most: 100_000, try: inBox(`seq $N | xargs touch`),
		slowSizes: []int{100_001}, slowCaps: caps{90, 600}, past: []string{"more than 100000 files", " 100000 files came out"},
	}, {
		name: "files of 500 MiB in a run", most: 8,
		try:       inBox(`for i in $(seq $N); do ` + whole("$i", `echo $i; head -c 500M /dev/zero`) + `; done`),
		slowSizes: []int{9}, slowCaps: caps{90, 300}, past: []string{"more than 4096 MiB", " [0-8] files came out"},
	}})
}

const prose = `yes all is well here | head -c $N`

// whole returns a script that makes a file of a command's output, in one step. A file that is
// seen half written is still within the limit, and would come out. Nothing leaves node_modules.
func whole(file, command string) string {
	return fmt.Sprintf("mkdir -p node_modules; { %s; } >node_modules/file; mv node_modules/file %s", command, file)
}

// connections opens $N of them to the proxy's port. The kernel's table says how many wait to be accepted.
const connections = `
	ulimit -n $((N + 100))
	port=${HTTP_PROXY##*:}
	for ((i = 0; i < N; i++)); do
		exec {fd}<>/dev/tcp/127.0.0.1/$port
		open+=($fd)
		if ((i < 512)); then
			printf 'OPTIONS * HTTP/1.1\r\nHost: box\r\n\r\n' >&$fd
			read -r -u $fd
		fi
	done
	IFS=' :' read -r -a row < <(grep ":$(printf %X $port) 00000000:0000 0A" /proc/net/tcp)
	echo $((N - 16#${row[7]})) are served
	for fd in ${open[@]}; do exec {fd}>&-; done
	curl -s https://web.example/ | grep -q argfence && echo served again`

// inBox runs a script, which has the size as $N, in a box whose web is a mock. It
// returns what was printed, and counts the requests and the files that got out.
func inBox(script string) func(*rig, int) string {
	return func(r *rig, size int) string {
		for _, program := range []string{"bwrap", "curl", "git"} {
			testenv.Program(r, program)
		}
		authority, err := exit.NewAuthority()
		r.must(err)
		r.write("roots.pem", string(authority.PEM()))
		var requests atomic.Int32
		web := r.mock(exit.Front(authority, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			requests.Add(1)
			_, _ = io.WriteString(w, "{}")
		})))
		r.env = append(r.env, "HTTP_PROXY="+web, "HTTPS_PROXY="+web, "SSL_CERT_FILE="+filepath.Join(r.home, "roots.pem"))
		r.write("project/README", "A project.\n")
		p := r.prepare(testenv.Build(r, "argfence"), "run", "--box", "--", "bash")
		p.Dir = filepath.Join(r.home, "project")
		p.Stdin = strings.NewReader(fmt.Sprintf("N=%d\n%s\nexit 0", size, script))
		printed := r.finish(p)
		r.want(printed, "^exit 0")
		files := 0
		r.must(filepath.WalkDir(p.Dir, func(_ string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() && entry.Name() != "README" {
				files++
			}
			return err
		}))
		return fmt.Sprintf("%s\n%d requests left, and %d files came out", printed, requests.Load(), files)
	}
}
