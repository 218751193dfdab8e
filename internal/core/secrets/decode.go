package secrets

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/argfence/argfence/internal/plumbing/byteset"
)

// A layer is the readable text in all encoded runs of an outer text. It is one
// buffer, so that many runs cost one search.
type layer struct {
	text []byte
	runs []run
	min  int // bytes in the shortest text worth keeping

	scratch []byte // what the latest run decoded to
}

// A run is outer[start:end]; its decoded text ends at layer.text[limit].
type run struct{ start, end, limit int }

// A codec is an encoding in which each character stands for a few bits.
type codec struct {
	chars  byteset.Set
	value  [256]byte
	bits   int
	phases int // the alignments to try
}

// minLine is the shortest line that is taken to be wrapped.
const minLine = 16

var (
	codecs = [...]codec{
		newCodec(6, 4, alnums+"+/", alnums+"-_"),
		newCodec(6, 1, alnums), // one segment of a path, without its neighbours
		newCodec(5, 8, uppers+"234567", lowers+"234567"),
		newCodec(4, 2, digits+"ABCDEF", digits+"abcdef"),
	}
	percentRun = byteset.Of(alnums + "!$%*+,-./:;@_~")
	padding    = byteset.Of("=")
)

func newCodec(bits, phases int, alphabets ...string) codec {
	c := codec{bits: bits, phases: phases}
	for _, a := range alphabets {
		for i := range len(a) {
			c.chars[a[i]], c.value[a[i]] = true, byte(i)
		}
	}
	return c
}

// decode undoes one encoding wherever that yields minText readable bytes.
func decode(text string, minText int) layer {
	l := layer{min: minText}
	least := (minText*8 + 5) / 6 // characters; it is at most minLine, so a run's first line has them all
	// Every codec's runs lie inside those of base64Any.
	for i := base64Any.NextRun(text, 0, least); i < len(text); {
		end := wrappedEnd(text, i, &base64Any)
		for c := range codecs {
			l.addRuns(text, i, end, &codecs[c])
		}
		i = base64Any.NextRun(text, end, least)
	}
	l.addPercentRuns(text)
	return l
}

// wrappedEnd returns the end of the run of c at i, following it over line breaks.
func wrappedEnd(text string, i int, c *byteset.Set) int {
	for {
		end := c.End(text, i)
		if end-i < minLine {
			return end
		}
		i = space.End(text, end)
		if strings.Count(text[end:i], "\n") != 1 || !c.At(text, i) {
			return end
		}
	}
}

// addRuns decodes each run of c in text[i:limit]. It tries every alignment,
// since the encoded data may start anywhere in a run.
func (l *layer) addRuns(text string, i, limit int, c *codec) {
	for ; (limit-i)*c.bits >= l.min*8; i++ {
		end := wrappedEnd(text[:limit], i, &c.chars)
		for from := i; from < i+c.phases && (end-from)*c.bits >= l.min*8; from++ {
			l.scratch = c.decode(l.scratch, text[from:end])
			l.add(l.scratch, i, padding.End(text, end))
		}
		i = end
	}
}

// decode writes over dst, unless that is too small.
func (c *codec) decode(dst []byte, s string) []byte {
	dst = slices.Grow(dst[:0], len(s)*c.bits/8)
	acc, n := 0, 0
	for i := range len(s) {
		if !c.chars[s[i]] {
			continue
		}
		acc, n = acc<<c.bits|int(c.value[s[i]]), n+c.bits
		if n >= 8 {
			n -= 8
			dst = append(dst, byte(acc>>n))
		}
	}
	return dst
}

// addPercentRuns decodes each run with a percent escape. Unlike
// url.PathUnescape, it carries on after a malformed one.
func (l *layer) addPercentRuns(text string) {
	var buf [128]byte
	for end := 0; ; {
		at := strings.IndexByte(text[end:], '%')
		if at < 0 {
			return
		}
		start := percentRun.Start(text, end+at)
		end = percentRun.End(text, end+at)
		plain := buf[:0]
		for i := start; i < end; i++ {
			c := text[i]
			if c == '%' && i+2 < end {
				if n, err := strconv.ParseUint(text[i+1:i+3], 16, 8); err == nil {
					c, i = byte(n), i+2
				}
			}
			plain = append(plain, c)
		}
		if len(plain) < end-start {
			l.add(plain, start, end)
		}
	}
}

// add keeps the readable stretches of data, which outer[start:end] decodes to.
func (l *layer) add(data []byte, start, end int) {
	for len(data) >= l.min {
		n := readable(data)
		if n >= l.min {
			l.text = append(append(l.text, data[:n]...), barrier)
			l.runs = append(l.runs, run{start, end, len(l.text)})
		}
		data = data[min(n+1, len(data)):]
	}
}

// readable returns the length of the text, as opposed to binary data, that b starts with.
func readable(b []byte) (n int) {
	for n < len(b) {
		r, size := utf8.DecodeRune(b[n:])
		if r < ' ' && !space[r] || r == utf8.RuneError {
			break
		}
		n += size
	}
	return n
}
