package store

import (
	"context"
	"database/sql"
	"slices"

	"github.com/argfence/argfence/internal/control"
)

const selectPausedApps = `SELECT app FROM paused_apps ORDER BY app`

// appendTo returns a scan function that adds each row's only column to a list.
func appendTo[T any](list *[]T) func(*sql.Rows) error {
	return func(rows *sql.Rows) error {
		var item T
		err := rows.Scan(&item)
		*list = append(*list, item)
		return err
	}
}

// SetPaused throws or releases an application's stop switch. The empty application has
// the switch that stops everything, and releasing that one leaves the others as they are.
func (s *Store) SetPaused(app string, paused bool, by string) error {
	return s.update(func(t *tx) error {
		t.setPaused(app, paused, by)
		return nil
	})
}

// Resume is [Store.SetPaused] for a release. If that switch is not thrown, it records nothing and reports false.
func (s *Store) Resume(app, by string) (wasPaused bool, err error) {
	err = s.update(func(t *tx) error {
		wasPaused = app == "" && t.paused || t.hasOwnPause(app)
		if wasPaused {
			t.setPaused(app, false, by)
		}
		return nil
	})
	return wasPaused, err
}

func (t *tx) setPaused(app string, paused bool, by string) {
	s := t.store
	switch {
	case app == "":
		t.paused = paused
		t.exec(`UPDATE state SET paused = $1`, flag(paused))
	case paused:
		t.exec(`INSERT INTO paused_apps VALUES ($1) ON CONFLICT (app) DO NOTHING`, app)
		s.pausedApps = slices.Concat(s.pausedApps, []string{app})
	default:
		t.exec(`DELETE FROM paused_apps WHERE app = $1`, app)
		s.pausedApps = slices.DeleteFunc(slices.Clone(s.pausedApps), func(name string) bool { return name == app })
	}
	record := Record{Kind: KindResume, Detail: Detail{App: app, By: by}}
	if paused {
		record.Kind = KindPause
	}
	t.changed()
	t.append(&record)
}

// IsPaused is [State.IsPaused] as the store has it now. It reads nothing else.
func (s *Store) IsPaused(ctx context.Context, app string) (bool, error) {
	var switches int
	err := s.hotQuery(ctx, into(&switches), `SELECT paused + (SELECT count(*) FROM paused_apps WHERE app = $1) FROM state`, app)
	return switches > 0, err
}

// stops reports whether a stop switch holds back an application's calls.
func (t *tx) stops(app string) bool {
	return (t.paused || t.hasOwnPause(app)) && !t.store.Off.Has(control.StopSwitch)
}

func (t *tx) hasOwnPause(app string) bool {
	var own int
	t.query(into(&own), `SELECT count(*) FROM paused_apps WHERE app = $1`, app)
	return own > 0
}
