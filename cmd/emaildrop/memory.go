package main

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// followHeap raises the memory limit above what is in use, after each garbage collection. Otherwise a
// mail that needs more than memoryTarget would keep the collector running constantly.
func followHeap() {
	runtime.AddCleanup(new(*byte), func(struct{}) {
		heap := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/heap:bytes"}}
		metrics.Read(heap)
		live, scanned := heap[0].Value.Uint64(), heap[1].Value.Uint64() // a collection costs as much as it scans
		debug.SetMemoryLimit(max(memoryTarget, int64(live+live/4+scanned/2)))
		followHeap()
	}, struct{}{})
}
