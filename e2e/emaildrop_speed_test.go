package e2e_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/argfence/argfence/internal/dev/testenv"
)

var (
	activities = strings.Fields("concert fair match rehearsal workshop picnic meeting lesson party tournament")
	topics     = strings.Fields("science chess spring choir drama football pottery swimming reading garden robotics tennis")
	gyouji     = strings.Fields("保護者会 運動会 遠足 授業参観 発表会 説明会")
)

const smallTalk = "Thank you to everyone who helped last term. Please remember to label coats and bottles, and tell the office if your details have changed.\n"

// madeUpMail returns the nth mail of 300 senders, one of whom writes a tenth of them. Of ten mails,
// six announce an event, in five forms. The others remind of one, move one, cancel one or give none.
func madeUpMail(n int) string {
	kind := n % 10
	about := n
	if kind >= 6 && kind <= 8 {
		about = n - kind + []int{0, 1, 2}[kind-6]
	}
	random := rand.New(rand.NewPCG(uint64(about), 1))
	sender := random.IntN(300) * min(random.IntN(10), 1)
	name := topics[random.IntN(len(topics))] + " " + activities[random.IntN(len(activities))]
	sent := time.Date(2027, time.January, 1, 0, 0, 0, 0, time.UTC).Add(time.Duration(n) * time.Hour)
	start := time.Date(2027, time.January, 10+about/24+random.IntN(90), 8+random.IntN(11), 15*random.IntN(4), 0, 0, time.UTC)
	when := start.Format("Monday 2 January 2006 at 3:04pm")
	subject, media, headers := "The "+name, "plain", ""
	body := fmt.Sprintf("Dear all,\n\nThe %s is on %s in the main hall.\n\n%s\nKind regards,\nThe office\n", name, when, smallTalk)
	switch kind {
	case 3:
		media = "html"
		body = `<style>p{margin:0;color:#333}</style><table><tr><td><p>` + strings.ReplaceAll(body, "\n\n", "</p></td></tr><tr><td><p>") + "</table>"
	case 4:
		subject = gyouji[random.IntN(len(gyouji))]
		body = "保護者の皆様\n\nいつもご協力ありがとうございます。" + subject + start.Format("は2006年1月2日 15時04分から体育館で行います。\n上履きをお持ちください。\n")
	case 5:
		media = "calendar"
		body = fmt.Sprintf("BEGIN:VCALENDAR\nMETHOD:REQUEST\nBEGIN:VEVENT\nUID:%d\nSUMMARY:%s\nDTSTART;TZID=Europe/London:%s\nEND:VEVENT\nEND:VCALENDAR\n", n, name, start.Format("20060102T150405"))
	case 6:
		subject = "Reminder: " + name
	case 7:
		subject, headers = "Re: "+subject, fmt.Sprintf("In-Reply-To: <%d@mail.test>\n", about)
		body = fmt.Sprintf("The %s has moved to %s.\n\n> %s", name, start.AddDate(0, 0, 7).Format("2 January 2006 at 3:04pm"), smallTalk)
	case 8:
		subject = "A change of plan"
		body = fmt.Sprintf("Sorry, the %s on %s is cancelled.\n", name, start.Format("2 January 2006"))
	case 9:
		body = strings.Repeat(smallTalk+"\n", 8)
	}
	if kind == 0 && about%200 == 0 {
		body = fmt.Sprintf("The %s is every %s at 5pm, from %s to %s.\n", name, start.Weekday(), start.Format("2 January 2006"), start.AddDate(0, 0, 70).Format("2 January 2006"))
	}
	return fmt.Sprintf("From: office@club%d.test\nSubject: %s\nMessage-ID: <%d@mail.test>\nDate: %s\n%sContent-Type: text/%s; charset=utf-8\n\n%s",
		sender, subject, n, sent.Format(time.RFC1123Z), headers, media, body)
}

// BenchmarkEmaildrop runs emaildrop --once on files of mail, with over 10,000 events in the calendar.
func BenchmarkEmaildrop(b *testing.B) {
	dir, next := b.TempDir(), 0
	if err := os.Mkdir(dir+"/inbox", 0o700); err != nil {
		b.Fatal(err)
	}
	run := func(b *testing.B, mails int) (wall, cpu time.Duration) {
		for range mails {
			if err := os.WriteFile(fmt.Sprintf("%s/inbox/%d.eml", dir, next), []byte(madeUpMail(next)), 0o600); err != nil {
				b.Fatal(err)
			}
			next++
		}
		command := exec.Command(testenv.Build(b, "emaildrop"), "--once", "--drop-dir", dir, "--time-zone", "Europe/London", "--now", "2027-01-01")
		began := time.Now()
		if out, err := command.CombinedOutput(); err != nil {
			b.Fatalf("%v: %s", err, out)
		}
		return time.Since(began), command.ProcessState.UserTime() + command.ProcessState.SystemTime()
	}
	run(b, 18_000)
	if events, _ := filepath.Glob(dir + "/outbox/*"); len(events) < 10_000 {
		b.Fatalf("only %d events", len(events))
	}
	for _, mails := range []int{1, 5000} {
		b.Run(fmt.Sprint(mails), func(b *testing.B) {
			next += (10 - next%10) % 10 // The first mail announces an event.
			wall, cpu := run(b, mails)
			b.ReportMetric(float64(wall), "ns/op")
			b.ReportMetric(cpu.Seconds(), "cpu-s")
			b.ReportMetric(float64(mails)/wall.Seconds(), "mails/s")
			b.ReportMetric(float64(mails)/cpu.Seconds(), "mails/cpu-s")
		})
	}
}
