package rules

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// readings are mails from "Acme", by the kind of thing that they say. A "-" marks a day that a repeat leaves out.
var readings = map[string][][2]string{
	"deadline": {
		{"Expense reports for Q1 must be submitted by June 5.", "06-05 Expense reports for Q1 must be submitted"},
		{"Open enrollment closes on May 31 at 5 PM.", "05-31T17:00 Open enrollment closes"},
		{"The deadline for camp registration is May 15.", "05-15 Deadline for camp registration"},
		{"Zoo trip // Permission slips for the zoo trip are due Friday, May 14. The trip is on May 25.", "05-14 Permission slips for the zoo trip due; 05-25 Zoo trip"},
		{"Reminder: timesheets are due Friday by 5pm.", "05-14T17:00 Timesheets due"},
		{"The trip is on Friday 21 May. Permission slips are due Friday.", "05-21 Trip; 05-14 Permission slips due !1"},
		{"The trip is on Friday 21 May. Timesheets are due Friday by 5pm.", "05-21 Trip; 05-14T17:00 Timesheets due !1"},
		{"The trip is on Friday 14 May. Permission slips are due Friday.", "05-14 Trip; 05-14 Permission slips due"},
		{"The trip is on Friday 21 May. Slips are due that Friday.", "05-21 Trip; 05-21 Slips due"},
		{"The trip is on Friday 21 May, and slips are due Friday.", "05-21 Trip; 05-14 Slips due !1"},
		{"The trip is on Friday 21 May. Slips are due the Friday before.", "05-21 Trip; 05-14 Slips due !1"},
		{"Submit your essay by Friday 21 May // The essay is due Friday.", "05-21 Essay due"},
		{"The zoo trip will be on 21 May. Slips for the zoo trip are due 21 May.", "05-21 Zoo trip; 05-21 Slips for the zoo trip due"},
		{"Slips for the trip are due 21 May. The last day to pay for the trip is 21 May.", "05-21 Slips for the trip due"},
		{"Camp starts on Monday 14 June. Forms are due Monday.", "06-14 Camp; 06-14 Forms due"},
		{"Essay due Friday 21 May // The essay is due Friday.", "05-21 Essay due"},
		{"The camp deposit is due 21 May. Don't forget the camp deposit on 21 May!", "05-21 Camp deposit due"},
		{"Exam fees are due 21 May. Bring the exam fee on 21 May.", "05-21 Exam fees due"},
		{"The book fair is on 21 May. Book fair orders are due 21 May.", "05-21 Book fair; 05-21 Book fair orders due"},
		{"The meeting is on 21 May. Expense reports are due 21 May by 5pm.", "05-21 Meeting; 05-21T17:00 Expense reports due"},
		{"Slips for the zoo trip are due 21 May. The zoo trip is on 21 May.", "05-21 Slips for the zoo trip due; 05-21 Zoo trip"},
		{"Your essay is due on 21 May. Remember, 21 May is the day.", "05-21 Essay due"},
		{"Mia's party is on 22 May at 2pm. Please RSVP by 15 May.", "05-22T14:00 Mia's party; 05-15 RSVP: Mia's party"},
		{"Since we extended your return, the filing deadline is October 15.", "10-15 Filing deadline"},
		{"Your parking permit expires on 30 June.", "06-30 Parking permit expires"},
		{"参加承諾書は5月21日（金）までに担任へご提出ください。", "05-21 参加承諾書 提出"},
		{"遠足 // 申込締切：5月20日（木）", "05-20 申込締切: 遠足"},
		{"I'll have the draft to you by Friday 21 May.", ""},
		{"Your payment of $84.12 is due June 3. You are enrolled in AutoPay.", ""},
		{"Invoice 42 was paid // Due | June 15, 2027", ""},
		{"Please complete our survey by May 20.", ""},
	},
	"day off": {
		{"School will be closed on Friday, May 21 for staff training.", "05-21 School closed: staff training"},
		{"There will be no school on May 21 due to teacher training.", "05-21 No school: teacher training"},
		{"We are closed Friday 5/28 and Monday 5/31.", "05-28 Acme closed; 05-31 Acme closed"},
		{"Upcoming days off\n\nMonday, May 24th- Heritage Day\n\nTuesday, May 25th- Planning Day. It is fully remote.", "05-24 Heritage Day (days off); 05-25 Planning Day (days off)"},
		{"Friday, May 28th- Founders Day\n\nArrival\n\nDoors open at 8:15 AM as always.", "05-28 Founders Day"},
		{"Term ends on Friday 16 July at 1.15pm. Autumn term begins on 6 September.", "07-16T13:15 Term ends; 09-06 Autumn term begins"},
		{"5月28日（金）は職員研修のため休園です。", "05-28 休園：職員研修"},
	},
	"list": {
		{"- Thursday, May 13, 6:00 PM: Science Fair\n- Thursday, May 13, 6:00 PM: PTA Meeting", "05-13T18:00 Science Fair; 05-13T18:00 PTA Meeting"},
		{"- Wednesday, May 12: Crazy socks - wear your worst!\n- Friday, May 21: No school", "05-12 Crazy socks; 05-21 No school"},
		{"MONDAY 17 MAY\nPhoto day\n\nWEDNESDAY 19 MAY\nParents' evening 4-7pm", "05-17 Photo day; 05-19T16:00..05-19T19:00 Parents' evening"},
		{"Rota // You're on days (7am-3pm) on 17 and 18 May.", "05-17T07:00..05-17T15:00 Rota; 05-18T07:00..05-18T15:00 Rota"},
		{"18日（火）　心臓検診\n21日（金）　遠足（雨天時は28日）", "05-18 心臓検診; 05-21 遠足"},
		{"【6月の予定】\n3日（木）　歯科検診\n18日（金）　授業参観", "06-03 歯科検診; 06-18 授業参観"},
	},
	"table": {
		{"Date | Shift | Start | Finish\nMon 17 May | Early shift | 07:00 | 15:30\nFri 21 May | Night shift | 21:30 | 07:30",
			"05-17T07:00..05-17T15:30 Early shift; 05-21T21:30..05-22T07:30 Night shift"},
		{"Exam timetable // Module | Date | Start | Duration\nOrganic | 27 May | 14:00 | 1:30", "05-27T14:00 Exam timetable: Organic"},
		{"Guest lectures // All lectures begin at 4.15pm.\n\nWed 19 May | Dr Lee\nWed 26 May | Dr Roy", "05-19T16:15 Guest lectures: Dr Lee; 05-26T16:15 Guest lectures: Dr Roy"},
		{"League // Rd 1 - Sat 15 May, 2pm v Owls\nRd 2 - Sat 22 May, 3pm v Bats", "05-15T14:00 League: Rd 1 v Owls; 05-22T15:00 League: Rd 2 v Bats"},
		{"予防接種\n1回目　5/15(土) 11:00\n2回目　6/5(土) 11:30", "05-15T11:00 予防接種: 1回目; 06-05T11:30 予防接種: 2回目"},
	},
	"time of something else": {
		{"健診 // 受診日：5月20日（木）\n受付時間：8:15\n前日21時以降は食事をお控えください。", "05-20T08:15 健診"},
		{"5月28日（金）は研修のため休園です。\n預かり保育 14:00～18:00", "05-28 休園：研修"},
		{"遠足 // 日時：5月25日（火）\n集合：8:30\n出発：8:45", "05-25T08:30 遠足: 集合"},
		{"The clubhouse bar is open Friday from 7pm.", ""},
		{"20日は通常保育です。", ""},
	},
	"weak evidence": {
		{"Lunch is on 23 May at noon (our time).", "05-23T12:00 Lunch !1"},
		{"The dinner is on 20 May. I booked it for half seven.", "05-20 Dinner !1"},
		{"The new menu starts on 7 June. The fair is on 26 June.", "06-07 New menu !1; 06-26 Fair"},
	},
	"title": {
		{"Quick favour // Could you fetch Mum from the station on Sunday at 2pm?", "05-16T14:00 Quick favour: fetch Mum from the station"},
		{"Subs // Membership is $40, to be paid by 20 May.", "05-20 Membership due"},
		{"Travel grants\n\nApplications close on 29 May.", "05-29 Applications close: Travel grants"},
		{"新人戦は5月16日（日）、10時試合開始です。", "05-16T10:00 新人戦"},
		{"Please join us for our Spring Social.\n\nDate: 5/28\nTime: 5PM", "05-28T17:00 Spring Social"},
		{"Tuesday, May 11th\n\n● Family Math Night 5:30-7:00 PM", "05-11T17:30..05-11T19:00 Family Math Night"},
		{"Upcoming Fire Drills\n\nMay 13th at 10:08 AM\n\nMay 24th at 2:03 PM", "05-13T10:08 Fire Drills; 05-24T14:03 Fire Drills"},
		{"Member Breakfast\nTue, May 18 · 8:30am · Kitchen", "05-18T08:30 Member Breakfast"},
		{"Appointment confirmation // Your appointment with Dr. Lee is on May 20 at 3pm.", "05-20T15:00 Appointment with Dr. Lee"},
		{"Reminder // Your appointment is on May 20 at 3pm.", "05-20T15:00 Appointment: Acme"},
		{"Reminder // Max is booked for a full groom on 22 May at 9am.", "05-22T09:00 Full groom"},
		{"2. Plant swap: Sunday 16 May, 10am by the hut.", "05-16T10:00 Plant swap"},
	},
	"no date": {
		{"Open House // Tuesday May 18th\n\nSessions:\nPK-1st 5:30-6:00\n2nd-5th 6:00-6:30", "05-18T17:30..05-18T18:00 Open House: PK-1st; 05-18T18:00..05-18T18:30 Open House: 2nd-5th"},
		{"Cheers, Colin\nBrack Heating | Mon-Fri 8-5, Sat 9-12", ""},
		{"Your package is arriving tomorrow between 10am and 2pm.", ""},
		{"8日の遠足は晴天に恵まれました。", ""},
		{"I still go to pilates every Monday at 6.", ""},
	},
	"repeat": {
		{"Swim lessons are Tuesdays at 4pm from May 11 to June 15, except June 1.", "05-11T16:00 Swim lessons FREQ=WEEKLY;UNTIL=20270615 -06-01"},
		{"Chess club meets Tuesdays and Thursdays 3:15-4:15, May 11 - June 3.", "05-11T15:15..05-11T16:15 Chess club FREQ=WEEKLY;BYDAY=TU,TH;UNTIL=20270603"},
		{"The PTA meets on the first Tuesday of each month at 7pm.", "06-01T19:00 PTA FREQ=MONTHLY;BYDAY=1TU"},
		{"Choir is every Tuesday until 29 June, 7.30pm.", "05-11T19:30 Choir FREQ=WEEKLY;UNTIL=20270629"},
		{"Judo is on Tuesdays at 4pm. We start on May 18 and finish on June 15, with a week off on June 1.", "05-18T16:00 Judo FREQ=WEEKLY;UNTIL=20270615 -06-01"},
		{"Judo is on Thursdays at 10am, six sessions starting 20 May.", "05-20T10:00 Judo FREQ=WEEKLY;COUNT=6"},
		{"Judo is Tue/Thu 5:30pm starting May 18 and running through June 10.", "05-18T17:30 Judo FREQ=WEEKLY;BYDAY=TU,TH;UNTIL=20270610"},
		{"Judo is every other Saturday at 10am from May 22 to July 17 (no class July 3).", "05-22T10:00 Judo FREQ=WEEKLY;INTERVAL=2;UNTIL=20270717 -07-03"},
		{"Judo is every Friday at 10am throughout June.", "05-14T10:00 Judo FREQ=WEEKLY;UNTIL=20270630 -05-14 -05-21 -05-28"},
		{"Judo is on Saturdays at 2pm: June 12, 19 and 26.", "06-12T14:00 Judo; 06-19T14:00 Judo; 06-26T14:00 Judo"},
		{"定例会は毎月第2土曜日の10時からです。", "06-12T10:00 定例会 FREQ=MONTHLY;BYDAY=2SA"},
		{"水泳教室は5月13日から6月24日までの毎週木曜16時です（6月3日を除く）。", "05-13T16:00 水泳教室 FREQ=WEEKLY;UNTIL=20270624 -06-03"},
	},
	"journey": {
		{"Flight EX 100   TUE 18 MAY 2027\nDEPARTURE: BOSTON   18 MAY 12:10\nARRIVAL: CHICAGO   18 MAY 13:50\nDURATION: 02:40",
			"05-18T12:10..05-18T13:50 America/New_York Flight EX 100 BOSTON → CHICAGO @BOSTON"},
		{"Wed, May 19 | DEPART | ARRIVE\nFlight PR 977 | Seattle (SEA) 2:15 PM | Chicago (ORD) 8:20 PM",
			"05-19T14:15..05-19T20:20 America/Los_Angeles Flight PR 977 Seattle (SEA) → Chicago (ORD) @Seattle (SEA)"},
		{"乗車日　8月11日(水)\n東京(8:20)→はやて107号→仙台(9:52)", "08-11T08:20..08-11T09:52 はやて107号 東京 → 仙台 @東京"},
		{"Confirmed: Harbour Hotel // Check-in: 21 May from 15:00\nCheck-out: 23 May, 11:00", "05-21T15:00..05-23T11:00 Check-in: Harbour Hotel"},
	},
	"offer": {
		{"Coffee // How about Thursday at 3?", "05-13T15:00 Coffee !1"},
		{"Interview // These times could work:\n- Tue 18 May 10am\n- Wed 19 May 2pm\nLet me know which suits you.", ""},
		{"Standup // Can we push tomorrow's 10am to 2pm?", "doubt move 05-11T14:00 was 05-11 Standup"},
	},
}

func TestReadings(t *testing.T) {
	for kind, cases := range readings {
		for _, c := range cases {
			m := letter(c[0], sent)
			m.Name = "Acme"
			events, _ := Extract(m, Options{})
			var got []string
			for _, e := range events {
				text := describe(e)
				for _, day := range e.Except {
					text += strings.Replace(" "+day.String(), "2027", "", 1)
				}
				got = append(got, text)
			}
			if got := strings.Join(got, "; "); got != c[1] {
				t.Errorf("%s: %q\ngot  %s\nwant %s", kind, c[0], got, c[1])
			}
		}
	}
}

func TestAnAcceptedOfferTakesItsDayFromTheQuote(t *testing.T) {
	for _, c := range []struct{ reply, quoted, want string }{
		{"Great, Sunday at 10 it is.", "Would Saturday the 22nd at 2pm or Sunday the 23rd at 10am work?", "05-23T10:00 Playdate"},
		{"Saturday works for us.", "Would Saturday the 22nd at 2pm or Sunday the 23rd at 10am work?", "05-22T14:00 Playdate"},
		{"Saturday it is. I've booked us a table for 12.45.", "Saturday 22nd would be lovely.", "05-22T12:45 Playdate"},
		{"Perfect, see you then.", "Let's do Thursday, May 20 at 4:30.", "05-20T16:30 Playdate"},
		{"Sounds good.", "Would Saturday the 22nd at 2pm or Sunday the 23rd at 10am work?", ""},
		{"Thanks for the photos.", "Let's do Thursday, May 20 at 4:30.", ""},
	} {
		m := letter("Re: Playdate? // "+c.reply, sent)
		m.Quoted = c.quoted
		check(t, m, Options{}, c.want)
	}
}

func FuzzReadings(f *testing.F) {
	for _, cases := range readings {
		for _, c := range cases {
			f.Add(c[0])
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		m := letter(text, sent)
		m.Quoted = text
		Junk(m)
		events, _ := Extract(m, Options{})
		for _, e := range events {
			if e.End != none && daysBetween(e.Start, e.End) < 0 {
				t.Errorf("%s ends before it starts", describe(e))
			}
		}
	})
}

// The rules cut texts by byte offsets, so mails are spliced together to find an offset that is out of range.
func TestSplicedMailsAreReadSafely(t *testing.T) {
	var words []string
	for _, kind := range slices.Sorted(maps.Keys(readings)) {
		for _, c := range readings[kind] {
			words = append(words, strings.SplitAfter(c[0]+"\n", " ")...)
		}
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		text := ""
		for range 1 + random.IntN(6) {
			at := random.IntN(len(words))
			text += strings.Join(words[at:min(at+1+random.IntN(7), len(words))], "")
		}
		m := letter(text, sent)
		m.Quoted = text
		events, _ := Extract(m, Options{})
		for _, e := range events {
			if e.End != none && daysBetween(e.Start, e.End) < 0 {
				t.Fatalf("%q: %s ends before it starts", text, describe(e))
			}
		}
	}
}

func TestALongSentenceMayBeCutInsideAPhrase(t *testing.T) {
	const end = " Yoga is on 17 July (no class on 24 July), and the fair is called off if it rains."
	for kept := range len(end) {
		text := strings.Repeat("x", longestSentence-kept) + end
		d := read(letter(text, sent).Parts[0], false)
		for _, s := range d.sentences {
			if slices.ContainsFunc(d.hitsIn(s.span), func(h hit) bool { return h.to > s.to }) {
				t.Errorf("a phrase reaches past the sentence that ends in %q", end[:kept])
			}
		}
		Extract(letter(text, sent), Options{}) // It must not panic.
	}
}
