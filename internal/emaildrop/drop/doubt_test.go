package drop

import (
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"time"
)

// A folder is a drop folder that a test feeds one mail at a time.
type folder struct {
	Folder
	t     *testing.T
	log   strings.Builder
	mails int
}

func newFolder(t *testing.T) *folder {
	f := &folder{t: t}
	now := func() time.Time { return time.Date(2027, time.March, 1, 9, 0, 0, 0, time.UTC) }
	f.Folder = Folder{Dir: t.TempDir(), Now: now, Log: slog.New(slog.NewTextHandler(&f.log, nil))}
	if err := os.Mkdir(f.path(inbox), 0o700); err != nil {
		t.Fatal(err)
	}
	return f
}

// deliver reads a mail of the club's, written an hour after the last. Its text is "subject // body", or else
// the body of a reply to the first mail. A body that starts with BEGIN is a calendar.
func (f *folder) deliver(text string, headers ...string) {
	f.t.Helper()
	f.mails++
	subject, body, found := strings.Cut(text, " // ")
	if !found {
		subject, body = "Re: News", text
	}
	if strings.HasPrefix(subject, "Re:") {
		headers = append(headers, "In-Reply-To: <1@club.example>")
	}
	kind := "plain"
	if strings.HasPrefix(body, "BEGIN") {
		kind = "calendar"
	} else if prose, calendar, both := strings.Cut(body, "\nBEGIN"); both {
		headers = append(headers, "Content-Type: multipart/mixed; boundary=b")
		body = "--b\n\n" + prose + "\n--b\nContent-Type: text/calendar\n\nBEGIN" + calendar + "\n--b--"
	}
	headers = append(headers, "From: Lee <lee@club.example>", "Subject: "+subject, "Content-Type: text/"+kind+"; charset=utf-8",
		fmt.Sprintf("Message-ID: <%d@club.example>", f.mails), fmt.Sprintf("Date: Mon, 01 Mar 2027 %02d:00:00 +0000", f.mails))
	if err := os.WriteFile(f.path(inbox, "mail.eml"), []byte(strings.Join(headers, "\n")+"\n\n"+body+"\n"), 0o600); err != nil {
		f.t.Fatal(err)
	}
	if err := f.Once(f.t.Context()); err != nil {
		f.t.Fatal(err)
	}
}

// events returns the feed's events that are not cancelled.
func (f *folder) events() (live []string) {
	feed, err := os.ReadFile(f.path(outbox, feedName))
	if err != nil {
		f.t.Fatal(err)
	}
	for _, event := range strings.Split(strings.ReplaceAll(string(feed), "\r\n ", ""), "BEGIN:VEVENT")[1:] {
		if !strings.Contains(event, "STATUS:CANCELLED") {
			live = append(live, event)
		}
	}
	return live
}

// has reports whether an event that is not cancelled holds all the texts.
func (f *folder) has(texts ...string) bool {
	for _, event := range f.events() {
		all := true
		for _, text := range texts {
			all = all && strings.Contains(event, text)
		}
		if all {
			return true
		}
	}
	return false
}

const (
	game      = "Saturday game // The game is on Saturday, March 20 at 9 AM at Miller Field."
	outing    = "遠足のお知らせ // 遠足は3月20日（土）9時から緑公園で行います。"
	gameStart = "DTSTART:20270320T090000Z"
)

// followUp announces an event in the language of a reply, and then delivers that.
func followUp(t *testing.T, reply string, headers ...string) *folder {
	f, first := newFolder(t), game
	if strings.ContainsAny(reply, "はのを。") {
		first = outing
	}
	f.deliver(first)
	if subject, _, _ := strings.Cut(first, " // "); !strings.Contains(reply, " // ") {
		reply = "Re: " + subject + " // " + reply
	}
	f.deliver(reply, headers...)
	return f
}

func TestOnlyAPlainStatementCancels(t *testing.T) {
	for _, reply := range []string{
		"The game is off Route 9, behind the library.",
		"Is the game cancelled?",
		"Does anyone know whether the game on March 20 has been cancelled",
		"The game is cancelled, right?",
		"Someone asked me why the game was cancelled.",
		"The game has definitely not been cancelled.",
		"Nobody has cancelled the game.",
		"I never said the game is cancelled.",
		"The game is cancelled only when there is lightning.",
		"Should it snow, the game on March 20 will be cancelled.",
		"Pay the fee by Friday or the game will be cancelled.",
		"In heavy rain the game is cancelled.",
		"If the field floods:\nThe game is cancelled.",
		"I heard the game is cancelled.",
		"According to Sam's dad, the game is cancelled.",
		"Word is the game's been called off.",
		"The game is cancelled, Sam reckons.",
		"The bus to the game is cancelled.",
		"The game raffle has been cancelled.",
		"Pizza after the game on March 20 is cancelled.",
		"My flight was cancelled, so I can come to the game.",
		"I had a dentist appointment that morning. It is cancelled now.",
		"We have cancelled the snack order for the game.",
		"Last year's game was cancelled twice.",
		"The 2 PM game on March 20 is cancelled.",
		"Practice is cancelled because of the game on March 20.",
		"Please ignore the text that said \"The game is cancelled\".",
		"See you there.\n\n> The game is cancelled.",
		"Sam wrote this to me:\nThe game is cancelled.",
		"Games may be cancelled at short notice.",
		"Cancelled games are replayed in May.",
		"The game almost got cancelled.",
		"I'd hate to have to cancel the game.",
		"The game is cancelled. Just kidding, see you there!",
		"The game is cancelled. Or is it?",
		"The game is cancelled. At least that's what Sam told me.",
		"The game is cancelled.\nSorry, I meant the practice.",
		"Saturday game // Game cancelled\n\nIs that true?",
		"遠足は中止です。と噂で聞きました。",
		"The game was cancelled but is back on.",
		"Re: Game cancelled // No, we are playing.",
		"Has the game been postponed?",
		"Could the game be moved to March 27?",
		"Someone told me the game has moved to March 27.",
		"My kid keeps asking whether it's cancelled lol",
		"Glad the game isn't cancelled!",
		"Not sure the game is cancelled.",
		"It's not true that the game is cancelled.",
		"Parking for the game is cancelled.",
		"The other game is cancelled.",
		"Next season's game is cancelled.",
		"The game is cancelled for the under-8s.",
		"The game was cancelled because of snow two years ago.",
		"The game is cancelled as soon as there is thunder.",
		"No game is ever cancelled for drizzle.",
		"No game has been cancelled.",
		"Fingers crossed no game gets cancelled.",
		"Her game is cancelled.",
		"Jo's game is cancelled, so she will come and watch.",
		"We need to cancel our ride to the game.",
		"I have to cancel, Mia has a cold. Enjoy the game!",
		"We had to cancel the game last spring.",
		"The game T-shirt order is cancelled.",
		"Tickets cancelled after March 15 are not refunded.",
		"Re: Saturday game // Game cancelled??",
		"Game cancelled? // Anyone know?",
		"The pressure is off. See you at the game.",
		"The game is off the main road.",
		"The game is off-site.",
		"On rainy days, the game is cancelled.",
		"Suppose it rains. Then the game is cancelled.",
		"We might get snow. In that case the game is cancelled.",
		"With fewer than nine players the game will be cancelled.",
		"We need nine players by Friday. The game will be cancelled without them.",
		"The website shows the game as cancelled.",
		"Don't tell people the game is cancelled.",
		"Sam: the game is cancelled",
		"The game is cancelled, not.",
		"The game is being cancelled and rebooked in the app, nothing changes for you.",
		"As a rule, the game is cancelled due to lightning.",
		"Lightning policy\nThe game will be cancelled due to lightning or flooding.",
		"遠足は中止になったの？",
		"遠足は中止しません。",
		"遠足は中止せず実施します。",
		"遠足が中止の際は、改めてご連絡します。",
		"遠足は中止になったそうです。",
		"遠足の写真販売は中止となりました。",
		"遠足のおやつ交換は中止します。",
		"2年生の遠足は中止します。",
		"雨天は中止です。",
		"遠足は雨で中止になることもあります。",
		"台風接近時、遠足は中止します。",
		"警報発令で、遠足は中止となります。",
		"遠足は中止ですか？",
		"遠足は中止でしょうか。",
		"遠足は中止ではありません。",
		"遠足は中止になりません。",
		"雨が降ったら遠足は中止です。",
		"参加者が少なければ、遠足は中止します。",
		"遠足は中止になるかもしれません。",
		"遠足は中止だと聞きました。",
		"田中さんによると、遠足は中止です。",
		"遠足のバスは中止になりました。",
		"遠足の説明会は中止します。",
		"去年の遠足は中止になりました。",
		"「遠足は中止です」というメールは誤りです。",
		"遠足は天候により中止となることがあります。",
		"遠足の中止を検討しています。",
		"遠足は3月27日に延期できますか。",
	} {
		if f := followUp(t, reply); !f.has(gameStart) {
			t.Errorf("%q removes the event", reply)
		}
	}
}

func TestAPlainStatementCancels(t *testing.T) {
	for _, reply := range []string{
		"The game is cancelled.",
		"Hi all,\n\nUnfortunately the game on March 20 has been canceled due to rain. Sorry!",
		"Sorry everyone, the game is off.",
		"The field is flooded, so the game is called off.",
		"We regret to inform you that the game has been cancelled.",
		"I'm afraid I have to cancel the game, as the referee can't come.",
		"We've cancelled the game.",
		"Game cancelled!",
		"The game will not take place.",
		"Please note that the March 20 game is cancelled.",
		"Due to the storm, the game at Miller Field is now cancelled.",
		"It's cancelled, sorry.",
		"There is no game on March 20.",
		"The game is postponed until further notice.",
		"The game on Saturday, March 20 at 9 AM is cancelled. Let me know if you have questions.",
		"The game is cancelled and fees will be returned.",
		"Bad news: the soccer game on March 20 is cancelled.",
		"The game is cancelled. The picnic is still on.",
		"Hi everyone, the game has been called off because the pitch is waterlogged.",
		"Due to illness we must cancel the game.",
		"The game has unfortunately been cancelled.",
		"Sorry for the short notice, but the game is cancelled.",
		"We are cancelling the game on March 20.",
		"The game scheduled for March 20 has been cancelled.",
		"Please be advised that the game on Saturday, March 20 has been canceled.",
		"Game on March 20 - CANCELLED",
		"CANCELLED: game",
		"Our game is cancelled, see you all next week.",
		"Thanks for your patience. The game is cancelled.",
		"The league has cancelled the game.",
		"The game is cancelled. Sorry for the late notice, and refunds are on their way.",
		"It is with regret that we announce that the game is cancelled.",
		"The game won't be going ahead.",
		"The game is canceled — the field is under water.",
		"保護者各位\n\n台風の接近に伴い、遠足は中止いたします。",
		"3月20日（土）の遠足は中止になりました。",
		"残念ながら遠足は中止です。",
		"遠足は都合により中止させていただきます。",
		"遠足は雨のため中止とします。",
		"遠足を中止することにしました。",
		"遠足は中止します。",
		"雨天のため、3月20日の遠足は中止となりました。",
		"誠に残念ですが、遠足を中止とさせていただきます。",
		"3月20日に予定していた遠足は、インフルエンザ流行のため中止いたします。",
		"遠足は中止です。ご了承ください。",
		"遠足の中止が決定しました。",
	} {
		if f := followUp(t, reply); len(f.events()) > 0 {
			t.Errorf("%q leaves %q", reply, f.events())
		}
	}
}

func TestADoubtIsFlaggedOnce(t *testing.T) {
	for _, reply := range []string{"Is the game cancelled?", "I heard the game on March 20 is cancelled.", "The game raffle is cancelled.", "遠足は中止ですか？"} {
		f := followUp(t, reply)
		f.deliver(reply)
		if len(f.events()) != 1 || !f.has("Check: ", reply, "SEQUENCE:1") || !strings.Contains(f.log.String(), "WARN msg=flagged") {
			t.Errorf("%q gives %q and the log\n%s", reply, f.events(), &f.log)
		}
	}
}

func TestADoubtLosesNoAnnouncement(t *testing.T) {
	for _, text := range []string{
		"The game on March 20 at 9 AM is off Route 9.",
		"The game on March 20 at 9 AM may be cancelled at short notice.",
		"The game is on March 20 at 9 AM. Games cancelled for rain are replayed.",
		"The game is on March 20 at 9 AM, and is cancelled only when it snows.",
		"The game is on March 20 at 9 AM. Is the game on March 20 at 9 AM cancelled? No.",
		"The game is every Saturday at 9 AM, starting March 20, unless it is cancelled.",
		"遠足は3月20日9時からです（雨天中止）。",
	} {
		f := newFolder(t)
		f.deliver("News // " + text)
		if len(f.events()) != 1 || !f.has(gameStart) {
			t.Errorf("%q gives %q", text, f.events())
		}
	}
}

// invitation returns a calendar with one event for each list of properties, which "|" separates.
func invitation(events ...string) string {
	text := "BEGIN:VCALENDAR\n"
	for _, properties := range events {
		text += "BEGIN:VEVENT\nDTSTART:20270320T090000Z\n" + strings.ReplaceAll(properties, "|", "\n") + "\nEND:VEVENT\n"
	}
	return text + "END:VCALENDAR"
}

const failedCheck = "Authentication-Results: mx.home.example; dmarc=fail header.from=club.example"

func TestAMailThatFailedAuthenticationChangesNothing(t *testing.T) {
	for _, text := range []string{
		"The game is cancelled.",
		"The game has moved to March 27 at 10 AM.",
		"The game on March 20 is postponed.",
		"The game is on March 20 at 9 AM in Evil Hall.",
		invitation("UID:a|SUMMARY:game|STATUS:CANCELLED"),
		invitation("UID:a|SUMMARY:game|SEQUENCE:9|DTSTART:20270327T100000Z"),
		invitation("UID:a|SUMMARY:game|SEQUENCE:9|LOCATION:Evil Hall"),
		invitation("UID:b|SUMMARY:game|LOCATION:Evil Hall"),
		invitation("UID:a|RECURRENCE-ID:20270327T090000Z|STATUS:CANCELLED"),
		invitation("UID:a|RECURRENCE-ID:20270327T090000Z|SUMMARY:game|DTSTART:20270328T100000Z"),
	} {
		f := newFolder(t)
		f.deliver("News // " + invitation("UID:a|SUMMARY:game|RRULE:FREQ=WEEKLY"))
		f.deliver(text, failedCheck)
		if !f.has(gameStart, "RRULE") || f.has("EXDATE") || f.has("RRULE", "Evil") {
			t.Errorf("%q gives %q", text, f.events())
		}
		// Its later date and version must not outrank the real sender's.
		f.mails = 1
		f.deliver("Off // " + invitation("UID:a|SEQUENCE:1|STATUS:CANCELLED"))
		if f.has("RRULE") {
			t.Errorf("after %q, the real sender cannot cancel", text)
		}
	}
}

func TestAForgedAnnouncementGivesWayToTheRealOne(t *testing.T) {
	for _, mails := range [][2]string{
		{invitation("UID:a|SUMMARY:game|SEQUENCE:9|LOCATION:Evil Hall"), invitation("UID:a|SUMMARY:game|LOCATION:Miller Field")},
		{"The game is on March 20 at 9 AM in Evil Hall.", "The game is on March 20 at 9 AM at Miller Field."},
	} {
		f := newFolder(t)
		f.deliver("News // "+mails[0], failedCheck)
		if !f.has("Evil Hall", "Check: ") {
			t.Errorf("%q gives %q", mails[0], f.events())
		}
		f.deliver("News // " + mails[1])
		if !f.has("LOCATION:Miller Field") {
			t.Errorf("%q gives %q", mails[1], f.events())
		}
	}
}

func TestAuthenticationResults(t *testing.T) {
	for results, failed := range map[string]bool{
		"mx.home.example; dmarc=fail": true,
		"mx.home.example; DMARC=FAIL (p=REJECT; sp=NONE) header.from=club.example":                                  true,
		"mx.home.example;\n dkim=pass header.d=evil.test;\n dmarc = fail":                                           true,
		"mx.home.example 1; dmarc/1=fail":                                                                           true,
		"mx.home.example; dmarc=(why)fail":                                                                          true,
		"spf=fail (sender IP is 192.0.2.1) smtp.mailfrom=evil.test; dkim=none;dmarc=fail action=none;compauth=fail": true,
		"spf=none smtp.mailfrom=evil.test; dmarc=none; compauth=fail reason=001":                                    true,
		"mx.home.example; dmarc=fail|mx.home.example; dmarc=pass":                                                   true,
		"mx.home.example; spf=fail smtp.mailfrom=club.example|mx.home.example; dmarc=pass":                          true,
		"mx.home.example; dkim=pass header.d=evil.test|mx.home.example; dmarc=fail":                                 true,
		"mx.home.example; spf=softfail smtp.mailfrom=club.example; dkim=none":                                       true,
		"mx.home.example; spf=fail smtp.mailfrom=club.example; dkim=pass header.d=evilclub.example":                 true,
		"mx.home.example; dkim=fail header.d=club.example":                                                          true,
		`mx.home.example; spf=fail smtp.mailfrom="a; dmarc=pass b"@evil.test`:                                       true,
		"mx.home.example; spf=fail (a; dmarc=pass b)":                                                               true,
		"mx.home.example; spf=pass smtp.mailfrom=a(@evil.test; dmarc=fail":                                          true,
		"mx.home.example; spf=pass smtp.helo=a; dmarc=pass; dmarc=fail":                                             true,
		"mx.home.example; dmarc=pass":                                                                               false,
		"mx.home.example; none":                                                                                     false,
		"mx.home.example; spf=fail smtp.mailfrom=list.example; dkim=pass; dmarc=pass":                               false,
		"mx.home.example; spf=fail smtp.mailfrom=list.example; dkim=pass header.i=@club.example":                    false,
		"mx.home.example; dmarc=pass|relay.example; dmarc=fail":                                                     false,
		"mx.home.example; arc=pass (i=1 dmarc=fail); dmarc=pass":                                                    false,
		"mx.home.example; spf=pass smtp.mailfrom=fail@club.example; dmarc=none":                                     false,
	} {
		var headers []string
		for header := range strings.SplitSeq(results, "|") {
			headers = append(headers, "Authentication-Results: "+header)
		}
		f := followUp(t, "The game is cancelled.", headers...)
		if kept := f.has(gameStart, "Note: ") && !f.has("TENTATIVE") && strings.Contains(f.log.String(), "WARN msg=flagged"); kept != failed {
			t.Errorf("%q gives %q", results, f.events())
		}
	}
}

// wantEvents delivers each list of mails, which " ++ " separates, to a folder of its own.
func wantEvents(t *testing.T, want int, lists ...string) {
	t.Helper()
	for _, mails := range lists {
		f := newFolder(t)
		for text := range strings.SplitSeq(mails, " ++ ") {
			f.deliver("News // " + text)
		}
		if got := f.events(); len(got) != want {
			t.Errorf("%q gives %d events: %q", mails, len(got), got)
		}
	}
}

func TestDistinctEventsStayTwo(t *testing.T) {
	wantEvents(t, 2,
		"- Thursday, March 11, 6:00 PM: Science Fair (gym)\n- Thursday, March 11, 6:00 PM: PTA Meeting (library)",
		"- March 11, 6 PM: Year 3 concert\n- March 11, 6 PM: Year 4 concert",
		"- March 11, 6 PM: Swim lesson (Mia)\n- March 11, 6 PM: Swim lesson (Leo)",
		"- March 11, 6 PM: Yoga\n- March 11, 6 PM: Yoga for kids",
		"Thursday, March 11 at 6 PM - Band rehearsal\nThursday, March 11 at 6 PM - Orchestra rehearsal",
		"1. March 11, 6pm, U10 practice\n2. March 11, 6pm, U12 practice",
		"March 11, 6pm: Bingo\n\nMarch 11, 6pm: Karaoke",
		"Pottery is on March 11 at 6pm. Fencing is on March 11 at 6pm.",
		"Mia's checkup is on March 11 at 3pm. Leo's checkup is on March 11 at 3pm.",
		"Mia has a lesson on March 11 at 3pm. Leo has a lesson on March 11 at 3pm.",
		"The Science Fair and the PTA Meeting are both on March 11 at 6pm.",
		"On March 11 at 6pm the choir meets in the hall, and at 6pm the chess club meets in the library.",
		"SCIENCE FAIR\nMarch 11, 6pm\n\nPTA MEETING\nMarch 11, 6pm",
		"Join us for the quiz on March 11 at 7pm. Also, the AGM is on March 11 at 7pm.",
		"- March 11: Picture Day\n- March 11: Pajama Day",
		"- March 11, 6-7pm: Open gym\n- March 11, 6-9pm: Open gym",
		"* 3/11 6pm Game vs Tigers\n* 3/11 6pm Game vs Lions",
		"The webinar is on March 11 at 10am PT. The standup is on March 11 at 1pm ET.",
		"Yoga is every Tuesday at 6pm, starting March 2. Chess club is every Tuesday at 6pm, starting March 2.",
		"3月11日 18:00 囲碁\n3月11日 18:00 将棋",
		"日時：3月11日 18時\n内容：説明会\n\n日時：3月11日 18時\n内容：交流会",
		"The Grade 1 concert is on March 11 at 6pm. ++ The Grade 2 concert is on March 11 at 6pm.",
		"The meeting is on March 11 at 6pm. ++ The game is on March 11 at 6pm.",
		"Pottery is on March 20 at 9am.\n"+invitation("UID:a|SUMMARY:Swim"),
		invitation("UID:a|SUMMARY:Interview|DTEND:20270320T100000Z")+" ++ "+invitation("UID:b|SUMMARY:Interview|DTEND:20270320T120000Z"),
		invitation("UID:a|SUMMARY:Swim|DESCRIPTION:Mia")+" ++ "+invitation("UID:b|SUMMARY:Swim|DESCRIPTION:Leo"),
		invitation("SUMMARY:Swim|DESCRIPTION:Mia", "SUMMARY:Swim|DESCRIPTION:Leo"),
		"Thursday 11 March\n18:00 Chess\n18:00 Judo",
		"Date | Time | Where | Event\n11 March | 6pm | Gym | Judo\n11 March | 6pm | Hall | Judo",
		"The recital is on March 11 at 6pm. The book fair is on March 11 at 6pm.",
		"The boys' game is on March 11 at 6pm. The girls' game is on March 11 at 6pm.",
		"The meeting is on March 11 at 6pm in Room 4. The meeting is on March 11 at 6pm in Room 9.",
		"On March 11 the parade is at 6pm, and the picnic is at 6pm.",
		"The book fair is on March 11. The science fair is on March 11.",
		"The science fair is on March 11. The science club meets on March 11 at 6pm.",
		"Science camp runs 8-12 March. The science fair is on March 11.",
		"What: Seed swap\nWhen: 11 March, 6pm\n\nWhat: Repair cafe\nWhen: 11 March, 6pm",
		"3月11日18時から保護者会を行います。3月11日18時から音楽会を行います。",
		"・3月11日 18:00 1年生 懇談会\n・3月11日 18:00 2年生 懇談会",
		"The concert is on March 11. ++ The concert rehearsal is on March 11.",
		"The swim lesson is on March 11 at 6pm in Room 4. ++ The swim lesson is on March 11 at 6pm in Room 9.",
		"The swim lesson for Mia is on March 11 at 6pm. ++ The swim lesson for Leo is on March 11 at 6pm.",
		invitation("UID:a|SUMMARY:Swim|LOCATION:Pool A", "UID:b|SUMMARY:Swim|LOCATION:Pool B"),
		invitation("UID:a|SUMMARY:Swim", "UID:b|SUMMARY:Swim"),
		invitation("SUMMARY:Swim|LOCATION:Pool A", "SUMMARY:Swim|LOCATION:Pool B"),
		invitation("UID:a|SUMMARY:Swim", "UID:a|SUMMARY:Judo"),
		invitation("UID:a|SUMMARY:Swim")+" ++ "+invitation("UID:b|SUMMARY:Swim team"),
		invitation("UID:a|SUMMARY:Swim")+" ++ "+invitation("UID:a|SUMMARY:Judo|DTSTART:20270321T090000Z"),
		"The bake sale is on March 20 at 9am.\n"+invitation("UID:a|SUMMARY:Swim"),
		"The bake sale is on March 20.\n"+invitation("UID:a|SUMMARY:Swim"),
		"The concert is on March 20 at 9am. The concert is repeated on March 20 at 3pm.\n"+invitation("UID:a|SUMMARY:Concert"),
	)
}

func TestOneEventIsLeftWhenItsNeighbourGoes(t *testing.T) {
	wantEvents(t, 1,
		"The recital on March 11 at 6pm is cancelled. The book fair is on March 11 at 6pm.",
		"The recital is on March 11 at 6pm. The book fair is on March 11 at 6pm. ++ The recital is cancelled.",
		invitation("UID:a|SUMMARY:Swim", "UID:b|SUMMARY:Swim")+" ++ "+invitation("UID:a|STATUS:CANCELLED"),
		invitation("UID:a|SUMMARY:Swim")+" ++ "+invitation("UID:b|SUMMARY:Swim")+" ++ "+invitation("UID:a|STATUS:CANCELLED"),
		invitation("UID:a|SUMMARY:Swim")+" ++ "+invitation("UID:a|STATUS:CANCELLED")+" ++ "+invitation("UID:b|SUMMARY:Swim"),
	)
}

func TestDuplicatesMerge(t *testing.T) {
	wantEvents(t, 1,
		"The Spring Concert is on March 11 at 6pm. Remember, the concert is on March 11 at 6pm!",
		"The book fair is on March 11 at 6pm in the library. See you on March 11 at 6pm.",
		"- March 11, 6 PM: Science Fair\n- March 11, 6 PM: Science Fair",
		"- March 11, 6 PM: Science Fair\n\nThe science fair is on March 11 at 6pm in the gym.",
		"The recital is on March 11. The event starts on March 11 at 6pm.",
		"The recital is on March 11 at 6pm. ++ Reminder: the piano recital is on March 11 at 6pm.",
		"The recital is on March 11 at 6pm in the gym. ++ The recital is on March 11 at 6pm in the school gym.",
		"SCIENCE FAIR\nThe science fair is on March 11 at 6pm.\n\nDates to remember:\n- March 11, 6pm: Science Fair",
		"Our gala is on March 11 at 6pm. We hope to see you at the gala on March 11 at 6pm.",
		"The recital is on March 11 at 6pm. Please come on March 11 at 6pm.",
		"Your dental checkup is on March 11 at 3pm. ++ Your dental checkup is on March 11 at 3pm with Dr. Wu.",
		"The PTA meeting is on March 11 at 6pm. ++ Don't forget the PTA meeting on March 11 at 6pm!",
		"The parents evening is on March 11 at 6pm. ++ Parents' evening is on March 11 at 6pm.",
		"The rehearsal is on March 11 at 6pm. Rehearsals are on March 11 at 6pm.",
		"You are invited to the budget review on March 20 at 9am.\n"+invitation("UID:a|SUMMARY:Q1 Budget Review"),
		"Choir is on March 11 at 6pm. ++ Choir practice is on March 11 at 6pm.",
		"保護者会は3月11日18時からです。 ++ 3月11日18時から保護者会を行います。",
		invitation("UID:a|SUMMARY:Swim")+" ++ "+invitation("UID:a|SUMMARY:Swim"),
		invitation("UID:a|SUMMARY:Swim")+" ++ "+invitation("UID:b|SUMMARY:Swim"),
		"The swim lesson is on March 20 at 9am.\n"+invitation("UID:a|SUMMARY:Swim"),
		"The swim lesson is on March 20 at 9am. ++ "+invitation("UID:a|SUMMARY:Swim lesson"),
	)
	both := "- March 11, 6 PM: Swim lesson (Mia)\n- March 11, 6 PM: Swim lesson (Leo)"
	wantEvents(t, 2, both+" ++ "+both)
}

func TestASeriesIsNotLostInItsFirstDay(t *testing.T) {
	f := newFolder(t)
	f.deliver("News // Choir is on March 2 at 6pm.")
	f.deliver("News // Choir is every Tuesday at 6pm, starting March 2.")
	if len(f.events()) != 1 || !f.has("RRULE:FREQ=WEEKLY") {
		t.Errorf("got %q", f.events())
	}
}

// The order of a list must not decide which of its events are kept.
func TestEveryListedEventIsKept(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	titles := []string{"Choir", "Junior choir", "Choir committee", "Year 3 play", "Year 4 play", "Judo (gym)", "Judo (hall)", "書道", "書道 上級"}
	for range 20 {
		var list string
		count := 2 + random.IntN(len(titles)-1)
		for _, n := range random.Perm(len(titles))[:count] {
			list += fmt.Sprintf("- March 11, %d PM: %s\n", 5+random.IntN(2), titles[n])
		}
		wantEvents(t, count, list, list+" ++ "+list)
	}
}

// testdata/ledger-1.db is what the first release made of the game's announcement.
func TestAnEarlierLedgerKeepsItsEventsAndUIDs(t *testing.T) {
	const uid = "UID:be4ec4401eafc7ec4708c0ec"
	old, fresh := newFolder(t), newFolder(t)
	ledger, err := os.ReadFile("testdata/ledger-1.db")
	err = errors.Join(err, os.Mkdir(old.path(state), 0o700), os.WriteFile(old.path(state, "ledger.db"), ledger, 0o600))
	if err != nil {
		t.Fatal(err)
	}
	old.mails = 1
	for _, f := range []*folder{old, fresh} {
		f.deliver(game)
		if len(f.events()) != 1 || !f.has(uid, "SEQUENCE:0") {
			t.Errorf("got %q", f.events())
		}
		f.deliver("Re: Saturday game // The game has moved to March 27 at 10 AM.")
		if len(f.events()) != 1 || !f.has(uid, "DTSTART:20270327T100000Z") {
			t.Errorf("got %q", f.events())
		}
	}
	if strings.Contains(old.log.String(), "msg=added") {
		t.Errorf("the ledger's event was not found:\n%s", &old.log)
	}
}
