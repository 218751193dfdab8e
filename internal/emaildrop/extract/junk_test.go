package extract

import (
	"strings"
	"testing"
	"time"

	"github.com/argfence/argfence/internal/emaildrop/mail"
)

func TestJunkMakesNoEventsAndSaysWhy(t *testing.T) {
	const (
		bulk       = "List-Unsubscribe: <https://list.example/u>\n"
		fair       = "\nThe book fair is on 21 May at 3pm."
		invitation = "Content-Type: text/calendar\n\nBEGIN:VCALENDAR\nBEGIN:VEVENT\nUID:a\nSUMMARY:Your antivirus renewal\nDTSTART:20270521T140000Z\nEND:VEVENT\nEND:VCALENDAR\n"
	)
	for _, c := range []struct{ name, mail, want string }{
		{"marked", "X-Spam-Flag: YES\n" + fair, "spam filter"},
		{"marked below a forged denial", "X-Spam-Flag: NO\nX-Spam-Flag: YES\n" + fair, "spam filter"},
		{"marked by Exchange", "X-MS-Exchange-Organization-SCL: 6\n" + fair, "spam filter"},
		{"marked in the subject", "Subject: [SPAM] Hello\n" + fair, "spam filter"},
		{"marked invitation", "X-Spam-Status: Yes, score=9\n" + invitation, "spam filter"},
		{"unauthentic invitation", "Authentication-Results: mx.example; dmarc=fail\n" + invitation, "scam"},
		{"unmarked scam", "\nYou have won! Your prize interview is on 21 May at 3pm. Call now to claim it.", "scam"},
		{"advert", bulk + "Subject: 40% off\n\nOur Spring Sale starts Friday, May 21 at 9 AM! Hurry, there is a raffle on 22 May at 2pm.", "advert"},
		{"webinar", bulk + "\nDon't miss our free webinar. The webinar is on May 18 at 1 PM. Register now!", "advert"},
		{"Japanese advert", bulk + "Subject: 最大50%OFF\n\n感謝祭を5月21日20時に開催！クーポンもあります。", "advert"},
		{"automatic reply", "Subject: Automatic reply: Hello\n" + fair, "automatic reply"},

		{"checked and clean", "X-Spam-Status: No, score=-1\n" + fair, "kept"},
		{"newsletter", bulk + fair, "kept"},
		{"newsletter that sells", bulk + "\nDear families," + fair + "\nUniforms are 20% off. Don't miss it!", "kept"},
		{"club with a discount", bulk + "\nHi all, the club race is on 20 May at 7pm. Kit is 10% off with code RUN. Don't miss it!", "kept"},
		{"booking with an offer", bulk + "\nYour appointment is on 21 May at 3pm.\nUse code HI for 10% off. Book now!", "kept"},
		{"nearly an advert", bulk + fair + " Register now.", "flagged"},
	} {
		t.Run(c.name, func(t *testing.T) {
			m, err := mail.Parse("a.eml", []byte("From: a@b.example\nMessage-ID: <1@b.example>\nDate: Mon, 10 May 2027 09:00:00 +0000\n"+c.mail))
			if err != nil {
				t.Fatal(err)
			}
			result, err := Extractor{}.Extract(t.Context(), m, time.Time{})
			if err != nil {
				t.Fatal(err)
			}
			got := strings.Join(result.Dropped, "; ")
			if len(result.Events) > 0 {
				got = "kept"
				if len(result.Events[0].Flags) > 0 {
					got = "flagged"
				}
			}
			if !strings.Contains(got, c.want) {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}
