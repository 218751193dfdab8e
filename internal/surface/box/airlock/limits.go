//go:build linux

package airlock

// limits bound what a hostile box can make the airlock do. What is past them stays in
// the copy, and is named in the report.
type limits struct {
	fileBytes int64 // Of one file.
	runBytes  int64 // Added to the user's folder and the state in one run.
	entries   int   // New files and folders in one run.
	depth     int
	watches   int

	journalBytes int64 // Older points are dropped past this, or past so many points.
	points       int
}

func defaultLimits() limits {
	return limits{
		fileBytes: 512 << 20, runBytes: 4 << 30, entries: 100_000, depth: 64, watches: 200_000,
		journalBytes: 1 << 30, points: 1000,
	}
}

const (
	maxPath       = 2048
	maxText       = 32 << 20 // Wrote is given a whole file in memory.
	maxIgnoreFile = 256 << 10
	maxDiff       = 1 << 20
	maxDiffs      = 16 << 20
	maxRefusals   = 1000
)
