package store

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
)

// maxPins is how many definitions one server may have had, and how many names it may own.
const maxPins = 5000

// A Pin is one definition that an MCP server has shown.
type Pin struct {
	Server     string `json:"server"`
	Kind       string `json:"kind"`
	Name       string `json:"name,omitempty"`
	Definition string `json:"definition"`
}

// ID identifies exactly this definition.
func (p Pin) ID() string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q%q%q%q", p.Server, p.Kind, p.Name, p.Definition))
	return hex.EncodeToString(sum[:16])
}

// Pin reports, by ID, which of a server's definitions are accepted. The first definition seen under a
// name is accepted. A later, different one waits in [Store.Changes].
func (s *Store) Pin(server string, pins []Pin) (accepted map[string]bool, err error) {
	err = s.update(func(t *tx) error {
		accepted = map[string]bool{}
		named := map[[2]string]bool{}
		t.query(func(rows *sql.Rows) error {
			var id string
			var key [2]string
			var since int64
			err := rows.Scan(&id, &key[0], &key[1], &since)
			accepted[id], named[key] = since > 0, true
			return err
		}, `SELECT id, kind, name, accepted FROM pins WHERE server = $1`, server)
		for _, p := range pins {
			id, key, since := p.ID(), [2]string{p.Kind, p.Name}, t.now.UnixMilli()
			if _, seen := accepted[id]; seen {
				continue
			}
			if named[key] {
				since = 0
				t.exec(`DELETE FROM pins WHERE server = $1 AND kind = $2 AND name = $3 AND accepted = 0`, server, p.Kind, p.Name)
			} else if len(named) >= maxPins {
				return fmt.Errorf("the server has shown over %d definitions; drop them with: argfence mcp forget %s", maxPins, server)
			}
			t.exec(`INSERT INTO pins VALUES ($1, $2, $3, $4, $5, $6)`, id, server, p.Kind, p.Name, p.Definition, since)
			accepted[id], named[key] = since > 0, true
		}
		return nil
	})
	return accepted, err
}

// A Change is a definition that waits for a person, and the one last accepted.
type Change struct {
	Pin
	Before string `json:"before"`
}

// Changes returns the definitions that are withheld.
func (s *Store) Changes(ctx context.Context) (changes []Change, err error) {
	err = s.query(ctx, func(rows *sql.Rows) error {
		var c Change
		err := rows.Scan(&c.Server, &c.Kind, &c.Name, &c.Definition, &c.Before)
		changes = append(changes, c)
		return err
	}, `SELECT server, kind, name, definition, (SELECT definition FROM pins o
			WHERE o.server = p.server AND o.kind = p.kind AND o.name = p.name ORDER BY accepted DESC LIMIT 1)
		FROM pins p WHERE accepted = 0 ORDER BY server, kind, name`)
	return changes, err
}

// Accept accepts the changed definition that has that ID.
func (s *Store) Accept(id, by string) error {
	return s.update(func(t *tx) error {
		var server, name string
		t.query(into(&server, &name), `SELECT server, name FROM pins WHERE id = $1 AND accepted = 0`, id)
		if server == "" {
			return fmt.Errorf("%w: no change has the id %.40q; argfence mcp review lists them", ErrNotFound, id)
		}
		t.exec(`UPDATE pins SET accepted = $1 WHERE id = $2`, t.now.UnixMilli(), id)
		t.exec(`UPDATE gateway SET accepts = accepts + 1`)
		t.append(&Record{Kind: KindAccept, Tool: Name(server + "__" + name), Detail: Detail{By: by}})
		return nil
	})
}

// Claim gives each unowned name to the server that wants it, permanently, and returns the owners of
// all names. An empty server name means that no server may have the name. A server that already owns
// too many names gets no more.
func (s *Store) Claim(wanted map[string]string) (owners map[string]string, err error) {
	err = s.update(func(t *tx) error {
		owners = map[string]string{}
		owned := map[string]int{}
		t.query(func(rows *sql.Rows) error {
			var name, server string
			err := rows.Scan(&name, &server)
			owners[name] = server
			owned[server]++
			return err
		}, `SELECT name, server FROM owners`)
		for _, name := range slices.Sorted(maps.Keys(wanted)) {
			server := wanted[name]
			if _, taken := owners[name]; !taken && owned[server] < maxPins {
				owners[name] = server
				owned[server]++
				t.exec(`INSERT INTO owners VALUES ($1, $2)`, name, server)
			}
		}
		return nil
	})
	return owners, err
}

// Forget drops a server's pins, and frees its names and those that nobody owns.
// It refuses while an approval for one of its tools is remembered, which the
// next server of that name would inherit.
func (s *Store) Forget(server, by string) error {
	return s.update(func(t *tx) error {
		var pins, approval int64
		t.query(into(&pins), `SELECT count(*) FROM pins WHERE server = $1`, server)
		if pins == 0 {
			return fmt.Errorf("%w: no server named %.40q was seen", ErrNotFound, server)
		}
		prefix := `{"tool":"` + server + `__`
		t.query(into(&approval), `SELECT seq FROM remembered WHERE substr(approval, 1, $1) = $2 AND (expires = 0 OR expires > $3) LIMIT 1`, len(prefix), prefix, t.now.UnixMilli())
		if approval != 0 {
			return fmt.Errorf("approval %d is for one of its tools; revoke it first, see argfence approvals --help", approval)
		}
		t.exec(`DELETE FROM pins WHERE server = $1`, server)
		t.exec(`DELETE FROM owners WHERE server = $1 OR server = ''`, server)
		t.append(&Record{Kind: KindForget, Tool: Name(server), Detail: Detail{By: by}})
		return nil
	})
}

// Reset ends the conversations of every MCP gateway on this store.
func (s *Store) Reset(by string) error {
	return s.update(func(t *tx) error {
		t.exec(`UPDATE gateway SET resets = resets + 1`)
		t.append(&Record{Kind: KindReset, Detail: Detail{By: by}})
		return nil
	})
}

// Signals counts the calls of [Store.Accept] and [Store.Reset], for gateways to watch.
func (s *Store) Signals(ctx context.Context) (accepts, resets int64, err error) {
	err = s.hotQuery(ctx, into(&accepts, &resets), `SELECT accepts, resets FROM gateway`)
	return accepts, resets, err
}
