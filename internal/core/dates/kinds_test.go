package dates

import (
	"testing"
	"time"
)

func TestFindRarerKinds(t *testing.T) {
	for text, want := range map[string]string{
		// Figures.
		"Signed 7 / 19 / 2030":    "2030-07-19",
		"Filed 2030/14/Sep":       "2030-09-14",
		"Filed Sep-2030-14":       "2030-09-14",
		"Filed 14SEP30":           "2030-09-14",
		"born 3 Feb 88":           "1988-02-03",
		"On 2030 09 14, it began": "2030-09-14",
		"notes_2030_09_14":        "2030-09-14",
		"backup_20300914.zip":     "2030-09-14",
		"It opens on 4-22.":       "2031-04-22",
		"arrives 22 nd June":      "2031-06-22",
		"I am back 4/22":          "2031-04-22",
		"next 3/4":                "2032-03-04",
		// A day within a frame, or counted from another.
		"next month on the 20th":          "2031-04-20",
		"next year on May 4":              "2032-05-04",
		"from 4 to 23 next month":         "2031-04-04/2031-04-23",
		"the Friday after next":           "2031-03-28",
		"the Monday before 1 May":         "2031-04-28",
		"the Thursday after 1 May":        "2031-05-08",
		"Thursday in two weeks":           "2031-03-27",
		"two weeks from now on Friday":    "2031-03-28",
		"two months from today on Monday": "2031-05-12",
		"Sunday the 20th":                 "2031-04-20",
		"in a couple of days":             "2031-03-12",
		"in 3 more days":                  "2031-03-13",
		"due in a year":                   "2032-03-10",
		"in a quarter of an hour":         "2031-03-10T09:45",
		"1 day 2 hours ago":               "2031-03-09T07:30",
		// Holidays.
		"on Good Friday":                 "2031-04-11",
		"on Good Friday, 11 April":       "2031-04-11",
		"the Tuesday after Easter":       "2031-04-15",
		"Cyber Monday 2030":              "2030-12-02",
		"We met last Christmas.":         "2030-12-25",
		"I fly home on Mother's Day.":    "2031-05-11",
		"Easter egg hunt on 5 April":     "2031-04-05",
		"Black Friday deals end 1 April": "2031-04-01",
		"between Christmas and New Year": "2030-12-25/2031-01-01",
		// Times.
		"tonight 8":                    "2031-03-10T20:00",
		"tomorrow at 1530":             "2031-03-11T15:30",
		"tomorrow at 7 30 pm":          "2031-03-11T19:30",
		"tomorrow at ten to five":      "2031-03-11T16:50",
		"tomorrow at nine to five":     "2031-03-11T09:00/2031-03-11T17:00",
		"the evening of May 3 at 8":    "2031-05-03T20:00",
		"coffee morning on May 3 at 2": "2031-05-03T14:00",
		"4pm London time on Friday":    "2031-03-14T16:00",
		"at 4pm in three days":         "2031-03-13T16:00",
		"by the end of the day":        "2031-03-10T23:59",
		"from 2pm until tomorrow 4pm":  "2031-03-10T14:00/2031-03-11T16:00",
		// No dates.
		"Happy Mother's Day!": "", "a gift for Christmas": "", "4 Easter Road": "", "twice in a day": "", "at the end of the day": "",
		"It runs on 2.4 GHz.": "", "22 St John Street": "", "sort code 20-11-45": "", "1_2_2031_4": "", "4 of this month's books": "",
	} {
		if got := describe(Find(text, Options{Now: now})); got != want {
			t.Errorf("Find(%q) = %s, want %s", text, got, want)
		}
	}
}

func TestAmericanHolidaysStayInAmerica(t *testing.T) {
	if found := Find("on Mother's Day", Options{Now: now, DayFirst: true}); found != nil {
		t.Errorf("got %s", describe(found))
	}
}

func TestParseTakesNoLooseFigures(t *testing.T) {
	for _, text := range []string{"2031_09_14", "2031 09 14", "2031-14-Sep"} {
		if stamp, ok := Parse(text); ok {
			t.Errorf("Parse(%q) = %s", text, stamp)
		}
	}
}

func TestEaster(t *testing.T) {
	for year, want := range map[int]string{1818: "1818-03-22", 1943: "1943-04-25", 2000: "2000-04-23", 2024: "2024-03-31", 2049: "2049-04-18"} {
		if got := easter(year).String(); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	for year := minYear; year <= maxYear; year++ {
		if s := easter(year); s.In(time.UTC).Weekday() != time.Sunday {
			t.Errorf("%s is no Sunday", s)
		}
	}
}
