package mail

import (
	"io"
	"runtime/metrics"
)

// A budgetReader feeds a parser in small steps, and stops once the program has
// allocated too much meanwhile. HTML's rules for unclosed tags let a small page
// build a vast tree, in more ways than a scan beforehand could rule out.
type budgetReader struct {
	io.Reader
	sample [1]metrics.Sample
	limit  uint64
	read   int
}

func withBudget(r io.Reader, bytes int) *budgetReader {
	b := &budgetReader{Reader: r, sample: [1]metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}}
	b.limit = b.allocated() + uint64(bytes)
	return b
}

func (b *budgetReader) allocated() uint64 {
	metrics.Read(b.sample[:])
	return b.sample[0].Value.Uint64()
}

func (b *budgetReader) Read(p []byte) (int, error) {
	const step, harmless = 256, 4 << 10 // short pages are exempt, because other goroutines' allocations count too
	n, err := b.Reader.Read(p[:min(len(p), step)])
	b.read += n
	if b.read > harmless && b.allocated() > b.limit {
		return 0, errTangled
	}
	return n, err
}
