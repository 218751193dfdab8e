// Package collector tunes Go's garbage collector to the memory that is in use.
package collector

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
)

// AfterEach calls adjust soon after each collection, for the rest of the process's life. It is told
// how many bytes are in use, and how many of those the collector had to scan.
func AfterEach(adjust func(live, scanned int64)) {
	runtime.AddCleanup(new(*byte), func(struct{}) {
		heap := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/heap:bytes"}}
		metrics.Read(heap)
		adjust(int64(heap[0].Value.Uint64()), int64(heap[1].Value.Uint64()))
		AfterEach(adjust)
	}, struct{}{})
}

const (
	// leastHeap is how large a server's heap may grow before it is collected, however little is in use.
	leastHeap = 32 << 20
	// leastPercent is how far a large heap may grow.
	leastPercent = 5

	ballastPieces = 240
	pieceSize     = 512 << 10
	ballastSize   = ballastPieces * pieceSize
)

// The ballast counts as in use, so a small percentage of the heap is still some megabytes. A large
// percentage would do that too, but would let a sudden load multiply the heap before it is lowered.
// Nothing touches the ballast, so it costs no memory.
var (
	ballast [][]byte
	paced   sync.Once
)

// PaceServer suits the collector to a server, unless $GOGC or $GOMEMLIMIT is set.
// Go's default would collect a small heap every few requests, and let a large one double.
func PaceServer() {
	if os.Getenv("GOGC")+os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	paced.Do(func() {
		// Go clears the whole of an allocation if any of it was used before, so the ballast comes in pieces.
		for range ballastPieces {
			ballast = append(ballast, make([]byte, pieceSize))
		}
		percent := percentFor(ballastSize)
		debug.SetGCPercent(percent)
		AfterEach(func(live, _ int64) {
			if wanted := percentFor(live); wanted != percent { // Setting it stops the world for a moment.
				percent = wanted
				debug.SetGCPercent(percent)
			}
		})
	})
}

// percentFor returns how far the heap may grow when live bytes are in use, the ballast included.
func percentFor(live int64) int {
	live = max(live, ballastSize)
	return max(leastPercent, int((ballastSize+leastHeap-live)*100/live))
}
