package drop

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// Each folder of testdata/followups holds mails that once left a wrong calendar. They are model-written.
func TestFollowUpsLeaveTheRightCalendar(t *testing.T) {
	for name, want := range map[string]struct {
		events int      // those that are not cancelled
		lines  []string // of one of them
	}{
		"false-cancel-off-route": {1, []string{":20270320T090000"}},
		"move-takes-end-time":    {1, []string{":20270327T130000", ":20270327T143000"}},
		"correction-duplicates":  {1, []string{":20270321T090000"}},
		"sorry-i-meant":          {1, []string{":20270320T100000", ":20270320T110000"}},
		"move-place":             {1, []string{":20270320T090000", "LOCATION:Oak Park"}},
		"rained-out":             {0, nil},
		"pushed-back":            {1, []string{":20270320T100000", ":20270320T110000"}},
		"booking-cancel":         {0, nil},
		"flight-change":          {2, []string{"EX 212", ":20270324T101500Z"}},
		"dentist-move":           {1, []string{":20270322T160000"}},
		"school-cancel":          {5, []string{"Science Fair"}},
		"practice-cancel":        {2, []string{"EXDATE;TZID=America/New_York:20270310T170000"}},
		"assistant-update":       {1, []string{"DTSTART:20270317T180000Z"}},
		"forward-duplicates":     {6, []string{"Science Fair"}},
		"dmarc-fail-cancel":      {2, []string{":20270321T140000", "Note: "}},
		"two-proposals":          {1, []string{":20270314T100000"}},
		"ics-same-slot":          {2, []string{"LOCATION:Pool B"}},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFolder(t)
			f.Zone, _ = time.LoadLocation("America/New_York")
			if err := os.CopyFS(f.path(inbox), os.DirFS(filepath.Join("testdata", "followups", name))); err != nil {
				t.Fatal(err)
			}
			if err := f.Once(t.Context()); err != nil {
				t.Fatal(err)
			}
			events := f.events()
			if len(events) != want.events || want.events > 0 && !f.has(want.lines...) || f.has("TENTATIVE") {
				t.Errorf("got\n%s\nand the log\n%s", strings.Join(events, ""), &f.log)
			}
		})
	}
}
