package main

import (
	"bufio"
	"fmt"
	"io"
	"strings"

	"github.com/argfence/argfence/internal/emaildrop/calendar"
	"github.com/argfence/argfence/internal/emaildrop/drop"
	"github.com/argfence/argfence/internal/plumbing/inert"
)

// A dialogue asks the user about doubtful events. It saves each answer at once, and holds nothing
// locked while it waits for the next.
type dialogue struct {
	desk
	in    *bufio.Scanner
	out   io.Writer
	ended bool // the user has quit, or the input has ended
}

func newDialogue(d desk, in io.Reader, out io.Writer) *dialogue {
	return &dialogue{desk: d, in: bufio.NewScanner(in), out: out}
}

func (d *dialogue) settle(doubts []calendar.Entry) error {
	for i, doubt := range doubts {
		en, err := d.Entry(doubt.UID) // A mail may have changed it meanwhile.
		if err != nil || d.ended {
			return err
		}
		shown := en.Shown()
		if en.ByUser.Deleted || !shown.Doubtful() {
			continue
		}
		fmt.Fprintf(d.out, "\n%d of %d\n%s", i+1, len(doubts), summary(&shown))
		fmt.Fprintf(d.out, "          From: %s\n          Said: %s\n", inert.Visible(shown.From), inert.Visible(shown.Quote))
		if shown.Repeat != "" {
			fmt.Fprintln(d.out, "          It repeats, and your answer is for all its days.")
		}
		d.askAbout(&shown)
	}
	return d.in.Err()
}

// askAbout asks until the user has given an answer that works.
func (d *dialogue) askAbout(shown *calendar.Entry) {
	for !d.ended {
		var do action
		switch strings.ToLower(d.ask("[a]ccept as shown, [e]dit, [d]elete, [b]lock the sender, [s]kip or [q]uit? ")) {
		case "a", "accept":
			do = changing(func(en *calendar.Entry) error {
				en.Accept(shown.Flags) // Not a doubt that has come since it was shown.
				return nil
			})
		case "e", "edit":
			do = changing(d.askEdit().apply)
		case "d", "delete":
			do = changing(drop.Delete)
		case "b", "block":
			do = desk.block
		case "s", "skip":
			return
		case "q", "quit":
			d.ended = true
		}
		if do == nil || d.ended {
			continue
		}
		err := d.all(d.out, []string{shown.UID}, do)
		if err == nil {
			return
		}
		fmt.Fprintln(d.out, "Not done:", err)
	}
}

func (d *dialogue) askEdit() *edit {
	fmt.Fprintln(d.out, "Press Enter to leave a field as it is.")
	return &edit{d.ask("Title: "), d.ask("Start, such as 2027-05-21 09:30: "), d.ask("End: "), d.ask("Place: ")}
}

func (d *dialogue) ask(question string) string {
	if d.ended {
		return ""
	}
	fmt.Fprint(d.out, question)
	d.ended = !d.in.Scan()
	return strings.TrimSpace(d.in.Text())
}
