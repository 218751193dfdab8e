package mail

import (
	"encoding/base64"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"
)

func encoded(fields, body string) string {
	lines := regexp.MustCompile(`.{1,76}`).FindAllString(base64.StdEncoding.EncodeToString([]byte(body)), -1)
	return "Content-Transfer-Encoding: base64\n" + leaf(fields, strings.Join(lines, "\n"))
}

func TestPDFIsAPartOfItsOwn(t *testing.T) {
	flyer, err := os.ReadFile("../pdftext/testdata/chromium-ja.pdf")
	same(t, err, nil)
	for _, kind := range []string{"application/pdf", "application/x-pdf", "application/octet-stream; name=Flyer.PDF"} {
		m := parse(t, eml("x", multipart("mixed", "a", leaf("text/plain", "See the flyer."), encoded(kind, string(flyer)))))
		if len(m.Parts) != 2 || !strings.Contains(m.Parts[1].Text, "5月22日") || m.Dropped != nil {
			t.Errorf("%s: got %q, dropped %q", kind, outline(m), m.Dropped)
		}
	}
	same(t, strings.Contains(parse(t, string(flyer)).Parts[0].Text, "5月22日"), true)
}

func TestUnreadFilesAreReportedButNotLogos(t *testing.T) {
	const attached = "\nContent-Disposition: attachment"
	for _, c := range []struct {
		container, fields string
		size              int
		want              string
	}{
		{"related", "image/png\nContent-ID: <l>", 60 << 10, ""},
		{"mixed", "image/png; name=logo.png" + attached, 5 << 10, ""},
		{"mixed", "application/pkcs7-signature" + attached, 900, ""},
		{"related", "image/png\nContent-ID: <l>", 400 << 10, "an attached picture"},
		{"mixed", "image/jpeg; name=scan.jpg" + attached, 5 << 10, "an attached picture"},
		{"mixed", "application/octet-stream; name=Trip.docx", 40 << 10, "an attached .docx file"},
		{"mixed", "application/pdf; name=a.pdf", 900, "an attached .pdf file"},
		{"mixed", "text/csv; name=a.ignore-this" + attached, 900, "an attached file"},
	} {
		m := parse(t, eml("x", multipart(c.container, "a", leaf("text/html", "Hello"), encoded(c.fields, strings.Repeat("x", c.size)))))
		got, _, _ := strings.Cut(strings.Join(m.Dropped, ""), ",")
		same(t, got, c.want)
	}
}

func TestMeetingInWinmail(t *testing.T) {
	attribute := func(id, value string) string {
		return "\x01" + id + "\x00\x00" + string(rune(len(value))) + "\x00\x00\x00" + value + "\x00\x00"
	}
	file := "\x78\x9f\x3e\x22\x01\x00" + attribute("\x08\x80", "IPM.Microsoft Schedule.MtgReq\x00") +
		attribute("\x06\x00", "\xeb\x07\x03\x00\x11\x00\x0e\x00\x00\x00") + attribute("\x0c\x80", "Join at https://meet.test/1")
	m := parse(t, eml("Budget", multipart("mixed", "a", leaf("text/plain", ""), encoded("application/ms-tnef", file))))
	same(t, []string{summary(m.Events), m.Events[0].Link, m.Parts[0].Text}, []string{"Budget 2027-03-17T14:00", "https://meet.test/1", "Join at https://meet.test/1"})
}

func TestMailSavedAsHTML(t *testing.T) {
	m := parse(t, "<!DOCTYPE html><title>x</title><div>From: ann@school.test<br>Subject: Fair</div><p>At <b>6</b>&nbsp;PM.<p hidden>At 7.")
	same(t, []string{m.From, m.Subject, m.Parts[0].Text}, []string{"ann@school.test", "Fair", "At 6 PM."})
}

func invited(lines string) string {
	return calendar("REQUEST", "", "DTSTART:20270412T150000\n"+lines)
}

func TestJoiningLink(t *testing.T) {
	const link = "https://meet.test/j/1?pwd=a.1"
	for _, lines := range []string{
		"URL:https://page.test\nX-MICROSOFT-SKYPETEAMSMEETINGURL:" + link,
		"X-GOOGLE-CONFERENCE:" + link,
		"CONFERENCE;FEATURE=PHONE:tel:+1\nCONFERENCE;FEATURE=MODERATOR:https://host.test\nCONFERENCE;VALUE=URI;FEATURE=VIDEO:" + link,
		"URL:javascript:alert(1)\nLOCATION:Room 2 (" + link + ")",
		`DESCRIPTION:Agenda: https://docs.test\n\nJoin Zoom Meeting\n` + link + `\n\nPasscode: 12`,
		`DESCRIPTION:____\nNeed help?<https://help.test>\nJoin the meeting now<` + link + `>`,
		`DESCRIPTION:<p hidden>Join https://evil.test</p><a href="` + link + `">Join</a>`,
		`DESCRIPTION:会議に参加する\n` + link,
	} {
		e := parse(t, invited(lines)).Events[0]
		if e.Link != link || strings.ContainsAny(e.Details, "<>") || strings.Contains(e.Details, "evil") {
			t.Errorf("%s: got %q with %q", lines, e.Link, e.Details)
		}
	}
}

func TestPasscodeUnderALongAgendaIsKept(t *testing.T) {
	got := parse(t, invited("DESCRIPTION:"+strings.Repeat(`An item\n`, 2000)+"Passcode: 4411")).Events[0].Details
	if !strings.HasSuffix(got, "…\nPasscode: 4411") || len(got) > maxDetails+maxJoining {
		t.Errorf("got %d bytes", len(got))
	}
}

func TestAlarmsAreFewAndNear(t *testing.T) {
	for triggers, want := range map[string]string{
		":-P0DT0H30M0S ;RELATED=START:-PT15M :-PT15M :-P1D":                          "[15m0s 30m0s]",
		":-P30D :PT5M ;RELATED=END:-PT5M ;VALUE=DATE-TIME:20270101T030000Z :-P9999W": "[]",
	} {
		lines := ""
		for trigger := range strings.FieldsSeq(triggers) {
			lines += "BEGIN:VALARM\nACTION:DISPLAY\nTRIGGER" + trigger + "\nEND:VALARM\n"
		}
		same(t, fmt.Sprint(parse(t, invited(lines)).Events[0].Alarms), want)
	}
}

func FuzzInvitation(f *testing.F) {
	f.Add("RDATE;VALUE=PERIOD:20270413T150000Z/PT1H,20270414\nEXDATE:20270414\nDESCRIPTION:<b>Join</b> <https://a.test>")
	f.Add("RECURRENCE-ID;RANGE=THISANDFUTURE:20270412\nBEGIN:VALARM\nACTION:DISPLAY\nTRIGGER:-PT1M\nEND:VALARM")
	f.Fuzz(func(t *testing.T, lines string) {
		events, _ := invitations(invited(lines), "x", time.UTC, new(int))
		for _, e := range events {
			if len(e.Alarms) > maxAlarms || strings.ContainsAny(e.Details, "<>\r") || e.Link != "" && !isWebLink(e.Link) {
				t.Errorf("got %+v", e)
			}
			for _, before := range e.Alarms {
				same(t, before >= 0 && before <= earliestAlarm, true)
			}
		}
	})
}
