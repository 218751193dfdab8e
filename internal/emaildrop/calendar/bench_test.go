package calendar_test

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"testing"
	"time"

	"github.com/argfence/argfence/internal/core/dates"
	"github.com/argfence/argfence/internal/emaildrop/calendar"
	"github.com/argfence/argfence/internal/emaildrop/event"
	"github.com/argfence/argfence/internal/emaildrop/ledger"
	"github.com/argfence/argfence/internal/emaildrop/mail"
)

// BenchmarkApply applies one mail to a calendar of 10,000 events. Half are new events, and the rest are
// cancellations, moves by name and reminders, all in new threads.
func BenchmarkApply(b *testing.B) {
	for _, senders := range []int{200, 1} {
		b.Run(fmt.Sprint(senders, " senders"), func(b *testing.B) {
			book, err := ledger.Open(filepath.Join(b.TempDir(), "ledger"))
			if err != nil {
				b.Fatal(err)
			}
			defer book.Close()
			random, sent := rand.New(rand.NewPCG(5, 6)), time.Date(2027, time.January, 4, 0, 0, 0, 0, time.UTC)
			fresh := func(n int) event.Event {
				t := sent.AddDate(0, 0, 1+random.IntN(300))
				title := fmt.Sprint("Group ", n, []string{" concert", " meeting", " game"}[n%3])
				start := dates.Stamp{Year: t.Year(), Month: t.Month(), Day: t.Day(), HasTime: true, Hour: 8 + random.IntN(12), Minute: 15 * random.IntN(4)}
				return event.Event{Title: title, Start: start, Quote: "The " + title + " is on " + start.String()}
			}
			apply := func(n, sender int, e event.Event) {
				m := mail.Mail{From: fmt.Sprintf("office@club%d.example", sender%senders), ID: fmt.Sprint(n), Subject: fmt.Sprint("News ", n), Date: sent}
				if _, err := (calendar.Editor{Store: book, Mail: &m, Zone: time.UTC, Now: sent}).ApplyAll([]event.Event{e}); err != nil {
					b.Fatal(err)
				}
			}
			events := make([]event.Event, 10_000)
			for n := range events {
				events[n] = fresh(n)
				apply(n, n, events[n])
			}
			for n := len(events); b.Loop(); n++ {
				k := random.IntN(len(events))
				e := events[k]
				switch n % 6 {
				case 0:
					e.Action = event.Cancel
				case 1:
					e.Action, e.Start = event.Move, fresh(n).Start
				case 2:
				default:
					e = fresh(n)
				}
				apply(n, k, e)
			}
		})
	}
}
