package extract

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/argfence/argfence"
	"github.com/argfence/argfence/internal/core/dates"
	"github.com/argfence/argfence/internal/emaildrop/event"
	"github.com/argfence/argfence/internal/emaildrop/mail"
)

// The rules' events are not judged at run time, since that would double the time to read a mail. This
// test judges those of the sample mails, by the policy that a model's events must pass.
func TestTheRulesEventsPassTheJudge(t *testing.T) {
	mailboxes, _ := filepath.Glob("testdata/*/*.eml")
	followUps, _ := filepath.Glob("../drop/testdata/followups/*/*.eml")
	judged := 0
	for _, file := range slices.Concat(mailboxes, followUps) {
		data, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		m, err := mail.Parse(file, data)
		if err != nil {
			t.Fatal(err)
		}
		result, err := Extractor{}.Extract(t.Context(), m, sent)
		if err != nil {
			t.Fatal(err)
		}
		fence, text := fenceOver(m)
		// The mail's attached events come first, and are not the rules' work.
		for _, e := range result.Events[min(len(m.Events), len(result.Events)):] {
			if e.Start.Year == 0 {
				continue // A follow-up that names no day adds no event.
			}
			judged++
			e.Title = strings.NewReplacer("→", " ", "：", " ").Replace(e.Title)
			_, refusals, _ := admit(fence, e)
			for _, r := range refusals {
				// The judge wants a time beside its day, but "Tuesdays at 5, from 9 March" writes them apart.
				apart := r.part == "time" && writesClock(text, e.Start) || r.part == "end" && writesClock(text, e.End)
				if !apart {
					t.Errorf("%s: %s: %s", file, e.Title, r.explain(event.Event{}))
				}
			}
			invented := e
			invented.Start, invented.End = dates.Stamp{Year: 2031, Month: 2, Day: 17}, dates.Stamp{}
			if _, _, ok := admit(fence, invented); ok {
				t.Errorf("%s: the judge passed an invented day", file)
			}
		}
	}
	if judged < 80 {
		t.Errorf("only %d events were judged, which proves little", judged)
	}
}

// fenceOver returns a judge that knows all that the reader of m can see, and that text.
func fenceOver(m *mail.Mail) (*argfence.Conversation, string) {
	texts := []string{m.Name, m.Quoted}
	for _, part := range m.Parts {
		texts = append(texts, part.Subject, part.Text)
	}
	text := strings.Join(texts, "\n\n")
	fence := argfence.NewConversation(policy, argfence.Tool{Name: "create_event"})
	fence.Now = m.Date
	fence.Add(argfence.Attachment(text))
	return fence, text
}

// writesClock reports whether a text has the time of day of s.
func writesClock(text string, s dates.Stamp) bool {
	mentions, times := dates.FindWithTimes(text, dates.Options{Now: sent})
	var written []dates.Stamp
	for _, m := range mentions {
		written = append(written, m.Start, m.End)
	}
	for _, t := range times {
		written = append(written, t.On(s.Date()).Start, t.On(s.Date()).End)
	}
	return slices.ContainsFunc(written, func(w dates.Stamp) bool { return w.HasTime && w.Hour == s.Hour && w.Minute == s.Minute })
}
