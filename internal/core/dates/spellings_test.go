package dates

import "testing"

var spellings = map[string]string{
	"a week on Friday":            "2031-03-21",
	"twice a week on Friday":      "2031-03-14",
	"at half six tomorrow":        "2031-03-11T18:30",
	"Friday, 3ish":                "2031-03-14T15:00",
	"Wed-Fri, April 2-4":          "2031-04-02/2031-04-04",
	"21 May 1330 hrs":             "2031-05-21T13:30",
	"May 21st, 10a-2p":            "2031-05-21T10:00/2031-05-21T14:00",
	"21.05.2031 14.00":            "2031-05-21T14:00",
	"May 21 · 7 PM":               "2031-05-21T19:00",
	"3 June of 98":                "1998-06-03",
	"in 5 business days":          "2031-03-17",
	"within 5 business days":      "",
	"closed on Labor Day":         "2031-09-01",
	"Thanksgiving 2032":           "2032-11-25",
	"work on Halloween costumes":  "",
	"Friday at 3 times the cost":  "2031-03-14",
	"Friday at 3 Central Avenue":  "2031-03-14",
	"Friday at 3 Christmas fairs": "2031-03-14",
	"model R3/4/2031":             "",
	"Merry Christmas!":            "",
	"2031年5/21":                   "2031-05-21",
	"R13.5.21(水)":                 "2031-05-21",
	"firmware R2.1.3 is out":      "",
	"5月21日（水曜日）10時ー12時":           "2031-05-21T10:00/2031-05-21T12:00",
	"5月21日 13時30から":               "2031-05-21T13:30",
	"正月の3日":                       "2031-01-03",
	"海の日に行きます":                    "2031-07-21",
	"3営業日前":                       "2031-03-05",
	"20分で戻ります":                    "2031-03-10T09:50",
	"20分で作れます":                    "",
	"八日市の店":                       "",
}

func TestFindRarerSpellings(t *testing.T) {
	for text, want := range spellings {
		if got := describe(Find(text, Options{Now: now})); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestDaysAreWritten(t *testing.T) {
	for text, want := range spellings {
		days := Days(text, now)
		if (len(days) == 0) != (want == "") {
			t.Errorf("%q: got %v", text, days)
		}
		for day := range days {
			if _, _, ok := Written(text, day, now); !ok {
				t.Errorf("%q: %v is not written", text, day)
			}
		}
	}
}

func TestTimesOutsideExpressions(t *testing.T) {
	found, times := FindWithTimes("It is on 3 June. We start at 7, or 9-11am Pacific Time.", Options{Now: now})
	if len(found) != 1 || len(times) != 2 {
		t.Fatalf("got %v and %v", found, times)
	}
	if p := times[0].On(found[0].Day); p.Start.String() != "2031-06-03T07:00" || !p.EitherHalf {
		t.Errorf("got %+v", p)
	}
	if p := times[1].On(found[0].Day); p.End.String() != "2031-06-03T11:00" || p.EitherHalf || p.Zone != "PT" {
		t.Errorf("got %+v", p)
	}
}
