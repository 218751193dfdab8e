package collector

import (
	"runtime"
	"testing"
)

func TestASmallHeapMayGrowToTheLeastAndALargeOneByLittle(t *testing.T) {
	for used := int64(0); used < 1<<30; used += 1 << 20 {
		live := ballastSize + used
		growth := live * int64(percentFor(live)) / 100
		if used+growth < leastHeap*9/10 || growth > max(leastHeap, live/20) {
			t.Fatalf("with %d MB in use, the heap may grow by %d MB", used>>20, growth>>20)
		}
	}
}

func TestAfterEachFollowsEveryCollection(t *testing.T) {
	seen := make(chan int64, 1)
	AfterEach(func(live, _ int64) {
		select {
		case seen <- live:
		default:
		}
	})
	for calls := 0; calls < 3; {
		runtime.GC()
		select {
		case live := <-seen:
			calls++
			if live <= 0 {
				t.Fatalf("%d bytes are in use", live)
			}
		default:
		}
	}
}
