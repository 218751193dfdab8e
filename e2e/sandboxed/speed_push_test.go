//go:build linux

package sandboxed_test

import (
	"fmt"
	"math/rand/v2"
	"net/http/cgi"
	"strconv"
	"strings"
	"testing"

	"github.com/argfence/argfence/internal/dev/testenv"
)

// commitAndPush prints the nanoseconds that the push alone takes, and the commit.
// In a box, the commit is still on its way to the user's repository meanwhile, as it is for an agent.
const commitAndPush = `set -e
git add .; git commit -qm Work
began=$(date +%s%N); git push -q origin work; echo $(($(date +%s%N) - began)) $(git rev-parse HEAD)`

// BenchmarkPush times a push over HTTPS to Git's own server, of a commit that rewrites one file or 2,000, of 10 KB each.
func BenchmarkPush(b *testing.B) {
	for _, files := range []int{1, 2000} {
		b.Run(strconv.Itoa(files), func(b *testing.B) {
			u := newUser(b)
			u.web.Handle("code.example.org/", &cgi.Handler{
				Path: testenv.Program(b, "git"), Args: []string{"http-backend"},
				Env: []string{"GIT_PROJECT_ROOT=" + u.home, "GIT_HTTP_EXPORT_ALL=1", "REMOTE_USER=user"},
			})
			u.env = append(u.env, "GIT_SSL_CAINFO="+u.home+"/roots.pem")
			u.fill(100)
			u.sh(`git config --global gc.auto 0; git clone -q --bare . ../shop.git; git -C ../shop.git config receive.autogc false
				git remote add origin https://code.example.org/shop.git; git checkout -qb work; git push -qu origin main work`)
			random := rand.New(rand.NewPCG(1, 2))
			push := func(run func(script string) string, records int) func() float64 {
				return func() float64 {
					for i := range files {
						u.write(fmt.Sprintf("work/%d/file%d.js", i/20, i), sourceText(random, 10<<10))
					}
					before := u.recorded("box_push")
					var took float64
					var commit string
					out := run(commitAndPush)
					_, err := fmt.Sscan(out, &took, &commit)
					if err != nil {
						b.Fatalf("%v:\n%s", err, out)
					}
					u.wantIn(u.sh("git -C ../shop.git rev-parse work"), commit)
					u.wantIn(u.sh("git rev-parse HEAD"), commit)
					u.wantCount("files", strings.Count(u.sh("git -C ../shop.git diff --name-only work~ work"), "\n"), files)
					u.wantCount("records", u.recorded("box_push")-before, records)
					u.takeLeft()
					return took / 1e6
				}
			}
			u.sh("argfence run --box -- true")
			boxed := func(script string) string { return u.agent("", "push the branch", script) }
			got := medians(b, push(u.sh, 0), push(boxed, 1))
			b.ReportMetric(got[0], "outside-ms")
			b.ReportMetric(got[1], "inside-ms")
		})
	}
}
