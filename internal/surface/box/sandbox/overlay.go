//go:build linux

package sandbox

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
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

const stageArgument = "--box-overlays"

// bestOverlays returns the quickest mode that this bubblewrap allows.
func bestOverlays(bwrap string, spec Spec) overlayMode {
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
			return realPath(layer)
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
		blocked := slices.ContainsFunc(obstacles, func(path string) bool { return path != e.host && under(path, e.host) })
		if e.kind == bound && !e.private && !blocked && !under(e.path, "/etc") && isFolder(e.host) {
			entries[i].kind = overlaid
		}
	}
}

// staged returns bubblewrap's arguments for an outer namespace, in which this program
// lays an overlay on each marked folder, and then becomes the inner command.
func staged(entries []entry, inner []string) []string {
	self, _ := holder(entries, selfPath)
	var folders []string
	for _, e := range entries {
		if e.kind == overlaid {
			folders = append(folders, e.host)
		}
	}
	slices.Sort(folders)
	var outermost []string
	for _, folder := range folders {
		if !underAny(folder, outermost) {
			outermost = append(outermost, folder)
		}
	}
	outer := strings.Fields("--unshare-user --uid 0 --gid 0 --cap-add ALL --die-with-parent --dev-bind / / --tmpfs /sys --")
	return slices.Concat(outer, []string{self.host, stageArgument}, outermost, []string{"--"}, inner)
}

// stage is the outer namespace's process. It returns only if it fails.
func stage(args []string) error {
	split := slices.Index(args, "--")
	// The outer namespace has an empty /sys, which serves as the second layer. No host has one.
	if split < 0 || split == len(args)-1 || !isVacant("/sys") {
		return fmt.Errorf("%s is for argfence's own use", stageArgument)
	}
	escape := strings.NewReplacer(`\`, `\\`, ":", `\:`, ",", `\,`)
	for _, folder := range args[:split] {
		options := "userxattr,lowerdir=" + escape.Replace(folder) + ":/sys"
		if err := unix.Mount("overlay", folder, "overlay", unix.MS_RDONLY, options); err != nil {
			return fmt.Errorf("cannot mount an overlay on %s: %w", folder, err)
		}
	}
	return unix.Exec(args[split+1], args[split+1:], nil)
}
