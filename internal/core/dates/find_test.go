package dates

import (
	"strings"
	"testing"
	"time"
)

// now is a Monday.
var now = time.Date(2031, time.March, 10, 9, 30, 0, 0, time.UTC)

func describe(found []Mention) string {
	var parts []string
	for _, m := range found {
		s := m.Start.String()
		if m.End != (Stamp{}) {
			s += "/" + m.End.String()
		}
		parts = append(parts, s)
	}
	return strings.Join(parts, " ")
}

func TestFind(t *testing.T) {
	for text, want := range map[string]string{
		"The lease ends on 30 June 2032.":               "2032-06-30",
		"Doors open Sept. 3rd, 2031 at 6:45 p.m. sharp": "2031-09-03T18:45",
		"on the twenty-first of April":                  "2031-04-21",
		"June fifth, twenty thirty-two":                 "2032-06-05",
		"born 2 May two thousand and four":              "2004-05-02",
		"invoice of 04-Apr-31":                          "2031-04-04",
		"class of 9 July '29":                           "2029-07-09",
		"2031 Apr 7":                                    "2031-04-07",
		"Sent: Tue, 11 Mar 2031 08:05:59 +0100":         "2031-03-11T08:05",
		"Tue Apr  1 16:20:00 UTC 2025":                  "2025-04-01T16:20",
		"paid 25/12/2030, refunded 02/01/2031":          "2030-12-25 2031-01-02",
		"am 3.4.2031 um":                                "2031-04-03",
		"Friday 04/07/2031, then 01/08/2031":            "2031-07-04 2031-08-01",
		"due 4/18":                                      "2031-04-18",
		"4/18/32":                                       "2032-04-18",
		"backup-2031-01-09.tar":                         "2031-01-09",
		"DTSTART:20310412T090000Z":                      "2031-04-12T09:00",
		`{"date":"20310412"}`:                           "2031-04-12",
		"20310412T08:15:00":                             "2031-04-12T08:15",
		"2031-04-12T15:00-05:00":                        "2031-04-12T15:00",
		"2031-04-12 15:00-17:00":                        "2031-04-12T15:00/2031-04-12T17:00",
		"We met on 3 February.":                         "2031-02-03",
		"See you on 3 November.":                        "2031-11-03",
		"29 February":                                   "2032-02-29",
		"Rent is due on the 28th.":                      "2031-03-28",
		"Thursday the 13th at 4":                        "2031-03-13T16:00",
		"Friday 21 suits me":                            "2031-03-21",
		"the second Tuesday of April":                   "2031-04-08",
		"last Friday in May":                            "2031-05-30",
		"by the end of next month":                      "2031-04-30",
		"the 5th of next month":                         "2031-04-05",
		"closed on Christmas Eve 2031":                  "2031-12-24",
		"next March 3":                                  "2032-03-03",
		"this Thursday, next Thursday or last Thursday": "2031-03-13 2031-03-20 2031-03-06",
		"this past Friday":                              "2031-03-07",
		"Wednesday next week":                           "2031-03-19",
		"the day after tomorrow at noon":                "2031-03-12T12:00",
		"tomorrow (11 March) at 9a":                     "2031-03-11T09:00",
		"in ten days":                                   "2031-03-20",
		"3 weeks ago":                                   "2031-02-17",
		"in an hour and a half":                         "2031-03-10T11:00",
		"in 1 year 2 months":                            "2032-05-10",
		"a week from Friday":                            "2031-03-21",
		"two days before 1 April":                       "2031-03-30",
		"We land on 2 April and sail the next day.":     "2031-04-02 2031-04-03",
		"tonight at 8":                                  "2031-03-10T20:00",
		"tonight at 1am":                                "2031-03-11T01:00",
		"Friday at midnight":                            "2031-03-15T00:00",
		"Friday morning at half past six":               "2031-03-14T06:30",
		"quarter to one on Friday":                      "2031-03-14T12:45",
		"Friday at seven forty-five in the evening":     "2031-03-14T19:45",
		"eight o'clock tomorrow night":                  "2031-03-11T20:00",
		"Sat 5 April 7.30pm":                            "2031-04-05T19:30",
		"5 April, 19h30":                                "2031-04-05T19:30",
		"5 April 930am":                                 "2031-04-05T09:30",
		"send it by EOD":                                "2031-03-10T23:59",
		"by end of Friday":                              "2031-03-14T23:59",
		"Fair on 5 April from 9AM to 2PM":               "2031-04-05T09:00/2031-04-05T14:00",
		"5 April 3–5pm":                                 "2031-04-05T15:00/2031-04-05T17:00",
		"5 April, 11-1pm":                               "2031-04-05T11:00/2031-04-05T13:00",
		"5 April 10pm-2am":                              "2031-04-05T22:00/2031-04-06T02:00",
		"between 2 and 4 on Friday":                     "2031-03-14T14:00/2031-03-14T16:00",
		"Friday at 12:00 for 1.5 hours":                 "2031-03-14T12:00/2031-03-14T13:30",
		"a 45-minute call on Friday at 2pm":             "2031-03-14T14:00/2031-03-14T14:45",
		"Retreat 18-20 July 2031":                       "2031-07-18/2031-07-20",
		"July 18-20, 2032":                              "2032-07-18/2032-07-20",
		"December 30 to January 2, 2033":                "2032-12-30/2033-01-02",
		"Fri 18 - Sun 20 July":                          "2031-07-18/2031-07-20",
		"18-20 July, 9am-5pm":                           "2031-07-18T09:00/2031-07-20T17:00",
		"from 4 April 6pm until 6 April 10am":           "2031-04-04T18:00/2031-04-06T10:00",
		"from 4 April for three nights":                 "2031-04-04/2031-04-07",
		"closed for 3 days from June 3":                 "2031-06-03/2031-06-05",
		"for two nights from 4 April":                   "2031-04-04/2031-04-06",
		"away for a week from 4 April":                  "2031-04-04/2031-04-10",
		"for 2 months from June 3":                      "2031-06-03/2031-08-02",
		"at 4pm for six weeks from 9 April":             "2031-04-09T16:00",
		"due 3 days from June 3":                        "2031-06-06",
		"open 1 November to 30 April":                   "2030-11-01/2031-04-30",
		"moved from 20 April to 12 April":               "2031-04-20 2031-04-12",
		"April 2, 9 and 16 at 6pm":                      "2031-04-02T18:00 2031-04-09T18:00 2031-04-16T18:00",
		"2, 9 or 16 April 2032":                         "2032-04-02 2032-04-09 2032-04-16",
		"April 2 and May 7, 2033":                       "2033-04-02 2033-05-07",
		"On April 2, 40 guests came, and 12 stayed":     "2031-04-02",
		"On April 2 and 12 other days":                  "2031-04-02",
		"April 2, 3pm on April 9":                       "2031-04-02 2031-04-09T15:00",
		"Hall 2 April 9, 2031":                          "2031-04-09",
		"at 3pm on\nApril 9":                            "2031-04-09T15:00",
		"ends 3pm\nApril 9":                             "2031-04-09",
		"２０３１年４月５日（土）１４：００〜１６：００":    "2031-04-05T14:00/2031-04-05T16:00",
		"令和13年4月5日午後2時半から":           "2031-04-05T14:30",
		"令和元年五月一日":                   "2019-05-01",
		"二〇三一年十二月二十四日の夜八時":           "2031-12-24T20:00",
		"打ち合わせは来週水曜日午後3:15です":        "2031-03-19T15:15",
		"再来週の火曜":                     "2031-03-25",
		"明後日の朝9時から1時間半":              "2031-03-12T09:00/2031-03-12T10:30",
		"来月5日と12日":                   "2031-04-05 2031-04-12",
		"来年の1月末までに":                  "2032-01-31",
		"4月の第2金曜日":                   "2031-04-11",
		"4/5(土) 10時":                 "2031-04-05T10:00",
		"4月5日〜7日":                    "2031-04-05/2031-04-07",
		"4月5日10時から4月7日15時まで":         "2031-04-05T10:00/2031-04-07T15:00",
		"4月5日 午前10時から午後3時まで":         "2031-04-05T10:00/2031-04-05T15:00",
		"4月5日25時":                    "2031-04-06T01:00",
		"3日後に届きます":                   "2031-03-13",
		"4月5日の2日前":                   "2031-04-03",
		"遠足は4月5日です。当日は8時に集合。":        "2031-04-05 2031-04-05T08:00",
		`"2031\u5e744\u67085\u65e5"`: "2031-04-05",
	} {
		if got := describe(Find(text, Options{Now: now})); got != want {
			t.Errorf("Find(%q) = %s, want %s", text, got, want)
		}
	}
}

func TestFindIgnores(t *testing.T) {
	for _, text := range []string{
		"", "Guests may park outside; 2 may stay overnight.", "They march 20 miles a week.",
		"The 200M relay costs 14,50 3 times over; ref 7302.", "Upgrade from 1.2.3 to 10.11.12.4, or v2.3.2031.",
		"We won 3-1, then lost 21-19.", "Add 1/2 cup of milk and 3/4 of the flour.", "Support is open 24/7.", "I rated it 8/10.",
		"Call 03-1234-5678 or 555-0102.", "The host is 10.1.12.30.", "She sat in the sun at 3pm.", "Meet on the 4th floor.",
		"The first is the best, by the third, and far from the Sun.", "Cut 3-1/4 to 5-1/2.", "It was built in March 2019.", "February 30, 2031", "2031-13-01", "order 20310314",
		"Lunch is at 12:30.", "the day after the exam", "3日間の研修", "1日3回飲む", "2日目の朝", "開始の10分前", "十分な時間", "明日香さん", "当日は晴れ",
	} {
		if found := Find(text, Options{Now: now}); found != nil {
			t.Errorf("Find(%q) = %s", text, describe(found))
		}
	}
}

func TestMention(t *testing.T) {
	type facts struct {
		text, zone                     string
		year, day, ambiguous, conflict bool
	}
	for text, want := range map[string]facts{
		"Come on Friday, March 14, 2031.": {text: "Friday, March 14, 2031", year: true, day: true},
		"Come on Monday 14 March.":        {text: "Monday 14 March", day: true, conflict: true},
		"式は3月14日（土）です":                    {text: "3月14日（土）", day: true, conflict: true},
		"Try tomorrow 3pm (JST), please":  {text: "tomorrow 3pm (JST)", zone: "JST"},
		"Friday 9:00 UTC+2 then":          {text: "Friday 9:00 UTC+2", zone: "UTC+2"},
		"by 03/04/2031":                   {text: "03/04/2031", year: true, day: true, ambiguous: true},
	} {
		found := Find(text, Options{Now: now})
		if len(found) != 1 {
			t.Fatalf("Find(%q) = %s", text, describe(found))
		}
		m := found[0]
		if got := (facts{text[m.From:m.To], m.Zone, m.YearWritten, m.DayWritten, m.Ambiguous, m.WeekdayConflict}); got != want {
			t.Errorf("Find(%q) = %+v, want %+v", text, got, want)
		}
	}
}

func TestFindTimesApart(t *testing.T) {
	found := Find("Date: 5 April\nPlace: the gym\nTime: 2-4pm", Options{Now: now})
	if len(found) != 1 || len(found[0].Times) != 1 {
		t.Fatalf("got %+v", found)
	}
	if got := describe([]Mention{{Period: found[0].Times[0]}}); got != "2031-04-05T14:00/2031-04-05T16:00" {
		t.Errorf("got %s", got)
	}
}

func TestFindOptions(t *testing.T) {
	const text = "03/04/2031, tomorrow and 5 May"
	if got := describe(Find(text, Options{DayFirst: true})); got != "2031-04-03" {
		t.Errorf("day first with no now: got %s", got)
	}
}

func FuzzFind(f *testing.F) {
	for _, seed := range []string{
		"Fri 18 - Sun 20 July, 9am-5pm", "April 2, 9 and 16 at 6pm\n9:00 x", "令和13年4月5日（土）午後2時半から1時間",
		`{"at":"2031-04-12T15:00:00.000-05:00"}`, "a week after next Friday at quarter to one", "3/4/31 to 5/6, 2031 for 2 nights",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		end := 0
		for _, m := range Find(text, Options{Now: now}) {
			if m.From < end || m.To <= m.From || m.To > len(text) || !m.Start.exists() {
				t.Fatalf("bad mention %+v", m)
			}
			end = m.To
			for _, p := range append(m.Times, m.Period) {
				for _, s := range []Stamp{p.Start, p.End} {
					if _, _, ok := Written(text, s, now); ok != (s != Stamp{}) {
						t.Fatalf("found %s, but Written = %t", s, ok)
					}
				}
			}
		}
	})
}

func BenchmarkFind(b *testing.B) {
	for name, unit := range map[string]string{
		"english": "Thank you for the notes from the workshop. The committee has read all 12 of them and would like to talk " +
			"through the budget with you on Friday 14 March at 3pm, if that is not too soon for the rest of the team.\n",
		"japanese": "いつもお世話になっております。先日の資料を拝見しました。予算について、3月14日（金）午後3時からご相談できれば幸いです。\n",
		"numbers":  "1, 2, 3, 4, 5, 6, 7, 8, 9, 10-11/12:13 ",
		"dates":    "today at 3pm, ",
	} {
		text := strings.Repeat(unit, 1<<18/len(unit))
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				Find(text, Options{Now: now})
			}
		})
	}
}
