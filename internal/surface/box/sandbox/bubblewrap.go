//go:build linux

package sandbox

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/plumbing/envlist"
	"github.com/argfence/argfence/internal/plumbing/hostpath"
)

// findBubblewrap returns a bwrap that no box can have written. The system's own comes first.
func findBubblewrap(spec Spec) (string, error) {
	folders := append([]string{"/usr/bin"}, filepath.SplitList(envlist.Get(spec.Environ, "PATH"))...)
	return findProgram("bwrap", folders, boxWritten(spec))
}

func findProgram(name string, folders, untrusted []string) (string, error) {
	for _, folder := range folders {
		if !filepath.IsAbs(folder) {
			continue
		}
		path, links := resolve(filepath.Join(folder, name))
		planted := slices.ContainsFunc(links, func(e entry) bool { return underAny(e.path, untrusted) })
		if isProgram(path) && !planted && !underAny(path, untrusted) {
			return path, nil
		}
	}
	return "", errors.New("the box needs bubblewrap, which is not installed; install it with `sudo apt install bubblewrap`, " +
		"`sudo dnf install bubblewrap` or `sudo pacman -S bubblewrap`")
}

// boxWritten returns the host's paths whose content a box may have chosen.
func boxWritten(spec Spec) []string {
	var paths []string
	for _, m := range spec.Mounts {
		if !m.Writable {
			continue
		}
		paths = append(paths, hostpath.Resolve(m.Host))
		if filepath.Clean(m.Path) != filepath.Clean(spec.Home) {
			paths = append(paths, hostpath.Resolve(m.Path)) // The workspace's edits reach the host's folder of that name.
		}
	}
	return paths
}

// A setupError is what bubblewrap said when it could not build the box.
type setupError struct{ output, remedy string }

func (e *setupError) Error() string {
	return fmt.Sprintf("bubblewrap could not build the box: %q; %s", e.output, e.remedy)
}

func explain(err error, output string) error {
	output = strings.TrimSpace(output)
	if output == "" {
		return fmt.Errorf("the box could not start: %w", err)
	}
	return &setupError{output, remedy(output, func(path string) string {
		data, _ := os.ReadFile(path)
		return strings.TrimSpace(string(data))
	})}
}

// remedy says what to do about bubblewrap's complaint, given a way to read the kernel's settings.
func remedy(output string, setting func(path string) string) string {
	says := func(phrases ...string) bool {
		return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(output, phrase) })
	}
	const container = "in a container, allow them, as with Docker's " +
		"`--security-opt seccomp=unconfined --security-opt apparmor=unconfined --security-opt systempaths=unconfined`"
	switch {
	case says("Unknown option"):
		return "install bubblewrap 0.8 or later"
	case says("mount proc"):
		return "parts of /proc are masked, which forbids new mounts of it; " + container
	case !says("namespace", "uid map", "gid map", "RTM_NEW", "make / slave", "pivot_root"):
		return "check that each shared path exists and that you can read it"
	case setting("/proc/sys/kernel/apparmor_restrict_unprivileged_userns") == "1":
		return "AppArmor restricts user namespaces; as root, write `profile bwrap /usr/bin/bwrap flags=(unconfined) { userns, }` " +
			"after the line `abi <abi/4.0>,` in /etc/apparmor.d/bwrap, and run `apparmor_parser -r /etc/apparmor.d/bwrap`"
	case setting("/proc/sys/kernel/unprivileged_userns_clone") == "0":
		return "user namespaces are off; run `sudo sysctl kernel.unprivileged_userns_clone=1`"
	case setting("/proc/sys/user/max_user_namespaces") == "0":
		return "user namespaces are off; run `sudo sysctl user.max_user_namespaces=15000`"
	}
	return "user namespaces are not allowed here; " + container
}
