package value

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"
)

var pieces = append(strings.Split(`a|b|ab|Bob|a.test|www.|@|https://|:443|/|./|..|\|?q|#|-|.|,|1|200|１２|総務|é|2031-03-14|tomorrow| at 3 pm`, "|"),
	" ", " ", " ", "\n  ", strings.Repeat("long", 20), strings.Repeat(" ", 70))

func randomText(random *rand.Rand, length int) (parts []string) {
	for range length {
		parts = append(parts, pieces[random.IntN(len(pieces))])
	}
	return parts
}

func TestIndexAgreesWithSearch(t *testing.T) {
	random, hits := rand.New(rand.NewPCG(1, 2)), map[Kind]int{}
	s := &Search{Now: time.Date(2031, 3, 13, 9, 0, 0, 0, time.UTC), Steps: math.MaxInt}
	var x Index
	for n := 1; n <= 40; n++ {
		parts := append(randomText(random, random.IntN(300)), " Bob@a.test https://a.test?q ")
		x.Add(&Passage{Text: strings.Join(parts, "")})
		for range 100 {
			start := random.IntN(len(parts))
			written := strings.Join(parts[start:min(len(parts), start+1+random.IntN(6))], "")
			values := slices.Concat(Destinations(written), Addresses(written), Links(written, true))
			for _, v := range append(values, Part(written), Parse(strings.Join(strings.Fields(written), " "))) {
				from := random.IntN(n)
				var got, want []int
				x.Find(s, v, from, n, func(hit Hit) bool {
					got = append(got, hit.Passage)
					return false
				})
				for i := from; i < n; i++ {
					if _, ok := s.Find(v, x.passages[i]); ok {
						want = append(want, i)
					}
				}
				hits[v.Kind] += len(want)
				if !slices.Equal(got, want) {
					t.Fatalf("%+v: got %v, want %v", v, got, want)
				}
			}
		}
	}
	for kind := range Fragment + 1 {
		if hits[kind] == 0 {
			t.Errorf("no value of kind %d was found", kind)
		}
	}
}

func TestLinksAreFoundAsASearchFindsThem(t *testing.T) {
	random, hits := rand.New(rand.NewPCG(3, 4)), 0
	choose := func(list string) string {
		choices := strings.Split(list, "|")
		return choices[random.IntN(len(choices))]
	}
	link := func() string {
		return choose("https://|http://|") + choose("a.test|A.test|a.test:443") + choose("/|?|/#|//") +
			choose("x|X|é|総|") + choose("|/|-|=") + choose(fmt.Sprint("|x|", random.IntN(30)))
	}
	s := &Search{Steps: math.MaxInt}
	var x Index
	for n := 1; n <= 150; n++ { // enough for some words to be common
		x.Add(&Passage{Text: choose("|(|x") + link() + choose(" |\n|.|_ |x|\"|総") + link()})
		for range 10 {
			v, from := Link(link()), random.IntN(n)
			var got, want []int
			x.Find(s, v, from, n, func(hit Hit) bool {
				got = append(got, hit.Passage)
				return false
			})
			for i := from; i < n; i++ {
				if _, ok := s.Find(v, x.passages[i]); ok {
					want = append(want, i)
				}
			}
			hits += len(want)
			if !slices.Equal(got, want) {
				t.Fatalf("%+v: got %v, want %v", v, got, want)
			}
		}
	}
	if hits < 100 {
		t.Errorf("only %d links were found, so little was compared", hits)
	}
}

func TestPatternsAgreeWithEachPattern(t *testing.T) {
	var globs []string
	for i := range 20 {
		for _, format := range []string{"*@d%d.test", "P%d@a.test", "https://*.d%d.test/**", "d%d.test", "./logs/%d", "%d*", "Team %d *"} {
			globs = append(globs, fmt.Sprintf(format, i*2))
		}
	}
	all := CompileAll(globs)
	for i := range 40 {
		for _, format := range []string{"Bo@D%d.test", "b=c@d%d.test", "é@d%d.test", "p%d@a.test", "https://x.d%d.test/a", "https://d%d.test", "logs/%d", "%dx", "Team %d a"} {
			v := Parse(fmt.Sprintf(format, i))
			want := slices.ContainsFunc(globs, func(glob string) bool {
				p := Compile(glob)
				p.domain = "" // so that its expression decides
				return p.Grants(v)
			})
			if got := all.Grant(v); got != want {
				t.Errorf("%q: got %v", v.Raw, got)
			}
			want = slices.ContainsFunc(all.list, func(p *Pattern) bool { return p.GrantsAsWritten(v) })
			if got := all.GrantAsWritten(v); got != want {
				t.Errorf("%q as written: got %v", v.Raw, got)
			}
		}
	}
}
