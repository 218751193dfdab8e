package drop

import (
	"errors"
	"testing"
	"time"

	"github.com/argfence/argfence/internal/emaildrop/calendar"
)

// byUser changes the folder's first entry.
func (f *folder) byUser(change func(*calendar.Entry) error) {
	f.t.Helper()
	desk, err := f.Desk()
	if err != nil {
		f.t.Fatal(err)
	}
	defer desk.Close()
	var uid string
	for en, err := range desk.All {
		if err != nil {
			f.t.Fatal(err)
		}
		uid = en.UID
		break
	}
	_, err = desk.Apply(uid, change)
	if err := errors.Join(err, desk.Save()); err != nil {
		f.t.Fatal(err)
	}
}

func TestNoMailBringsBackADeletedEvent(t *testing.T) {
	const choir = "Choir // Choir is every Tuesday at 7pm, from 9 March to 13 April."
	series := "Sync // BEGIN:VCALENDAR\nBEGIN:VEVENT\nUID:a\nSUMMARY:Sync\nDTSTART:20270309T100000Z\nRRULE:FREQ=WEEKLY\nEND:VEVENT\nEND:VCALENDAR"
	revised := func(lines string) string {
		return "Sync // BEGIN:VCALENDAR\nBEGIN:VEVENT\nUID:a\nSEQUENCE:1\nSUMMARY:Sync\n" + lines + "\nEND:VEVENT\nEND:VCALENDAR"
	}
	for _, mails := range [][2]string{
		{game, game},
		{game, "Reminder // Don't forget the game on March 20 at 9 AM."},
		{game, "Reminder // Reminder: the game is on Saturday, March 20."},
		{game, "The game has moved to March 27 at 10 AM."},
		{game, "Update // Correction: the game on March 20 is at 10 AM, not 9 AM."},
		{choir, "Reminder // Choir is on 16 March at 7pm."},
		{choir, "Choir on 16 March has moved to 17 March at 6pm."},
		{series, revised("DTSTART:20270310T100000Z\nRRULE:FREQ=WEEKLY")},
		{series, revised("RECURRENCE-ID:20270316T100000Z\nDTSTART:20270317T100000Z")},
		{series, revised("RECURRENCE-ID;RANGE=THISANDFUTURE:20270316T100000Z\nDTSTART:20270317T100000Z")},
	} {
		f := newFolder(t)
		f.deliver(mails[0])
		f.byUser(Delete)
		f.deliver(mails[1])
		if events := f.events(); len(events) > 0 {
			t.Errorf("%q brought back %q", mails[1], events)
		}
	}
}

func TestADeletedForgeryDoesNotHideTheRealEvent(t *testing.T) {
	f := newFolder(t)
	f.deliver(game, "Authentication-Results: mx.example; dmarc=fail header.from=club.example")
	f.byUser(Delete)
	f.deliver(game)
	if len(f.events()) != 1 || f.has("TENTATIVE") {
		t.Errorf("got %q", f.events())
	}
}

func TestMailAboutAnEventThatTheUserMoved(t *testing.T) {
	for mail, want := range map[string]string{
		game: "DTSTART:20270321T110000Z",
		"Reminder // The game is on Sunday, March 21 at 11 AM at Miller Field.": "DTSTART:20270321T110000Z",
		"The game has moved to March 21 at 11 AM.":                              "DTSTART:20270321T110000Z",
		"The game has moved to March 27 at 10 AM.":                              "a later mail moves it to 2027-03-27",
		"The game on March 20 is cancelled.":                                    "",
		"The game on March 21 is cancelled.":                                    "",
	} {
		f := newFolder(t)
		f.deliver(game)
		f.byUser(func(en *calendar.Entry) error {
			start := time.Date(2027, time.March, 21, 11, 0, 0, 0, time.UTC)
			en.SetTime(start, start.Add(time.Hour), false)
			return nil
		})
		f.deliver(mail)
		if events := f.events(); len(events) != min(len(want), 1) || want != "" && !f.has(want) {
			t.Errorf("after %q, want %q in %q\n%s", mail, want, events, &f.log)
		}
	}
}
