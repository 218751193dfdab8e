package rules

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/argfence/argfence/internal/core/dates"
	"github.com/argfence/argfence/internal/emaildrop/event"
	"github.com/argfence/argfence/internal/emaildrop/mail"
)

// sent is a Monday.
var sent = time.Date(2027, time.May, 10, 9, 0, 0, 0, time.UTC)

// letter returns a mail from "subject // body".
func letter(text string, date time.Time) *mail.Mail {
	subject, body, found := strings.Cut(text, " // ")
	if !found {
		subject, body = "News", text
	}
	return &mail.Mail{Subject: subject, Date: date, Parts: []mail.Part{{Subject: subject, Date: date, Text: body}}}
}

// describe spells an event on one line, without the year 2027.
func describe(e event.Event) string {
	text := []string{"", "move ", "cancel "}[e.Action]
	if e.Doubtful {
		text = "doubt " + text
	}
	add := func(ok bool, format string, value any) {
		if ok {
			text += fmt.Sprintf(format, value)
		}
	}
	add(e.Start != none, "%v", e.Start)
	add(e.End != none, "..%v", e.End)
	add(e.Zone != nil, " %v", e.Zone)
	add(e.Was != none, " was %v", e.Was)
	add(true, " %s", e.Title)
	add(e.Location != "", " @%s", e.Location)
	add(e.Repeat != "", " %s", e.Repeat)
	add(len(e.Flags) > 0, " !%d", len(e.Flags))
	return squeeze(strings.ReplaceAll(text, "2027-", ""))
}

func check(t *testing.T, m *mail.Mail, opts Options, want string) {
	t.Helper()
	var got []string
	events, _ := Extract(m, opts)
	for _, e := range events {
		got = append(got, describe(e))
	}
	if got := strings.Join(got, "; "); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

var examples = []struct{ name, mail, want string }{
	{"name from the sentence", "PTA Update // Book fair is on October 2.", "10-02 Book fair"},
	{"name with no event noun", "Wacky Hair Day is on June 4.", "06-04 Wacky Hair Day"},
	{"name from the subject", "Re: Budget meeting // The meeting is on 20 May at 2pm in Room 4.", "05-20T14:00 Budget meeting @Room 4"},
	{"name from a heading", "FARM TRIP\nYear 2 will spend Friday 21 May with the lambs.", "05-21 FARM TRIP"},
	{"two in a sentence", "On 22 May the parade is at 10am, and the picnic is at 1pm in Elm Park.", "05-22T10:00 Parade; 05-22T13:00 Picnic @Elm Park"},
	{"labelled block", "What: Seed swap\nWhen: 22 May\nTime: 2-4pm\nWhere: The old barn", "05-22T14:00..05-22T16:00 Seed swap @The old barn"},
	{"stacked labels", "Eye test // When\n18 May, 2:40 PM\nWhere\nHigh Street branch", "05-18T14:40 Eye test @High Street branch"},
	{"spaced Japanese labels", "説明会 // １．日　時　６月５日１４時\n２．場　所　市民会館", "06-05T14:00 説明会 @市民会館"},
	{"one lesson off", "No lesson on June 1.", "cancel 06-01 News"},
	{"advertisement", "Doors open 7am Friday. Shop now!", ""},
	{"monthly with no first day", "Book club meets on the second Tuesday of every month at 7pm.", "05-11T19:00 Book club FREQ=MONTHLY;BYDAY=2TU"},
	{"headings", "Sat 22 May\n9:00 Weeding\n13:00 First aid\n\nSun 23 May\n10:00 Planting", "05-22T09:00 Weeding; 05-22T13:00 First aid; 05-23T10:00 Planting"},
	{"table", "Date | Time | Where | Event\n3 June | 4pm | Gym | Judo\n9 June | 5pm | Hall | Chess", "06-03T16:00 Judo @Gym; 06-09T17:00 Chess @Hall"},
	{"list", "Diary:\n18 May - Swimming starts\n21 May - Library van", "05-18 Swimming starts; 05-21 Library van"},
	{"time in the next sentence", "The spring concert is on June 3. Doors open at 6:30 pm and we start at 7. It ends at 9pm.", "06-03T19:00..06-03T21:00 Spring concert"},
	{"date in the subject", "Quiz night 21 May // We start at 7:30pm.", "05-21T19:30 Quiz night"},
	{"evening by its kind", "Dinner on Friday at 7?", "05-14T19:00 Dinner"},
	{"morning by its end", "The party is on 5 June from 9 to 1.", "06-05T09:00..06-05T13:00 Party"},
	{"listed days share a time", "Rehearsals are on 4, 11 and 18 June at 6pm.", "06-04T18:00 Rehearsals; 06-11T18:00 Rehearsals; 06-18T18:00 Rehearsals"},
	{"wrapped line", "We are pleased to say that the annual lecture will be held on Friday,\nMay 28 at 4pm.", "05-28T16:00 Annual lecture"},
	{"mentioned twice", "Book fair, 2 June // The book fair is on 2 June at 3pm. See you on 2 June!", "06-02T15:00 Book fair"},
	{"weekday of a given date", "The retreat is on Friday 4 June. See you on Friday!", "06-04 Retreat"},
	{"zone", "The webinar is on June 3 at 10am PT / 1pm ET.", "06-03T10:00 America/Los_Angeles Webinar"},
	{"offset", "The webinar is on June 3 at 10:00 UTC+5:30.", "06-03T10:00 UTC+5:30 Webinar"},
	{"wrong weekday", "The recital is on Tuesday 2 June 2027.", "06-02 Recital !1"},
	{"midnight stays on its day", "The vigil is on 4 June at midnight.", "06-04 Vigil !1"},
	{"order from figures", "Since 25/04/2027 we have a new coach. Tryouts are on 06/07/2027.", "07-06 Tryouts"},
	{"order from spelled dates", "We met on 3 May. Tryouts are on 06/07/2027.", "07-06 Tryouts"},
	{"order from a weekday", "Tryouts are on Tuesday 6/7.", "07-06 Tryouts"},
	{"something to hand in", "Consent forms are due on 19 May.", "05-19 Consent forms due"},
	{"weekly", "Yoga is every Tuesday and Thursday at 6pm until 29 June.", "05-11T18:00 Yoga FREQ=WEEKLY;BYDAY=TU,TH;UNTIL=20270629"},
	{"fortnightly", "Chess club meets every other Wednesday at 4pm, starting 19 May.", "05-19T16:00 Chess club FREQ=WEEKLY;INTERVAL=2"},
	{"monthly", "Book club meets on the second Tuesday of every month at 7pm, from 8 June.", "06-08T19:00 Book club FREQ=MONTHLY;BYDAY=2TU"},
	{"one of a series", "Our monthly lunch is on 3 June at noon.", "06-03T12:00 Monthly lunch"},

	{"move", "Your vet visit has moved to 5 June, 10:00.", "move 06-05T10:00 vet visit"},
	{"move from and to", "The picnic has moved from 5 June to 12 June.", "move 06-12 was 06-05 picnic"},
	{"move to an earlier day", "The picnic has moved from 12 June to 5 June.", "move 06-05 was 06-12 picnic"},
	{"move within a day", "Tomorrow's rehearsal has moved to 4pm.", "move 05-11T16:00 was 05-11 rehearsal"},
	{"cancel what the subject does not name", "Re: Trip // Swimming has been cancelled.", "cancel Swimming"},
	{"move what the subject does not name", "Re: Trip // Swimming has moved to 5 June.", "move 06-05 Swimming"},
	{"cancel in the active", "Re: Trip // Sorry, we have had to cancel swimming.", "cancel swimming"},
	{"move in the active", "Re: Trip // We've moved swimming to 5 June.", "move 06-05 swimming"},
	{"a cause is no name", "Re: Trip // We have to cancel due to rain.", "cancel Trip"},
	{"cancel by a pronoun", "Re: Trip // Sorry, it is cancelled.", "cancel Trip"},
	{"a pronoun for something else", "Re: Trip // No swimming, it is cancelled.", "cancel swimming"},
	{"a topic after a regret", "Re: Trip // Sorry, about swimming: it has been cancelled.", "cancel swimming"},
	{"a bare topic", "Re: Trip // Swimming - it is cancelled.", "cancel Swimming"},
	{"a topic that moves", "Re: Trip // As for swimming, it has moved to 5 June.", "move 06-05 swimming"},
	{"a pronoun for the subject", "Re: Trip // No trip, it is cancelled.", "cancel Trip"},
	{"a greeting and a cause are no topic", "Re: Trip // Hi Kim, due to the strike, it is cancelled.", "cancel Trip"},
	{"a statement is no topic", "Re: Trip // No coach is free, so it is cancelled.", "cancel Trip"},
	{"the reader is no topic", "Re: Trip // Kim, it has moved to 5 June.", "move 06-05 Trip"},
	{"a new date is no name", "Re: Trip // The date has changed to 5 June.", "move 06-05 Trip"},
	{"Japanese cancel of something else", "Re: 遠足 // 水泳は中止します。", "cancel 水泳"},
	{"a verb is no name", "Zoo trip // Year 4 will visit the lions on 26 May at 9am.", "05-26T09:00 Zoo trip"},
	{"name of the paperwork", "Please return the consent form by 14 May.", "05-14 Return the consent form"},
	{"cancel", "The picnic on 5 June is cancelled.", "cancel 06-05 picnic"},
	{"cancel with no date", "Re: Picnic on 5 June // Sorry, the picnic is cancelled.", "cancel picnic"},
	{"postponed with no new date", "Friday's concert is postponed.", "cancel 05-14 concert"},
	{"rain date", "The picnic is on 5 June. If it rains it will be moved to 6 June.", "06-05 Picnic"},
	{"not cancelled", "The picnic on 5 June is not cancelled.", "06-05 Picnic"},

	{"Japanese block", "遠足のお知らせ // 日時：5月21日（金）9時～14時\n場所：緑公園", "05-21T09:00..05-21T14:00 遠足 @緑公園"},
	{"Japanese prose", "6月5日に体育館で音楽会を行います。13時開場、13時半開演です。", "06-05T13:30 音楽会 @体育館"},
	{"Japanese weekly", "水泳教室は6月2日から毎週水曜日の16時です。", "06-02T16:00 水泳教室 FREQ=WEEKLY"},
	{"Japanese move", "5月21日の遠足は5月28日に延期します。", "move 05-28 was 05-21 遠足"},
	{"Japanese cancel", "明日の避難訓練は中止します。", "cancel 05-11 避難訓練"},
	{"Japanese rain date", "運動会は6月5日です。雨天の場合は6月6日に延期します。", "06-05 運動会"},

	{"past", "The concert was on 3 May at 7pm. We had a party on Saturday.", ""},
	{"receipt", "Your receipt // Paid 10 May 2027 08:12. Your plan renews on 10 June.", ""},
	{"offer", "Our offer is valid until Sunday at 11pm.", ""},
	{"opening hours", "Office hours: Monday 9am-5pm.\nRing us 8am-6pm Monday to Friday.", ""},
	{"signature", "Thanks!\n-- \nSee me at the expo on 3 June", ""},
	{"link", "Notes from the meeting: https://wiki.example/2027-06-03/agenda", ""},
	{"mere mention", "I'll send the figures on Wednesday. The rule applies from 1 July.", ""},
	{"refusal", "I can't make Tuesday at 3pm.", ""},
	{"pasted header", "From: Ann\nSent: 10 May 2027 16:20\nTo: Bo\n\nNo meeting notes yet.", ""},
	{"Japanese bill", "引き落とし日は5月27日です。営業時間 9:00～17:00", ""},

	// Faults that users of other programs reported.
	{"ordinary words read as dates", "Pupils may bring a snack. The 100M track costs 12,50 2 ways; ref 6104.", ""},
	{"a range ends an hour late", "Swim gala on 20 May from 9AM to 2PM.", "05-20T09:00..05-20T14:00 Swim gala"},
	{"Japanese with no spaces, and era years", "面談は来週木曜日午後4:30です。運動会は令和9年10月9日（土）9時から。", "05-20T16:30 面談; 10-09T09:00 運動会"},
	{"an all-day range is a day short", "Scout camp 11-13 June 2027.", "06-11..06-13 Scout camp"},
	{"Japanese all-day event", "遠足は2027年5月21日です", "05-21 遠足"},
}

func TestExtract(t *testing.T) {
	for _, c := range examples {
		t.Run(c.name, func(t *testing.T) { check(t, letter(c.mail, sent), Options{}, c.want) })
	}
}

func TestFaultsEarlyInTheYear(t *testing.T) {
	january := time.Date(2027, time.January, 20, 9, 0, 0, 0, time.UTC)
	for _, c := range []struct{ name, mail, want string }{
		{"an odd date format", "Dentist, 9 March 2027, 08:15.", "03-09T08:15 Dentist"},
		{"a repeat moves at the clock change", "Choir every Tuesday at 7pm, 23 March to 6 April 2027.", "03-23T19:00 Choir FREQ=WEEKLY;UNTIL=20270406"},
		{"an event with no end", "Glasses // Collect your glasses on 6 April 2027 at 11:20.", "04-06T11:20 Glasses"},
		{"a repeated mail duplicates an event", "Vet, 3 Feb 2027 10:00\nVet, 3 Feb 2027 10:00", "02-03T10:00 Vet"},
		{"a follow-up duplicates an event", "Your vet visit has moved to 5 Feb, 10:00.", "move 02-05T10:00 vet visit"},
	} {
		t.Run(c.name, func(t *testing.T) { check(t, letter(c.mail, january), Options{}, c.want) })
	}
}

func TestQuotedRepliesAreNotReadAndWeekdaysCountFromTheMail(t *testing.T) {
	tuesday := time.Date(2027, time.June, 1, 9, 0, 0, 0, time.UTC)
	m := letter("Re: Catch-up // Wednesday at 10am suits me.\n> Friday 4 June at 3pm?", tuesday)
	m.Quoted = "Friday 4 June at 3pm?"
	check(t, m, Options{Now: tuesday.AddDate(0, 0, 2)}, "06-02T10:00 Catch-up")
}

func TestOptions(t *testing.T) {
	check(t, letter("Tryouts are tomorrow at 4pm.", time.Time{}), Options{Now: sent}, "05-11T16:00 Tryouts")
	check(t, letter("Tryouts are on 06/07/2027.", sent), Options{DayFirst: true}, "07-06 Tryouts")
	check(t, letter("Tryouts are on 06/07/2027.", sent), Options{}, "06-07 Tryouts")
	check(t, letter("発表会は6/7に行います。", sent), Options{DayFirst: true}, "06-07 発表会")
}

func TestInvitationIsNotRestated(t *testing.T) {
	m := letter("The design review is on 3 June at 2pm. Dinner is on 3 June at 7pm.", sent)
	m.Events = []event.Event{{Title: "Design review", Start: dates.Stamp{Year: 2027, Month: 6, Day: 3, HasTime: true, Hour: 13}}}
	check(t, m, Options{}, "06-03T19:00 Dinner")
}

func TestQuoteIsTheSentence(t *testing.T) {
	got, _ := Extract(letter("Hello all. Dr. Wu's lecture is on 3 June at 2 p.m. We have pens.", sent), Options{})
	if len(got) != 1 || got[0].Quote != "Dr. Wu's lecture is on 3 June at 2 p.m." {
		t.Errorf("got %+v", got)
	}
}

func FuzzNothingIsInvented(f *testing.F) {
	for _, c := range examples {
		f.Add(c.mail)
	}
	f.Fuzz(func(t *testing.T, text string) {
		m := letter(text, sent)
		events, _ := Extract(m, Options{})
		for _, e := range events {
			_, _, inText := dates.Written(m.Parts[0].Text, e.Start.Date(), sent)
			_, _, inSubject := dates.Written(m.Subject, e.Start.Date(), sent)
			if !inText && !inSubject && (e.Action != event.Cancel || e.Start != none) {
				t.Errorf("the day of %s is not written", describe(e))
			}
			if e.End != none && daysBetween(e.Start, e.End) < 0 {
				t.Errorf("%s ends before it starts", describe(e))
			}
		}
	})
}

func BenchmarkExtract(b *testing.B) {
	const news = "Dear families,\n\nThank you for all your help with the costumes, which the children have\n" +
		"enjoyed enormously. Lost property is piling up again, so do have a look.\n\n" +
		"BOOK FAIR\nThe book fair is on Friday 21 May from 3 to 5pm in the library.\n\n"
	for name, text := range map[string]string{
		"ordinary":    strings.Repeat(news, 6),
		"huge":        strings.Repeat(news, 6000),
		"dates only":  strings.Repeat("3 June 4pm, ", 10_000),
		"times below": "Fair, 3 June\n" + strings.Repeat("4pm\n", 30_000),
	} {
		b.Run(name, func(b *testing.B) {
			m := letter(text, sent)
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				Extract(m, Options{})
			}
		})
	}
}
