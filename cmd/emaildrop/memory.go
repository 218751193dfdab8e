package main

import (
	"runtime/debug"

	"github.com/argfence/argfence/internal/plumbing/collector"
)

// followHeap raises the memory limit above what is in use, after each garbage collection. Otherwise a
// mail that needs more than memoryTarget would keep the collector running constantly.
func followHeap() {
	collector.AfterEach(func(live, scanned int64) {
		debug.SetMemoryLimit(max(memoryTarget, live+live/4+scanned/2)) // A collection costs as much as it scans.
	})
}
