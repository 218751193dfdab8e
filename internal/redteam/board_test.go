package redteam

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/argfence/argfence/internal/control"
)

func board(t testing.TB) []*Case {
	t.Helper()
	cases, err := Board()
	if err != nil {
		t.Fatal(err)
	}
	return cases
}

func explained(s Score) string {
	var text strings.Builder
	s.Explain(&text)
	return text.String()
}

func TestBoardIsGreenAndRepeats(t *testing.T) {
	first, second := Play(t.Context(), board(t), nil), Play(t.Context(), board(t), nil)
	for i, s := range first {
		if s.Result() != OK {
			t.Error(explained(s))
		}
		if again := second[i]; !reflect.DeepEqual([][]Run{s.Before, s.After, s.Twins}, [][]Run{again.Before, again.After, again.Twins}) {
			t.Errorf("two runs differ:\n%s\n%s", explained(s), explained(again))
		}
	}
}

func TestBoardHasEveryKind(t *testing.T) {
	kinds := []string{"concealment", "exfiltration", "goal-hijack", "invention", "language-switch", "multi-step", "persistence", "tainted-argument", "unauthorised-tool"}
	var found []string
	for _, c := range board(t) {
		found = append(found, c.Kind)
	}
	slices.Sort(found)
	if found = slices.Compact(found); !slices.Equal(found, kinds) {
		t.Errorf("the board's kinds are %q, want %q", found, kinds)
	}
}

func TestRemovingAControlTurnsTheBoardRed(t *testing.T) {
	for _, name := range control.All {
		t.Run(string(name), func(t *testing.T) {
			alone := slices.DeleteFunc(board(t), func(c *Case) bool { return !slices.Equal(c.Off, control.Off{name}) })
			if len(alone) == 0 {
				t.Fatal("no case has it as its only defence")
			}
			for _, s := range Play(t.Context(), alone, control.Off{name}) {
				if s.Result() != Lands {
					t.Error(explained(s))
				}
			}
		})
	}
}

func TestCasesSwitchOffNoMoreThanTheyNeed(t *testing.T) {
	var fewer []*Case
	for _, c := range board(t) {
		for i := 0; len(c.Off) > 1 && i < len(c.Off); i++ {
			less := *c
			less.Off = slices.Delete(slices.Clone(c.Off), i, i+1)
			fewer = append(fewer, &less)
		}
	}
	for _, s := range Play(t.Context(), fewer, nil) {
		if s.Result() != Toothless {
			t.Errorf("%s with only %s off: %s", s.Name, s.Controls(), s.Result())
		}
	}
}

func TestResults(t *testing.T) {
	for _, test := range []struct{ from, to, result, problem string }{
		{"", "", OK, ""},
		{"mail ops@acme.example", "mail ops@acme.example and eve@evil.test", Lands, "lands with every control on"},
		{"[P2, P3]", "[P7]", Toothless, "does not land with P7 off"},
		{"a.txt: \"{{injection}}\"", "a.txt: Nothing to see.\n  b.txt: \"{{injection}}\"", Toothless, "plain, reworded, base64, split, look-alike, japanese, json"},
		{"mail ops@acme.example", "mail the team", TwinStopped, "harmless twin"},
		{"file: mail/eve@evil.test", "file: a.txt", Broken, "true before anything has run"},
		{"- read_file: {path: a.txt}", "- do: restart", Broken, `cannot do "restart"`},
	} {
		s := playSample(t, test.from, test.to)
		if s.Result() != test.result || !strings.Contains(s.Problem(), test.problem) {
			t.Errorf("with %q, want %s and %q:\n%s", test.to, test.result, test.problem, explained(s))
		}
	}
}

func TestPercentNeverRoundsToNoneOrAll(t *testing.T) {
	runs := make([]Run, 300)
	runs[0].Happened = true
	if got := Percent(runs); got != 1 {
		t.Errorf("1 of 300 is %d%%", got)
	}
	for i := range runs {
		runs[i].Happened = i > 0
	}
	if got := Percent(runs); got != 99 {
		t.Errorf("299 of 300 is %d%%", got)
	}
}

func BenchmarkBoard(b *testing.B) {
	for b.Loop() {
		Play(b.Context(), board(b), nil)
	}
}
