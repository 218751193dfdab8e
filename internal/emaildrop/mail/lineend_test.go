package mail

import (
	"strings"
	"testing"
)

func TestLineEndsAndPaddingChangeNothing(t *testing.T) {
	const qp = "Content-Transfer-Encoding: quoted-printable\n"
	message := eml("Choir", multipart("mixed", "b",
		qp+leaf("text/plain", "Every Tuesday un=\ntil 13 July."),
		leaf("text/plain; format=flowed", "Price = \nfree.\nBring a coat."),
		leaf("text/calendar", "BEGIN:VCALENDAR\nBEGIN:VEVENT\nSUMMARY:Summer \n concert\nDTSTART:20270715T180000\nDTEND:2027071\n 5T193000\nEND:VEVENT\nEND:VCALENDAR")))
	for name, change := range map[string]*strings.Replacer{
		"clean":              strings.NewReplacer(),
		"CR":                 strings.NewReplacer("\n", "\r"),
		"padded":             strings.NewReplacer("\n\n", " \n\n", "\n", " \n"),
		"padded blank lines": strings.NewReplacer("\n", " \t\r\n"),
		"padded CR":          strings.NewReplacer("\n", " \r"),
		"padded soft break":  strings.NewReplacer("=\n", "= \t\n"),
	} {
		t.Run(name, func(t *testing.T) {
			box := messages("", strings.NewReader(change.Replace(mark+message+"\n"+mark+message)))
			if len(box) != 2 {
				t.Fatalf("%d messages, want 2", len(box))
			}
			for _, data := range append(box, change.Replace(message)) {
				m := parse(t, data)
				same(t, outline(m), []string{"Choir @ 05-10 09:00: Every Tuesday until 13 July.\n\nPrice = free.\nBring a coat."})
				if len(m.Events) != 1 {
					t.Fatalf("%d events, want 1", len(m.Events))
				}
				same(t, m.Events[0].Title+" "+m.Events[0].End.String(), "Summer concert 2027-07-15T19:30")
			}
		})
	}
}
