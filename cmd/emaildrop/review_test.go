package main

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"
	"unicode"

	"github.com/argfence/argfence/internal/emaildrop/calendar"
	"github.com/argfence/argfence/internal/emaildrop/drop"
)

// doubtfulDesk returns a desk with four tentative events, each from another sender, on 1 to 4 June.
func doubtfulDesk(t *testing.T) desk {
	folder := drop.Folder{Dir: t.TempDir()}
	errs := []error{os.Mkdir(folder.Dir+"/inbox", 0o700)}
	for day := 1; day <= 4; day++ {
		text := fmt.Sprintf("From: office@club%d.test\nDate: Mon, 10 May 2027 09:00:00 +0000\n\nThe fair is on Sunday %[1]d June 2027 at 3pm.\n", day)
		errs = append(errs, os.WriteFile(fmt.Sprintf("%s/inbox/%d.eml", folder.Dir, day), []byte(text), 0o600))
	}
	errs = append(errs, folder.Once(t.Context()))
	open, err := folder.Desk()
	if err := errors.Join(append(errs, err)...); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { open.Close() })
	return desk{open, time.Date(2027, time.May, 10, 0, 0, 0, 0, time.Local)}
}

func TestDialogueSettlesEachDoubt(t *testing.T) {
	d := doubtfulDesk(t)
	doubts, _ := d.doubts()
	var out strings.Builder
	answers := "what\na\n" + "e\n\n25:00\n\n\n" + "e\nBook fair\n2027-06-06\n\nLibrary\n" + "d\nb\n"
	if err := newDialogue(d, strings.NewReader(answers), &out).settle(doubts); err != nil {
		t.Fatal(err)
	}
	var got []string
	for en, err := range d.All {
		if err != nil {
			t.Fatal(err)
		}
		got = append(got, status(new(en.Shown())))
	}
	blocked, _ := d.Blocked()
	if fmt.Sprint(got, blocked) != "[confirmed confirmed deleted deleted] [office@club4.test]" || !strings.Contains(out.String(), "Book fair (Library)") {
		t.Errorf("got %v and %v after\n%s", got, blocked, &out)
	}
}

func TestAWrongArgumentChangesNothing(t *testing.T) {
	d := doubtfulDesk(t)
	doubts, _ := d.doubts()
	for _, wrong := range []string{"", "nonesuch", "kim@", "Kim <kim@club.test>"} {
		err := d.all(t.Output(), []string{doubts[0].UID, wrong}, desk.block)
		left, _ := d.doubts()
		if blocked, _ := d.Blocked(); err == nil || len(left) != 4 || len(blocked) > 0 {
			t.Errorf("%q: %v, %d doubts, %v blocked", wrong, err, len(left), blocked)
		}
	}
}

func TestMailTextIsInertInAList(t *testing.T) {
	const text = "a\x1b[2J\u009b\r\n\u202eb"
	entries := []calendar.Entry{{UID: "0123456789", Title: text, Location: text, Flags: []string{text}, Quote: text}}
	for _, asJSON := range []bool{false, true} {
		var out strings.Builder
		err := show(&out, entries, asJSON, "")
		live := strings.ContainsFunc(out.String(), func(r rune) bool { return r != '\n' && !unicode.IsPrint(r) })
		if err != nil || live || !asJSON && strings.Count(out.String(), "\n") != 2 {
			t.Errorf("%v: %q", err, &out)
		}
	}
}

func TestMovingASeriesLosesNoDate(t *testing.T) {
	start := time.Date(2027, time.January, 5, 17, 0, 0, 0, time.Local)
	for repeat, moves := range map[string]bool{"FREQ=WEEKLY": true, "FREQ=WEEKLY;UNTIL=20270209": false} {
		series := calendar.Entry{Start: start, End: start.Add(time.Hour), Repeat: repeat}
		if err := (&edit{start: "2027-01-06 17:00"}).apply(&series); (err == nil) != moves {
			t.Errorf("%s: got %v", repeat, err)
		}
	}
}
