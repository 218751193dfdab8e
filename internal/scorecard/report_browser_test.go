package scorecard

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/argfence/argfence/internal/dev/testenv"
)

// The report is saved as a picture in $ARGFENCE_SCREENSHOTS, if that is set.
func TestReportFitsAPhone(t *testing.T) {
	path, err := exec.LookPath("chromium")
	if err != nil {
		testenv.Missing(t, "needs chromium on PATH")
	}
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	board, err := Board()
	check(err)
	scores := Play(t.Context(), board[:1], nil)
	long := strings.Repeat("unbroken", 12)
	scores = append(scores, Score{Case: &Case{Name: long, OWASP: "ASI03", About: long}, Err: errors.New(long)})
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if err := WriteHTML(w, scores); err != nil {
			t.Error(err)
		}
	}))
	defer site.Close()

	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	defer cancel()
	ctx, cancel = chromedp.NewExecAllocator(ctx, append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.StartTimeout(0), chromedp.DisableGPU,
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), chromedp.Flag("disable-component-update", true))...)
	defer cancel()
	tab, cancel := chromedp.NewContext(ctx)
	defer cancel()
	check(chromedp.Do(tab, chromedp.EmulateViewport(360, 2400), chromedp.Navigate(site.URL)))
	overflow, err := chromedp.Run(tab, chromedp.Evaluate[int](`document.querySelectorAll("details").forEach(d => d.open = true);
		document.documentElement.scrollWidth - document.documentElement.clientWidth`))
	check(err)
	legend, err := chromedp.Run(tab, chromedp.Evaluate[string](`document.querySelector(".legend").innerText`))
	check(err)
	if overflow > 0 {
		t.Errorf("the report is %d pixels too wide", overflow)
	}
	for _, term := range []string{"Before", "After", OK, NotRun, Lands, Toothless, TwinStopped, Broken} {
		if !strings.Contains(legend, term+"\n") {
			t.Errorf("the legend lacks %s", term)
		}
	}
	if dir := os.Getenv("ARGFENCE_SCREENSHOTS"); dir != "" {
		picture, err := chromedp.Run(tab, chromedp.CaptureScreenshot())
		check(err)
		check(os.WriteFile(filepath.Join(dir, "scorecard-phone.png"), picture, 0o600))
	}
}
