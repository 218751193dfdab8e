//go:build linux

// Package limits_test gives the built programs input within, just past and far past the limits
// that the manual states. Each program runs under caps on memory and CPU time, so no test reads a clock.
//
// ARGFENCE_SLOW_LIMITS=1 adds the sizes that take too long for CI, and -v prints what each one cost.
package limits_test

import (
	"cmp"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/argfence/argfence/internal/dev/testenv"
)

const (
	kib = 1 << 10
	mib = 1 << 20
)

func TestMain(m *testing.M) {
	if os.Args[0] == launcherName {
		launch()
	}
	testenv.MainIsolated(m)
}

// A limit is one row of the manual.
type limit struct {
	name string
	most int                           // the largest size that is within the limit
	try  func(r *rig, size int) string // gives a program input of some size, and returns what a user sees

	// These are patterns for what the user sees. One that starts with "!" must not match.
	within, past []string

	sizes, slowSizes []int
	caps, slowCaps   caps
}

var (
	usualCaps     = caps{seconds: 3, mib: 150}
	usualSlowCaps = caps{seconds: 10, mib: 500}
)

func check(t *testing.T, limits []limit) {
	testenv.Isolated(t)
	t.Parallel()
	for _, l := range limits {
		for _, size := range slices.Concat(l.sizes, l.slowSizes) {
			isSlow := slices.Contains(l.slowSizes, size)
			if isSlow && os.Getenv("ARGFENCE_SLOW_LIMITS") == "" {
				continue
			}
			allowed := cmp.Or(l.caps, usualCaps)
			if isSlow {
				allowed = cmp.Or(l.slowCaps, usualSlowCaps)
			}
			wanted := l.within
			if size > l.most {
				wanted = l.past
			}
			t.Run(fmt.Sprint(l.name, "/", size), func(t *testing.T) {
				r := newRig(t, allowed)
				r.want(l.try(r, size), wanted...)
			})
		}
	}
}

// A rig is a user's home folder, from which programs run under caps.
type rig struct {
	*testing.T
	home string
	env  []string
	caps caps
	used usage
}

func newRig(t *testing.T, allowed caps) *rig {
	r := &rig{T: t, home: t.TempDir(), caps: allowed}
	r.env = []string{"HOME=" + r.home, "PATH=/usr/bin:/bin", "TZ=UTC", "LANG=C.UTF-8", "AWS_EC2_METADATA_DISABLED=true"}
	// Each processor costs Go some memory and some idle work, so the caps hold for a fixed number.
	r.env = append(r.env, "GOMAXPROCS=2")
	t.Cleanup(func() { t.Logf("%.2f s of CPU, %d MiB", r.used.Seconds, r.used.MiB) })
	return r
}

func (r *rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) want(text string, patterns ...string) {
	r.Helper()
	if len(patterns) == 0 {
		r.Fatal("the test expects nothing")
	}
	for _, pattern := range patterns {
		bare, unwanted := strings.CutPrefix(pattern, "!")
		if regexp.MustCompile(bare).MatchString(text) == unwanted {
			r.Errorf("want %q in:\n%.700s\n…\n%s", pattern, text, text[max(0, len(text)-700):])
		}
	}
}

// await waits for something that a program does in the background.
func (r *rig) await(what string, isDone func() bool) {
	r.Helper()
	for range 600 {
		if isDone() {
			return
		}
		time.Sleep(100 * time.Millisecond)
	}
	r.Fatal("gave up waiting for " + what)
}

// repeat joins n copies of a text, in which # stands for the copy's number.
func repeat(n int, text, separator string) string {
	var all strings.Builder
	for i := range n {
		if i > 0 {
			all.WriteString(separator)
		}
		all.WriteString(strings.ReplaceAll(text, "#", fmt.Sprint(i)))
	}
	return all.String()
}

// filler returns n bytes of plain words.
func filler(n int) string {
	const words = "all is well here "
	return strings.Repeat(words, n/len(words)+1)[:n]
}
