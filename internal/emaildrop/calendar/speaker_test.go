package calendar_test

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

const (
	eve       = "From: Eve <eve@other.example> // "
	gameOff   = "Saturday game // The game on March 20 is cancelled."
	forwarded = "---------- Forwarded message ---------\nFrom: %s\nSubject: Saturday game\n\n%s"
	passed    = "Authentication-Results: mx.home.example; dmarc=pass header.from=home.example // "
)

// wantGame checks that the game is still on after some mails, as a day of a series or by itself.
func wantGame(t *testing.T, mails ...string) {
	t.Helper()
	got, entries, last := deliver(t, mails...)
	day := time.Date(2027, time.March, 20, 0, 0, 0, 0, time.UTC)
	for _, en := range entries {
		if len(en.Between(day, day.AddDate(0, 0, 1))) > 0 {
			return
		}
	}
	t.Errorf("%q leaves %q\n%+v", mails, got, last)
}

func TestSharingAUIDGivesNoSayOverAnothersEvent(t *testing.T) {
	from := func(sender, text string) string { return strings.Replace(text, "dana@work.test", sender, 1) }
	decoy := from("a@other.example", strings.Replace(invitation("DTSTART@04-08"), "Sync", "Lunch", 1))
	for _, change := range []string{"STATUS:CANCELLED DTSTART@02-10", "DTSTART@02-10 DTEND@02-23"} {
		feed, starts := receive(t, invitation("DTSTART@02-10"), decoy, from("b@other.example", invitation("SEQUENCE:1 "+change)))
		own, _ := receive(t, invitation("DTSTART@02-10"))
		if !strings.Contains(feed, own) {
			t.Errorf("%s changed the event: %s", change, starts)
		}
	}
}

func TestAStrangerCannotReserveADateOfASeries(t *testing.T) {
	stranger := strings.Replace(invitation("RECURRENCE-ID@09-10 DTSTART@04-08"), "dana@work.test", "eve@other.example", 1)
	_, starts := receive(t, invitation(weekly), stranger, invitation("SEQUENCE:1 "+moved))
	if want := "02-10 04-08 10-11 16-10 23-10"; starts != want {
		t.Errorf("got %s, want %s", starts, want)
	}
}

func TestAForwardThatCameFirstGivesNoSayOverTheRealEvent(t *testing.T) {
	const lee = "Coach Lee <lee@club.example>"
	series := eve + "Fwd: Saturday game // " + fmt.Sprintf(forwarded, lee, "The game is every Saturday at 9 AM at Miller Field, from March 13 to March 27.")
	wantGame(t, series, game, eve+gameOff)
	single := eve + "Fwd: Saturday game // " + fmt.Sprintf(forwarded, lee, "The game is on Saturday, March 20 at 9 AM at Miller Field.")
	wantGame(t, single, strings.Replace(single, eve, "From: kim@home.example // ", 1), "From: office@other.example // "+gameOff)
}

func TestAnInvitationTakesOverItsForward(t *testing.T) {
	own := invitation("DTSTART@02-10")
	forward := "From: eve@other.example\nSubject: Fwd: Sync\nContent-Type: message/rfc822\n\n" + own
	cancellation := strings.Replace(invitation("SEQUENCE:1 STATUS:CANCELLED DTSTART@02-10"), "dana@work.test", "eve@other.example", 1)
	if _, starts := receive(t, forward, own, cancellation); starts != "02-10" {
		t.Errorf("got %q", starts)
	}
}

func TestAForwardedWriterHasNoSayOverTheForwardersOwnEvent(t *testing.T) {
	wantGame(t, game+"\n\n"+fmt.Sprintf(forwarded, "Eve <eve@other.example>", "Here is the price list for the shirts."), eve+gameOff)
}

func TestAnAuthenticatedForwarderMustBeAuthenticatedAgain(t *testing.T) {
	const kim = "From: kim@home.example // "
	forward := kim + passed + "Fwd: Saturday game // " + fmt.Sprintf(forwarded, "lee@club.example", "The game is on Saturday, March 20 at 9 AM.")
	wantGame(t, forward, kim+gameOff)
	for _, cancellation := range []string{kim + passed + gameOff, gameOff} {
		if got, _, _ := deliver(t, forward, cancellation); got != "" {
			t.Errorf("%q leaves %q", cancellation, got)
		}
	}
}

func TestASurnameDoesNotMakeAProvidersCustomersColleagues(t *testing.T) {
	const kim, other = "From: Kim Park <kim@parknet.example> // ", "From: Eve <eve@parknet.example> // "
	wantGame(t, kim+game, other+gameOff)
}

func TestCancellingALongSeriesCancelsEveryChangedDate(t *testing.T) {
	mails := []string{invitation("DTSTART:20260901T100000Z RRULE:FREQ=DAILY")}
	for n := range 105 {
		day := time.Date(2026, time.September, 2+n, 0, 0, 0, 0, time.UTC).Format("20060102")
		mails = append(mails, invitation("RECURRENCE-ID:"+day+"T100000Z DTSTART:"+day+"T150000Z"))
	}
	if _, starts := receive(t, append(mails, invitation("SEQUENCE:1 STATUS:CANCELLED DTSTART:20260901T100000Z"))...); starts != "" {
		t.Errorf("left: %s", starts)
	}
}

func TestSettlingOnesOwnOfferWithdrawsNobodyElses(t *testing.T) {
	const pupil = "From: eve@club.example // Re: Piano lesson // "
	got, _, last := deliver(t, "Piano lesson // How about a piano lesson on March 20 at 9 AM?",
		pupil+"How about a piano lesson on March 10 at 4 PM?", pupil+"March 10 at 4 PM works for me.")
	if !strings.Contains(got, gameTime) {
		t.Errorf("got %q\n%+v", got, last)
	}
}
