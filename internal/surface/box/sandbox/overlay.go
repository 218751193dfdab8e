//go:build linux

package sandbox

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/argfence/argfence/internal/plumbing/hostpath"
)

// Read-only folders are shown through overlays. The kernel finds a socket or a named pipe by its inode,
// and an overlay has inodes of its own, so none of the host's answers there, however new it is.

// An overlayMode says who mounts the overlays.
type overlayMode int

const (
	noOverlays     overlayMode = iota
	stagedOverlays             // This program does, in an outer namespace, at the cost of one more start.
	nativeOverlays             // Bubblewrap does, which it can from version 0.11.
)

const (
	stageArgument = "--box-overlays"
	liveMark      = "live:" // It comes before a folder whose overlay must follow the host's edits.
	refreshEvery  = 500 * time.Millisecond
)

// bestOverlays returns the quickest mode that this bubblewrap allows.
func bestOverlays(bwrap string, spec Spec) overlayMode {
	// Only the outer namespace can refresh a share, which the user may edit during the run.
	if slices.ContainsFunc(spec.Mounts, func(m Mount) bool { return !m.Writable && !underAny(m.Host, spec.Hide) && isFolder(m.Host) }) {
		return stagedOverlays
	}
	command := exec.Command(bwrap, "--help")
	command.Env = []string{}
	help, _ := command.Output()
	if strings.Contains(string(help), "--ro-overlay") && emptyLayer(spec) != "" {
		return nativeOverlays
	}
	return stagedOverlays
}

// emptyLayer returns an empty folder that no box can write, since a read-only overlay needs two layers.
func emptyLayer(spec Spec) string {
	for _, folder := range spec.Hide {
		layer := filepath.Join(folder, "empty")
		if isFolder(layer) && isVacant(layer) || os.Mkdir(layer, 0o700) == nil {
			return hostpath.Resolve(layer)
		}
	}
	return ""
}

// useOverlays marks the folders that can be layers.
func useOverlays(entries []entry, hidden []string) {
	// The kernel refuses a layer with a mount or another layer inside, and a writable folder must stay so.
	obstacles := slices.Clone(hidden)
	table, _ := os.ReadFile("/proc/self/mounts")
	unescape := strings.NewReplacer(`\040`, " ", `\011`, "\t", `\012`, "\n", `\134`, `\`)
	for line := range strings.Lines(string(table)) {
		fields := strings.Split(line, " ")
		if len(fields) > 1 {
			obstacles = append(obstacles, unescape.Replace(fields[1]))
		}
	}
	for _, e := range entries {
		if e.kind == writable {
			obstacles = append(obstacles, e.host+"/.")
		}
	}
	for i, e := range entries {
		blocked := slices.ContainsFunc(obstacles, func(path string) bool { return path != e.host && hostpath.IsIn(path, e.host) })
		if e.kind == bound && !e.private && !blocked && !hostpath.IsIn(e.path, "/etc") && isFolder(e.host) {
			entries[i].kind = overlaid
		}
	}
}

// staged returns bubblewrap's arguments for an outer namespace, in which this program
// lays an overlay on each marked folder, and then runs the inner command.
func staged(entries []entry, inner []string) []string {
	self, _ := holder(entries, selfPath)
	var folders []string
	for _, e := range entries {
		if e.kind == overlaid {
			folders = append(folders, e.host)
		}
	}
	slices.Sort(folders)
	var outermost, layers []string
	for _, folder := range folders {
		if underAny(folder, outermost) {
			continue
		}
		outermost = append(outermost, folder)
		if slices.ContainsFunc(entries, func(e entry) bool { return e.shared && hostpath.IsIn(e.host, folder) }) {
			folder = liveMark + folder
		}
		layers = append(layers, folder)
	}
	outer := strings.Fields("--unshare-user --uid 0 --gid 0 --cap-add ALL --die-with-parent --dev-bind / / --tmpfs /sys --")
	return slices.Concat(outer, []string{self.host, stageArgument}, layers, []string{"--"}, inner)
}

// stage is the outer namespace's process. It returns only if it fails.
func stage(args []string) error {
	split := slices.Index(args, "--")
	// The outer namespace has an empty /sys, which serves as the second layer. No host has one.
	if split < 0 || split == len(args)-1 || !isVacant("/sys") {
		return fmt.Errorf("%s is for argfence's own use", stageArgument)
	}
	escape := strings.NewReplacer(`\`, `\\`, ":", `\:`, ",", `\,`)
	var live []string
	for _, layer := range args[:split] {
		folder, isLive := strings.CutPrefix(layer, liveMark)
		if isLive {
			live = append(live, folder)
		}
		options := "userxattr,lowerdir=" + escape.Replace(folder) + ":/sys"
		if err := unix.Mount("overlay", folder, "overlay", unix.MS_RDONLY, options); err != nil {
			return fmt.Errorf("cannot mount an overlay on %s: %w", folder, err)
		}
	}
	// The inner command dies with the thread that starts it, and inherits every descriptor that we were given.
	runtime.LockOSThread()
	pid, err := syscall.ForkExec(args[split+1], args[split+1:], &syscall.ProcAttr{Files: []uintptr{0, 1, 2}})
	if err != nil {
		return err
	}
	if len(live) > 0 {
		go refresh(live)
	}
	os.Exit(reap(pid))
	return nil
}

// refresh remounts overlays, which makes them forget the names that they have looked up.
// Otherwise the box would go on seeing a file that the user's editor has replaced.
func refresh(folders []string) {
	for range time.Tick(refreshEvery) {
		for _, folder := range folders {
			_ = unix.Mount("", folder, "", unix.MS_REMOUNT|unix.MS_RDONLY, "") // A stale view is still a safe one.
		}
	}
}
