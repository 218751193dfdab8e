package store

import (
	"strconv"
	"strings"
	"testing"
	"time"
)

// testSamples upgrades a store of the second format, and fills its sample past each bound.
func testSamples(t *testing.T, location string) {
	all := migrations
	migrations = all[:2]
	old, err := Open(location)
	migrations = all
	check(t, err)
	call := typical("pay", "allow").Record
	check(t, old.update(func(t *tx) error {
		t.append(&call)
		return nil
	}))
	seq := call.Seq
	check(t, old.Close())

	s, now := open(t, location), time.Now()
	s.Now = func() time.Time { return now }
	check(t, s.KeepSample(Sample{ID: "quiet", App: "a", Text: "quiet"}))
	for i := range MaxSamples {
		now = now.Add(time.Second)
		check(t, s.KeepSample(Sample{ID: strconv.Itoa(i), Text: strconv.Itoa(i)}))
	}
	check(t, s.KeepSample(Sample{ID: "1", Text: strings.Repeat("x", MaxSampleBytes+1)}))
	check(t, s.TrimSamples())
	texts, err := s.Samples(t.Context(), "a")
	check(t, err)
	equal(t, "the sample of a quiet application", texts, []string{"quiet"})
	texts, err = s.Samples(t.Context(), "")
	check(t, err)
	equal(t, "the count", len(texts), MaxSamples-1)
	equal(t, "the oldest", texts[0], "1")

	now = now.Add(SampleLifetime + time.Second)
	texts, err = s.Samples(t.Context(), "")
	check(t, err)
	equal(t, "the count after a week", len(texts), 0)
	head, err := s.Head(t.Context())
	check(t, err)
	equal(t, "the log's head", head.Seq, seq)
}
