package mail

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func TestMailboxAsWindowsSavesIt(t *testing.T) {
	one := "From ann@school.example Mon May 10 09:00:00 2027\n" + eml("Fair", leaf("text/plain", "At the café.\n\n"))
	for name, file := range map[string]string{
		"UTF-16":          encode(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), strings.ReplaceAll(one+one, "\n", "\r\n")),
		"joined, by BOMs": "\ufeff" + one + "\ufeff" + one,
		"CRLF twice":      strings.ReplaceAll(one+one, "\n", "\r\r\n"),
		"CR":              strings.ReplaceAll(one+one, "\n", "\r"),
	} {
		t.Run(name, func(t *testing.T) {
			var got []string
			for data, err := range Messages("box", strings.NewReader(file)) {
				same(t, err, nil)
				got = append(got, outline(parse(t, string(data)))...)
			}
			same(t, got, []string{"Fair @ 05-10 09:00: At the café.", "Fair @ 05-10 09:00: At the café."})
			same(t, Sent([]byte(file)).Format("01-02 15:04"), "05-10 09:00")
		})
	}
}

func TestCalendarFileIsReadAsAnInvitation(t *testing.T) {
	m := parse(t, "\ufeffBEGIN:VCALENDAR\r\nBEGIN:VEVENT\r\nSUMMARY:Book\r\n  fair\r\nDTSTART:20270514T140000\r\nEND:VEVENT\r\nEND:VCALENDAR\r\n")
	if len(m.Events) != 1 || m.Events[0].Title != "Book fair" || m.Events[0].Start.String() != "2027-05-14T14:00" || m.Parts[0].Text != "" {
		t.Errorf("got %+v", m)
	}
}
