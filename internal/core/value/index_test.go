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

// compareWithSearch checks that an index finds v just where a search does, and returns in how many passages.
func compareWithSearch(t *testing.T, x *Index, s *Search, v Value, from int) int {
	t.Helper()
	var got, want [][3]int // passage, start and end
	x.Find(s, v, from, len(x.passages), func(hit Hit) bool {
		got = append(got, [3]int{hit.Passage, hit.Start, hit.End})
		return false
	})
	for i := from; i < len(x.passages); i++ {
		if at, ok := s.Find(v, x.passages[i]); ok {
			want = append(want, [3]int{i, at.Start, at.End})
		}
	}
	if !slices.Equal(got, want) {
		t.Fatalf("%+v: got %v, want %v", v, got, want)
	}
	return len(want)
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
				hits[v.Kind] += compareWithSearch(t, &x, s, v, random.IntN(n))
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
		return choose("https://|http://|") + choose("a.test|A.test|a.test:443|b-c.a.test|é.test|local|local.") + choose("/|?|/#|//|") +
			choose("x|X|é|総|") + choose("|/|-|=|.|\"|?y=|=b.c&") + choose(fmt.Sprint("|x|", random.IntN(30)))
	}
	s := &Search{Steps: math.MaxInt}
	var x Index
	for n := 1; n <= 150; n++ { // enough for some terms to be common
		first, second := link(), link()
		x.Add(&Passage{Text: choose("|(|x|./|x/|x.y=|é") + first + choose(" |\n|.|_ |x|\"|総|/|-|._ |'|](") + second})
		for _, sought := range []string{first, second, link(), link(), link(), link(), link(), link()} {
			hits += compareWithSearch(t, &x, s, Link(sought), random.IntN(n))
		}
	}
	if hits < 100 {
		t.Errorf("only %d links were found, so little was compared", hits)
	}
}

func TestATextWithANumberHasItsClue(t *testing.T) {
	for number, spellings := range map[string][]string{
		"1234567.5": {"1,234,567.50", "1.234.567,50", "1234567,50", "１２３４５６７．５", "1２34567.5"},
		"-1.2e3":    {"-1200", "-1,200.0"},
		"0.25":      {"0,25"},
	} {
		v := Parse(number)
		clue := v.Clue()
		for _, text := range spellings {
			_, isThere := (&Search{}).Find(v, &Passage{Text: text})
			if hasClue, _ := clue.StandsIn(text); !isThere || !hasClue {
				t.Errorf("%s in %q: found %t, with its clue %t", number, text, isThere, hasClue)
			}
		}
		if hasClue, _ := clue.StandsIn("98,765"); hasClue {
			t.Errorf("another number has the clue of %s", number)
		}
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
