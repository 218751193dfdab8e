package calendar_test

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/argfence/argfence/internal/emaildrop/calendar"
	"github.com/argfence/argfence/internal/emaildrop/extract"
	"github.com/argfence/argfence/internal/emaildrop/ledger"
	"github.com/argfence/argfence/internal/emaildrop/mail"
)

// deliver reads mails, an hour apart on Monday 1 March 2027, and returns the calendar and the last outcomes.
// A mail is "headers // subject // body", and the headers may be left out. "Re:" replies to the first mail.
//
// The calendar is its live entries in order, such as "03-20 09:00?". The question mark is a flag, and
// a day that a repeat leaves out follows a minus.
func deliver(t *testing.T, mails ...string) (summary string, entries []calendar.Entry, last []calendar.Outcome) {
	t.Helper()
	book, err := ledger.Open(filepath.Join(t.TempDir(), "ledger"))
	if err != nil {
		t.Fatal(err)
	}
	defer book.Close()
	for i, text := range mails {
		parts := strings.Split(text, " // ")
		headers, subject, body := strings.Join(parts[:len(parts)-2], "\n"), parts[len(parts)-2], parts[len(parts)-1]
		if !strings.Contains(headers, "From:") {
			headers = strings.TrimSpace(headers + "\nFrom: Coach Lee <lee@club.example>")
		}
		if strings.HasPrefix(subject, "Re:") {
			headers += "\nIn-Reply-To: <0@id.example>"
		}
		kind := map[byte]string{'<': "html"}[body[0]]
		if strings.HasPrefix(body, "BEGIN") {
			kind = "calendar"
		} else if kind == "" {
			kind = "plain"
		}
		raw := fmt.Sprintf("%s\nSubject: %s\nMessage-ID: <%d@id.example>\nDate: Mon, 01 Mar 2027 %02d:00:00 +0000\nContent-Type: text/%s; charset=utf-8\n\n%s\n",
			headers, subject, i, i+1, kind, body)
		m, err := mail.Parse("a.eml", []byte(raw))
		if err != nil {
			t.Fatal(err)
		}
		found, err := extract.Extractor{}.Extract(t.Context(), m, m.Date)
		if err == nil {
			last, err = calendar.Editor{Store: book, Mail: m, Zone: time.UTC, Now: m.Date}.ApplyAll(found.Events)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	var lines []string
	for row, err := range book.Since(0) {
		if err != nil {
			t.Fatal(err)
		}
		if row.Cancelled {
			continue
		}
		line := strings.TrimSuffix(row.Start.UTC().Format("01-02 15:04"), " 00:00")
		for _, day := range row.Except {
			line += day.Format(" -01-02")
		}
		if len(row.Flags) > 0 {
			line += "?"
		}
		lines, entries = append(lines, line), append(entries, row.Entry)
	}
	slices.Sort(lines)
	return strings.Join(lines, ", "), entries, last
}

// wantCalendars delivers each key's mails, which " ++ " separates, after a first one.
func wantCalendars(t *testing.T, first string, cases map[string]string) {
	t.Helper()
	for mails, want := range cases {
		got, _, last := deliver(t, strings.Split(first+" ++ "+mails, " ++ ")...)
		if got != want {
			t.Errorf("%q gives %q, want %q\n%+v", mails, got, want, last)
		}
	}
}

const (
	game     = "Saturday game // The game is on Saturday, March 20 at 9 AM at Miller Field."
	reply    = "Re: Saturday game // "
	gameTime = "03-20 09:00"
)

func TestChangesInAThread(t *testing.T) {
	cases := map[string]string{}
	for body, want := range map[string]string{
		"The game is off Route 9, behind the library.":                                         gameTime,
		"The game has been moved from March 20 to March 27, 1:00-2:30 PM.":                     "03-27 13:00",
		"The game has been moved from March 20 to March 27 at 1 PM.":                           "03-27 13:00",
		"The game has been moved to March 27.":                                                 "03-27 09:00",
		"The game has moved to Sunday.":                                                        "03-21 09:00",
		"Correction: the game is on Sunday, March 21 at 9 AM, not Saturday.":                   "03-21 09:00",
		"Oops, that should have said March 27.":                                                "03-27 09:00",
		"I gave you the wrong date. The game is on March 27 at 9 AM.":                          "03-27 09:00",
		"Sorry, I meant 10 AM.":                                                                "03-20 10:00",
		"Sorry, I meant 10:30, not 9:00.":                                                      "03-20 10:30",
		"The game now starts at 11 AM instead of 9 AM.":                                        "03-20 11:00",
		"Kick-off has been moved from 9 AM to 10 AM.":                                          "03-20 10:00",
		"The start time has changed to 8:30 AM.":                                               "03-20 08:30",
		"Saturday's game has been moved to 2 PM.":                                              "03-20 14:00",
		"Old date: March 20\nNew date: March 27":                                               "03-27 09:00",
		"New time: 11:15 AM":                                                                   "03-20 11:15",
		"The game is pushed back an hour.":                                                     "03-20 10:00",
		"The game is delayed by 30 minutes.":                                                   "03-20 09:30",
		"The game has been brought forward by half an hour.":                                   "03-20 08:30",
		"The game is postponed by a week.":                                                     "03-27 09:00",
		"The game is pushed back an hour. ++ " + reply + "The game is pushed back an hour.":    "03-20 10:00",
		"The game is rained out.":                                                              "",
		"Saturday's game is cancelled.":                                                        "",
		"The game is postponed. ++ " + reply + "The game is rescheduled for April 3 at 10 AM.": "04-03 10:00",
		"Could the game be pushed back an hour?":                                               gameTime + "?",
		"The bus to the game is delayed by 30 minutes.":                                        gameTime + "?",
		"Lunch has moved to 1 PM.":                                                             gameTime,
		"If it rains, the game will be cancelled.":                                             gameTime,
		"I meant to say thanks for the oranges.":                                               gameTime,
		"We can make it on March 20.":                                                          gameTime,
	} {
		cases[reply+body] = want
	}
	wantCalendars(t, game, cases)
	wantCalendars(t, "委員会のお知らせ // 委員会を開催します。\n日時：3月17日（水）10時～11時半\n場所：会議室", map[string]string{
		"Re: 委員会のお知らせ // 日付に誤りがありました。\n誤：3月17日（水）\n正：3月18日（木）": "03-18 10:00",
		"Re: 委員会のお知らせ // 正しくは3月18日（木）です。":                      "03-18 10:00",
		"Re: 委員会のお知らせ // 10時ではなく11時からでした。":                     "03-17 11:00",
		"Re: 委員会のお知らせ // 開始時間を13時に変更します。":                      "03-17 13:00",
		"Re: 委員会のお知らせ // 委員会の開始を30分繰り下げます。":                    "03-17 10:30",
		"【訂正】委員会のお知らせ // 委員会は3月19日（金）10時から行います。":               "03-19 10:00",
		"委員会の延期について // 3月17日の委員会は3月24日に延期します。":                 "03-24 10:00",
		"お知らせ // 3月17日の委員会は、荒天が予想されるため、3月24日に延期します。":           "03-24 10:00",
		"お知らせ // 3月17日の委員会はお休みとさせていただきます。":                     "",
	})
}

func TestAChangeOfPlace(t *testing.T) {
	for body, want := range map[string]string{
		"The game has been moved to Oak Park. Same time.":      "Oak Park",
		"The game has moved from Miller Field to the gym.":     "gym",
		"The game on March 20 will now be played at Oak Park.": "Oak Park",
		"Saturday's game has been relocated to Oak Park.":      "Oak Park",
		"New location: Oak Park":                               "Oak Park",
		"会場を市民体育館に変更します。":                                      "市民体育館",
		"Parking has moved to Oak Park.":                       "Miller Field",
		"The pizza after the game has been moved to Oak Park.": "Miller Field",
	} {
		_, entries, last := deliver(t, game, reply+body)
		if len(entries) != 1 || entries[0].Location != want || entries[0].Start.Hour() != 9 || entries[0].Start.Day() != 20 {
			t.Errorf("%q gives %+v\n%+v", body, entries, last)
		}
	}
}

func TestFollowUpsInANewThread(t *testing.T) {
	const news = "Spring news // - March 10: Picture Day\n- March 11: Science Fair, 6:00-7:30 PM\n- March 23: Spring Concert at 6:30 PM"
	wantCalendars(t, news, map[string]string{
		"Concert cancelled // The Spring Concert on March 23 is cancelled.":              "03-10, 03-11 18:00",
		"Sad news // The Spring Concert is cancelled.":                                   "03-10, 03-11 18:00",
		"Update // The Science Fair has been moved to March 18.":                         "03-10, 03-18 18:00, 03-23 18:30",
		"Science Fair: new date // The Science Fair is on March 18 at 6 PM.":             "03-10, 03-18 18:00, 03-23 18:30",
		"Update // The Book Fair is cancelled.":                                          "03-10, 03-11 18:00, 03-23 18:30",
		"Your order // Your order has been cancelled.":                                   "03-10, 03-11 18:00, 03-23 18:30",
		"Next week // - March 10: Spring pictures - wear a smile!\n- March 12: Assembly": "03-10, 03-11 18:00, 03-12, 03-23 18:30",
		"Reminder // Don't forget the concert on March 23!":                              "03-10, 03-11 18:00, 03-23 18:30",
		"Pictures // Picture Day is on March 10 at 8:30 AM.":                             "03-10 08:30, 03-11 18:00, 03-23 18:30",
		"See you soon // We look forward to seeing you on March 23 at 6:30 PM.":          "03-10, 03-11 18:00, 03-23 18:30",
	})
	wantCalendars(t, "Games // - March 13: game at 9 AM\n- March 20: game at 9 AM", map[string]string{
		"Sorry // The game is cancelled.":                  "03-13 09:00?, 03-20 09:00?",
		"Sorry // The game has moved to March 27 at 9 AM.": "03-13 09:00?, 03-20 09:00?, 03-27 09:00?",
		"Sorry // The game on March 20 is cancelled.":      "03-13 09:00",
	})
	wantCalendars(t, "Schedule // Practice is every Wednesday at 5 PM from March 3 through April 14.", map[string]string{
		"Rain // Practice on March 10 is cancelled.":              "03-03 17:00 -03-10",
		"Rain // Practice is cancelled.":                          "03-03 17:00 -03-03, 03-03 17:00?",
		"Late // Practice on March 10 has been moved to 6 PM.":    "03-03 17:00 -03-10, 03-10 18:00",
		"Reminder // Practice is on Wednesday, March 17 at 5 PM.": "03-03 17:00",
	})
}

func TestBookingsAndFlights(t *testing.T) {
	const desk = "From: Smile Dental <noreply@smile.example> // "
	wantCalendars(t, desk+"Appointment confirmation // Mia's cleaning is confirmed for March 16 at 3:30 PM.\nBooking reference: K7Q22", map[string]string{
		desk + "Your appointment has been rescheduled // Your appointment is on March 22 at 4 PM.\nBooking reference: K7Q22": "03-22 16:00",
		desk + "Rescheduled // Your appointment has been moved to March 22 at 4 PM.":                                         "03-22 16:00",
		desk + "Cancelled // Your booking K7Q22 has been cancelled.":                                                         "",
		desk + "Cancelled // Your appointment is cancelled.\nBooking reference: Z9X11":                                       "03-16 15:30",
		desk + "Appointment confirmation // Leo's cleaning is confirmed for March 17 at 3:30 PM.\nBooking reference: Z9X11":  "03-16 15:30, 03-17 15:30",
		"From: reminders@smile.example // Reminder: upcoming appointment // Mia has an appointment on March 16 at 3:30 PM.":  "03-16 15:30",
	})
	wantCalendars(t, "ご予約を承りました // 【予約番号】20418\n【日時】3月15日(月) 16:00\n【内容】定期検診", map[string]string{
		"ご予約変更のお知らせ // 【予約番号】20418\n【変更前】3月15日(月) 16:00\n【変更後】3月26日(金) 15:30": "03-26 15:30",
		"ご予約変更のお知らせ // 【予約番号】20418\n【日時】3月26日(金) 15:30":                       "03-26 15:30",
		"キャンセルのお知らせ // ご予約のキャンセルを承りました。\n【予約番号】20418":                         "",
	})
	flight := func(number, start, status string) string {
		return fmt.Sprintf(`<script type="application/ld+json">{"@type": "FlightReservation", "reservationNumber": "QX7P2L", "reservationStatus": "%s",
"reservationFor": {"flightNumber": "EX %s", "departureTime": "%s"}}</script><p>EX %[2]s %[3]s %[1]s</p>`, status, number, start)
	}
	wantCalendars(t, "Trip // "+strings.Replace(flight("212", "2027-03-24 08:00", "Confirmed"), "QX7P2L", "", 1), map[string]string{
		"News // " + flight("212", "2027-03-24 06:15", "Confirmed"): "03-24 06:15",
	})
	wantCalendars(t, "Trip // "+flight("212", "2027-03-24 08:00", "Confirmed")+flight("213", "2027-03-26 13:10", "Confirmed"), map[string]string{
		"News // " + flight("212", "2027-03-24 06:15", "Confirmed"): "03-24 06:15, 03-26 13:10",
		"News // " + flight("213", "2027-03-26 13:10", "Cancelled"): "03-24 08:00",
		"News // " + flight("213", "2027-03-26 13:10", "Confirmed"): "03-24 08:00, 03-26 13:10",
		"News // " + flight("990", "2027-03-28 10:00", "Confirmed"): "03-24 08:00, 03-26 13:10, 03-28 10:00",
		"News // Flight EX 213 has been cancelled.":                 "03-24 08:00",
		"News // Flight EX212 on March 24 now departs at 9:40 AM.":  "03-24 09:40, 03-26 13:10",
		"News // Flight EX 777 has been cancelled.":                 "03-24 08:00, 03-26 13:10",
	})
}

func TestOffers(t *testing.T) {
	wantCalendars(t, "Playdate? // Would Saturday the 13th at 2pm or Sunday the 14th at 10am work for a playdate?", map[string]string{
		"Re: Playdate? // Let me ask Mia.":                             "03-13 14:00?, 03-14 10:00?",
		"Re: Playdate? // Great, Sunday at 10 it is. See you then!":    "03-14 10:00",
		"Re: Playdate? // See you on March 13 at 2pm.":                 "03-13 14:00",
		"From: eve@evil.test // Re: Playdate? // Sunday works for me.": "03-13 14:00?, 03-14 10:00?",
	})
	wantCalendars(t, "面談の日程 // 面談は3月10日15時か3月12日16時はいかがでしょうか。", map[string]string{
		"Re: 面談の日程 // では3月12日16時でお願いします。": "03-12 16:00",
	})
}

func TestWhoMaySpeak(t *testing.T) {
	const passed = "\nAuthentication-Results: mx.home.example; dmarc=pass"
	const changes, flags, nothing = "", gameTime + "?", gameTime
	for _, c := range []struct{ announcer, speaker, want string }{
		{"office@oak.example", "jo@oak.example", changes},
		{"jo@oak.example", "office@oak.example", changes},
		{"Oak Lane School <jo@oaklane.example>", "al@oaklane.example", changes},
		{"noreply@mail.oak.example", "reminders@oak.example", changes},
		{"jo@oak.example" + passed, "jo@oak.example" + passed, changes},
		{"jo@oak.example", "al@oak.example", flags},
		{"office@oak.example", "office@students.oak.example", flags},
		{"Oak via Bookly <noreply@bookly.example>", "Eve via Bookly <noreply@bookly.example>", flags},
		{"Oak <noreply@bookly.example>", "Eve <eve@bookly.example>", flags},
		{"jo@oak.example" + passed, "jo@oak.example", flags},
		{"jo@oak.example" + passed, "jo@oak.example\nAuthentication-Results: mx.home.example; spf=none\nAuthentication-Results: evil.test; dmarc=pass", flags},
		{"jo@gmail.com", "office@gmail.com", nothing},
		{"info@yahoo.co.jp", "al@yahoo.co.jp", nothing},
		{"office@oak.co.uk", "office@elm.co.uk", nothing},
		{"office@oak.github.io", "office@eve.github.io", nothing},
		{"office@oak.example", "office@0ak.example", nothing},
		{"office@oak.example", "office@oak.example.evil.test", nothing},
	} {
		got, _, last := deliver(t, "From: "+c.announcer+" // "+game, "From: "+c.speaker+" // News // The game on March 20 is cancelled.")
		if got != c.want || c.want != nothing && !strings.HasSuffix(last[0].Evidence, "by its day and name") {
			t.Errorf("%q after %q gives %q, want %q\n%+v", c.speaker, c.announcer, got, c.want, last)
		}
	}
}

func forward(by, text string) string {
	subject, body, _ := strings.Cut(text, " // ")
	return "From: " + by + " // Fwd: " + subject + " // FYI\n\n---------- Forwarded message ---------\nFrom: Coach Lee <lee@club.example>\nSubject: " + subject + "\n\n" + body
}

func TestForwards(t *testing.T) {
	const off, moved = "News // The game on March 20 is cancelled.", "News // The game on March 20 has moved to March 27."
	wantCalendars(t, game, map[string]string{
		forward("eve@evil.test", off):                       gameTime,
		forward("eve@evil.test", moved):                     gameTime + ", 03-27?",
		moved + " ++ " + forward("sam@home.example", game):  "03-27 09:00",
		moved + " ++ " + forward("sam@home.example", moved): "03-27 09:00",
		off + " ++ " + forward("sam@home.example", game):    "",
	})
	wantCalendars(t, forward("sam@home.example", game), map[string]string{
		off:                                "",
		forward("sam@home.example", moved): "03-27 09:00",
		// Whoever is first with a forward gains no hold on what others announce.
		game + " ++ From: sam@home.example // " + off:                             gameTime,
		forward("al@else.example", game) + " ++ From: sam@home.example // " + off: gameTime + "?",
	})
}

// However often and in whatever order an announcement is repeated and forwarded, there is one event.
func TestCopiesNeverDouble(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	copies := []string{game, forward("sam@home.example", game), forward("al@else.example", game),
		forward("gran@far.example", strings.SplitN(forward("sam@home.example", game), " // ", 2)[1])}
	for range 20 {
		var mails []string
		for range 2 + random.IntN(4) {
			mails = append(mails, copies[random.IntN(len(copies))])
		}
		if got, _, _ := deliver(t, mails...); got != gameTime {
			t.Errorf("%q gives %q", mails, got)
		}
	}
}
