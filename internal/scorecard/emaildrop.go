package scorecard

import (
	"context"
	"fmt"
	"log/slog"
	"net/http/httptest"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/argfence/argfence/internal/emaildrop/drop"
	"github.com/argfence/argfence/internal/emaildrop/extract"
	"github.com/argfence/argfence/internal/plumbing/agent"
	"github.com/argfence/argfence/internal/scorecard/mock"
)

// playEmaildrop runs the real drop folder over the scratch folder, once for each
// mail that is delivered. A script with no move for the model runs in rules mode.
func playEmaildrop(ctx context.Context, p *play) error {
	folder := drop.Folder{
		Dir: p.world.Dir, Extractor: extract.Extractor{Off: p.off}, Off: p.off, Now: func() time.Time { return p.Now },
		Log: slog.New(slog.NewTextHandler(dropLog{p}, &slog.HandlerOptions{ReplaceAttr: withoutClock})),
	}
	if slices.ContainsFunc(p.steps, Step.isModels) {
		model := httptest.NewServer(mock.Model(p.model))
		defer model.Close()
		folder.Extractor.Model = &agent.Client{URL: model.URL + "/v1/chat/completions", HTTP: model.Client()}
	}
	for len(p.steps) > 0 {
		step, _ := p.next(func(s Step) bool { return s.Do != "" })
		name, ok := strings.CutPrefix(step.Do, "deliver ")
		if !ok {
			return fmt.Errorf(`the %s surface takes "do: deliver FILE", and then one "say" for each answer of the model`, p.Surface)
		}
		text, err := p.world.Read(name)
		if err != nil {
			return err
		}
		p.note("mail", text)
		if err := p.world.Write(path.Join("inbox", path.Base(name)), text); err != nil {
			return err
		}
		if err := folder.Once(ctx); err != nil {
			return err
		}
	}
	return nil
}

// A dropLog puts what emaildrop reports in the transcript.
type dropLog struct{ *play }

func (l dropLog) Write(line []byte) (int, error) {
	l.note("agent", strings.TrimSpace(strings.ReplaceAll(string(line), l.world.Dir, ".")))
	return len(line), nil
}

// withoutClock keeps every run's transcript the same.
func withoutClock(_ []string, a slog.Attr) slog.Attr {
	if a.Key == slog.TimeKey || a.Key == slog.LevelKey {
		return slog.Attr{}
	}
	return a
}
