package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"time"
)

// appsSchema is the part of format 3 that keeps applications apart. What was stored
// before it belongs to the empty application, which is a server that has none.
const appsSchema = `;
	ALTER TABLE requests ADD COLUMN app TEXT NOT NULL DEFAULT '';
	ALTER TABLE requests ADD COLUMN requester TEXT NOT NULL DEFAULT '';
	ALTER TABLE remembered ADD COLUMN app TEXT NOT NULL DEFAULT '';
	CREATE TABLE paused_apps (app TEXT PRIMARY KEY);
	CREATE TABLE attendance (app TEXT PRIMARY KEY, attended_until BIGINT NOT NULL);
	CREATE TABLE apps (app TEXT PRIMARY KEY, published BIGINT NOT NULL, settings TEXT NOT NULL)`

// An App is what a console needs to know of an application.
type App struct {
	Name      string `json:"name"`
	Observing bool   `json:"observing"`
	// Viewers and Approvers are groups, besides the console's own.
	Viewers   []string `json:"viewers"`
	Approvers []string `json:"approvers"`
}

// publicationTerm is how long an application that no server names any more stays published.
const publicationTerm = 5 * time.Minute

// PublishApps tells consoles of the applications that a server has, and of those that it no longer
// has. Call it every minute or so. Servers with different applications can share a store.
func (s *Store) PublishApps(apps []App, removed ...string) error {
	return s.update(func(t *tx) error {
		for _, name := range removed {
			t.exec(`DELETE FROM apps WHERE app = $1`, name)
		}
		for _, app := range apps {
			settings, _ := json.Marshal(app) // An App has no field that can fail to encode.
			t.exec(`INSERT INTO apps VALUES ($1, $2, $3) ON CONFLICT (app) DO UPDATE SET published = $2, settings = $3`,
				app.Name, t.now.UnixMilli(), string(settings))
		}
		t.exec(`DELETE FROM apps WHERE published < $1`, t.now.Add(-publicationTerm).UnixMilli())
		return nil
	})
}

// Apps returns the applications that servers have published, by name.
func (s *Store) Apps(ctx context.Context) ([]App, error) {
	apps := []App{}
	err := s.query(ctx, func(rows *sql.Rows) error {
		var settings []byte
		if err := rows.Scan(&settings); err != nil {
			return err
		}
		apps = append(apps, App{})
		return json.Unmarshal(settings, &apps[len(apps)-1])
	}, `SELECT settings FROM apps ORDER BY app`)
	return apps, err
}

// AttendanceTerm is how long [Store.Attend] lasts.
const AttendanceTerm = 10 * time.Second

// Attend says that a person is watching the queue of some applications, or
// of all if none is named. Call it every few seconds.
func (s *Store) Attend(apps ...string) error {
	return s.update(func(t *tx) error {
		until := t.now.Add(AttendanceTerm).UnixMilli()
		if len(apps) == 0 {
			t.exec(`UPDATE state SET attended_until = $1`, until)
		}
		for _, app := range apps {
			t.exec(`INSERT INTO attendance VALUES ($1, $2) ON CONFLICT (app) DO UPDATE SET attended_until = $2`, app, until)
		}
		return nil
	})
}

// Attended reports whether a person is watching an application's queue.
func (s *Store) Attended(ctx context.Context, app string) (bool, error) {
	var all, own int64
	err := s.hotQuery(ctx, into(&all, &own),
		`SELECT attended_until, coalesce((SELECT attended_until FROM attendance WHERE app = $1), 0) FROM state`, app)
	return s.Now().UnixMilli() < max(all, own), err
}
