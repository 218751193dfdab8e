//go:build linux

package box

import (
	"errors"
	"os"
	"slices"
	"testing"

	"github.com/argfence/argfence/internal/plumbing/hostpath"
)

func TestNoSearchPathOfTheHostGoesThroughTheWorkspace(t *testing.T) {
	top := hostpath.Resolve(t.TempDir())
	err := errors.Join(os.MkdirAll(top+"/work/lib", 0o700), os.MkdirAll(top+"/tools/lib", 0o700),
		os.Symlink("../tools", top+"/work/out"), os.Symlink("work", top+"/in"))
	if err != nil {
		t.Fatal(err)
	}
	p := place{workspace: top + "/work"}
	kept := "PYTHONPATH=" + top + "/tools/lib"
	for _, entry := range []string{"lib", top + "/work/lib", top + "/in/lib", top + "/work/out/lib", top + "/work/out/../tools/lib"} {
		if got := p.hostEnviron([]string{kept + ":" + entry}); !slices.Equal(got, []string{kept}) {
			t.Errorf("with %s the environment is %q", entry, got)
		}
	}
}
