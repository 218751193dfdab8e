package cli

import (
	"errors"
	"math"

	"github.com/dustin/go-humanize"
)

// A Size is a flag's number of bytes, which may be typed with a unit, as in 64MiB.
type Size int

// Set implements pflag.Value.
func (s *Size) Set(text string) error {
	bytes, err := humanize.ParseBytes(text)
	if err != nil || bytes > math.MaxInt {
		return errors.New("write a number of bytes, or a size such as 64MiB")
	}
	*s = Size(bytes)
	return nil
}

// String implements pflag.Value. A flag whose value is "0" shows no default.
func (s *Size) String() string {
	if *s == 0 {
		return "0"
	}
	return humanize.IBytes(uint64(*s))
}

// Type implements pflag.Value.
func (*Size) Type() string { return "size" }
