package dates

import (
	"testing"
	"time"
)

var parsed = map[string]string{
	"2031-03-14":                      "2031-03-14",
	"2031/3/4":                        "2031-03-04",
	"14/03/2031":                      "2031-03-14",
	"2031-03-14 15:00":                "2031-03-14T15:00",
	"2031-03-14 3:00":                 "2031-03-14T03:00",
	"2031-03-14T00:00:00Z":            "2031-03-14T00:00",
	"2031-03-14T15:00:00.000+09:00":   "2031-03-14T15:00",
	"2031-03-14T15:00:00-08:00":       "2031-03-14T15:00",
	"2031-03-14 15:00:00 -0800":       "2031-03-14T15:00",
	"20310314T150000":                 "2031-03-14T15:00",
	"20310314T08:15:00":               "2031-03-14T08:15",
	"March 14, 2031 3pm":              "2031-03-14T15:00",
	"3:30 PM, 14 March 2031":          "2031-03-14T15:30",
	"Fri, 14 Mar 2031 12:05 a.m. GMT": "2031-03-14T00:05",
	"2031年3月14日":                      "2031-03-14",
	"令和13年3月14日（金）午後3時":               "2031-03-14T15:00",
}

var ordinary = []string{
	"", "ann@mail.example", "Quarterly planning", "Marketing plan for 2031", "20310314", "1700000000", "1234-5678-9012",
	"https://files.example/2031-03-14", "会議の議事録",
}

func TestParse(t *testing.T) {
	for s, want := range parsed {
		if got, ok := Parse(s); !ok || got.String() != want {
			t.Errorf("Parse(%q) = %s, %t, want %s", s, got, ok, want)
		}
	}
	for _, s := range append([]string{
		"2031-02-29", "2031-03-14T25:00", "2031-03-14T15:00:01Z", "2031-03-14T15:00:00.5Z", "20310314T150007", "03/04/2031", "14/03/31",
		"March 14", "March 2031", "Monday, March 14, 2031", "2031-03-14 ", "2031-03-14\n", "2031-03-14; rm", "2031-03-14.txt",
		"2031-03-14 15:00-16:00", "2031-03-14 15:00 for 2 hours", "14-16 March 2031", "March 14, 2031 at 3", "March 14, 2031 morning",
		"March 14, 2031 midnight", "2 days after March 14, 2031", "来年3月14日", `2031-03-1\u0034`,
	}, ordinary...) {
		if got, ok := Parse(s); ok {
			t.Errorf("Parse(%q) = %s", s, got)
		}
	}
}

func TestParseRejectsWithoutAllocating(t *testing.T) {
	for _, s := range ordinary {
		if n := testing.AllocsPerRun(10, func() { Parse(s) }); n != 0 {
			t.Errorf("Parse(%q) allocates %v times", s, n)
		}
	}
}

// What Parse accepts survives a round trip, and grounds itself.
func FuzzParse(f *testing.F) {
	for s := range parsed {
		f.Add(s)
	}
	f.Fuzz(func(t *testing.T, s string) {
		got, ok := Parse(s)
		if !ok {
			return
		}
		if again, _ := Parse(got.String()); again != got && got.Year <= maxYear {
			t.Errorf("Parse(%q) = %s, which parses as %s", s, got, again)
		}
		if _, _, ok := Written(s, got, time.Time{}); !ok {
			t.Errorf("Parse(%q) = %s, which is not written in it", s, got)
		}
	})
}

func BenchmarkParse(b *testing.B) {
	for name, s := range map[string]string{"ordinary": "ann@mail.example", "date": "2031-03-14T15:00:00Z"} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				Parse(s)
			}
		})
	}
}
