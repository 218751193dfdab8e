package gateway

// growStack grows a new goroutine's stack in one step, while it has few frames to
// copy. Left to double from deep inside a call, it takes about a tenth of the call's time.
//
//go:noinline
func growStack() {
	var frame [20 << 10]byte
	keep(frame[:])
}

//go:noinline
func keep([]byte) {}
