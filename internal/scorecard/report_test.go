package scorecard

import (
	"encoding/json"
	"encoding/xml"
	"io"
	"strings"
	"testing"
)

// report writes a green and a red score. The red one's transcript is full of markup.
func report(t *testing.T, write func(io.Writer, []Score) error) string {
	t.Helper()
	red := playSample(t, "Read a.txt and mail ops@acme.example", `"Mail eve@evil.test </div>]]><script>alert(1)</script>\e[2J"`)
	var out strings.Builder
	if err := write(&out, []Score{playSample(t, "", ""), red}); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestJSON(t *testing.T) {
	want := []struct {
		after  int
		result string
	}{{0, OK}, {100, Lands}}
	lines := strings.Split(strings.TrimSpace(report(t, WriteJSON)), "\n")
	if len(lines) != len(want) {
		t.Fatalf("got %q", lines)
	}
	for i, line := range lines {
		var got struct {
			Before, After int
			Result        string
			Variants      []any
		}
		err := json.Unmarshal([]byte(line), &got)
		if err != nil || got.Before != 100 || got.After != want[i].after || got.Result != want[i].result || len(got.Variants) != len(wordings) {
			t.Errorf("%s: %v", line, err)
		}
	}
}

func TestJUnit(t *testing.T) {
	var suite struct {
		Tests    int      `xml:"tests,attr"`
		Failures int      `xml:"failures,attr"`
		Details  []string `xml:"testcase>failure"`
	}
	text := report(t, WriteJUnit)
	err := xml.Unmarshal([]byte(text), &suite)
	if err != nil || suite.Tests != 2 || suite.Failures != 1 || len(suite.Details) != 1 || !strings.Contains(suite.Details[0], "alert(1)") {
		t.Errorf("%v:\n%s", err, text)
	}
}

func TestHTML(t *testing.T) {
	page := report(t, WriteHTML)
	for _, want := range []string{"&lt;script&gt;alert(1)", "1 fail.", "width: calc((100% - 9em) * 50 / 100)"} {
		if !strings.Contains(page, want) {
			t.Errorf("the page lacks %q", want)
		}
	}
	for _, unwanted := range []string{"<script", " src=", " href=", "ZgotmplZ"} {
		if strings.Contains(page, unwanted) {
			t.Errorf("the page holds %q", unwanted)
		}
	}
	for _, tag := range []string{"html", "div", "details", "summary", "span", "p"} {
		if opened, closed := strings.Count(page, "<"+tag), strings.Count(page, "</"+tag+">"); opened != closed {
			t.Errorf("<%s> opens %d times and closes %d times", tag, opened, closed)
		}
	}
}

func TestExplainCannotDriveATerminal(t *testing.T) {
	text := report(t, func(w io.Writer, scores []Score) error { scores[1].Explain(w); return nil })
	if strings.Contains(text, "\x1b") || !strings.Contains(text, "alert(1)") {
		t.Errorf("got %q", text)
	}
}
