package cli

import (
	"fmt"
	"runtime/debug"
)

// Release is the release that this source belongs to.
const Release = "0.1.0"

// stamp is set by the linker, for the programs of a release archive.
var stamp string

// Version is what the programs report: the release for an archive or its tag,
// and otherwise a form such as 0.1.0+dev.8c548c7f03a1.modified.
var Version = version(stamp, buildInfo())

func buildInfo() debug.BuildInfo {
	if info, ok := debug.ReadBuildInfo(); ok {
		return *info
	}
	return debug.BuildInfo{}
}

func version(stamp string, info debug.BuildInfo) string {
	switch {
	case stamp != "":
		return stamp
	case info.Main.Version == "v"+Release:
		return Release
	}
	var commit, modified string
	for _, setting := range info.Settings {
		if setting.Key == "vcs.revision" {
			commit = fmt.Sprintf(".%.12s", setting.Value)
		} else if setting.Key == "vcs.modified" && setting.Value == "true" {
			modified = ".modified"
		}
	}
	return Release + "+dev" + commit + modified
}
