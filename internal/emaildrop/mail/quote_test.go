package mail

import (
	"strings"
	"testing"
)

var forwards = map[string]struct{ subject, body string }{
	"Gmail":            {"x", "---------- Forwarded message ---------\nFrom: Bo <bo@b.test>\nDate: Fri, May 7, 2027 at 3:02\u202fPM\nSubject: Fair\nTo: <ann@a.test>\n\nDate: 12 June"},
	"Gmail Japanese":   {"x", "---------- 転送メッセージ ---------\nFrom: Bo <bo@b.test>\nDate: 2027年5月7日(金) 15:02\nSubject: Fair\n\nDate: 12 June"},
	"Outlook":          {"FW: x", "________\nFrom: Bo\nSent: Friday, May 7, 2027 3:02 PM\nTo: Ann;\nCy\nSubject: Fair\n\nDate: 12 June"},
	"Outlook marker":   {"FW: x", " -----Original Message-----\nFrom: Bo\nSent: Friday, May 07, 2027 3:02 PM\nSubject: Fair\nDate: 12 June"},
	"Outlook Japanese": {"転送: x", "差出人: Bo\n送信日時: 2027年5月7日 15:02\n宛先: Ann\n件名: Fair\n\nDate: 12 June"},
	"Apple":            {"x", "> Begin forwarded message:\n>\n> From: Bo <bo@b.test>\n> Subject: Fair\n> Date: 7 May 2027 at 15:02:11 BST\n> To: Ann\n>\n> Date: 12 June"},
	"Apple Japanese":   {"x", "転送されたメッセージ:\n\n> 差出人: Bo\n> 日時: 2027年5月7日 15:02:11 JST\n> 件名: Fair\n>\n> Date: 12 June"},
	"Notes":            {"x", "------- Forwarded by Ann Lee/UK on 05/10/2027 \n09:00 AM -------\n\n\nBo <bo@b.test> on 05/07/2027 03:02:11 PM\nTo: Ann\ncc:\nSubject: Fair\n\nDate: 12 June"},
	"Notes Japanese":   {"x", "----- 転送者: Ann Lee/JP 転送日: 2027/05/10 09:00 -----\n\n送信元: Bo\n宛先: Ann\n日付: 2027/05/07 15:02\n件名: Fair\n\nDate: 12 June"},
	"day first":        {"Fw: x", "From: Bo\nSent: 07/05/2027 15:02\nSubject: Fair\n\nDate: 12 June"},
	"quoted":           {"Fwd: Fair", "On 7 May 2027, at 15:02, Bo wrote:\n> Date: 12 June"},
}

func TestForward(t *testing.T) {
	for name, c := range forwards {
		t.Run(name, func(t *testing.T) {
			same(t, outline(parse(t, eml(c.subject, "\nSee this.\n\n"+c.body))),
				[]string{c.subject + " @ 05-10 09:00: See this.", "Fair @ 05-07 15:02: Date: 12 June"})
		})
	}
}

func TestAttachedMail(t *testing.T) {
	inner := leaf("message/rfc822", "Subject: Re: Fair\nDate: 7 May 2027 15:02 +0000\nMessage-ID: <2@b.test>\n\nNoon\n> Ten?")
	body := multipart("mixed", "a", leaf("text/plain", "See"), inner)
	same(t, outline(parse(t, eml("Fwd: x", body))), []string{"Fwd: x @ 05-10 09:00: See", "Re: Fair @ 05-07 15:02: Noon"})
	same(t, outline(parse(t, eml("Re: x", "In-Reply-To: <2@b.test>\n"+body))), []string{"Re: x @ 05-10 09:00: See"})
}

func TestQuotedRepliesAreNotRead(t *testing.T) {
	const own, old = "Wednesday at 10am suits me.", "Friday 4 June at 3pm?"
	for name, entity := range map[string]string{
		"marks":          "\n" + own + "\n\n> " + old,
		"answer below":   "\nBo <bo@b.test> writes:\n> " + old + "\n\n" + own,
		"wrapped":        "\n" + own + "\nOn Mon, 31 May 2027 at 09:00, Bo <\nbo@b.test> wrote:\n\n> " + old,
		"no marks":       "\n" + own + "\nOn Monday, 31 May 2027, Bo wrote:\n" + old,
		"Outlook":        "\n" + own + "\n-----Original Message-----\nFrom: Bo\n\n" + old,
		"heading":        "\n" + own + "\n______\nFrom: Bo\nSent: 31 May 2027 09:00\nSubject: x\n\n" + old,
		"Notes":          "\n" + own + "\n\nBo on 05/31/2027 09:00:00 AM\nTo: Ann\ncc:\nSubject: x\n\n" + old,
		"Gmail Japanese": "\n" + own + "\n2027年5月31日(月) 9:00 Bo <bo@b.test>:\n> " + old,
		"Apple Japanese": "\n" + own + "\n2027/05/31 9:00、Bo <bo@b.test>のメール:\n＞" + old,
		"元のメッセージ":        "\n" + own + "\n----- 元のメッセージ -----\n" + old,
		"quoted forward": "\n" + own + "\n> Begin forwarded message:\n> " + old,
		"blockquote":     leaf("text/html", own+"<blockquote>"+old),
		"gmail_quote":    leaf("text/html", own+"<div class=gmail_quote>"+old),
	} {
		t.Run(name, func(t *testing.T) {
			m := parse(t, eml("Re: x", entity))
			same(t, outline(m), []string{"Re: x @ 05-10 09:00: " + own})
			if !strings.Contains(m.Quoted, old) {
				t.Errorf("Quoted = %q", m.Quoted)
			}
		})
	}
}

func TestReplyWithANewSubject(t *testing.T) {
	m := parse(t, eml("x", "In-Reply-To: <2@b.test>\n\nYes\n\nFrom: Bo\nSent: 7 May 2027 15:02\nSubject: y\n\nFriday?"))
	same(t, outline(m), []string{"x @ 05-10 09:00: Yes"})
}

func TestOwnWordsThatLookQuoted(t *testing.T) {
	for _, body := range []string{
		"Your ticket\nFrom: Leeds\nTo: York\nDate: 14 May 2027",
		"MEMO\nFrom: The Head\nSubject: Play\nDate: 14 May 2027",
		"On 3 May the head wrote:\nThe play is on 14 May.",
	} {
		same(t, outline(parse(t, eml("x", "\n"+body))), []string{"x @ 05-10 09:00: " + body})
	}
}
