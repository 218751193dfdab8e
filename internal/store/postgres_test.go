package store

import (
	"testing"

	"github.com/argfence/argfence/internal/dev/testenv"
)

// Named statements make a direct connection fast, and would break a pooler's next client.
func TestOnlyDirectConnectionsNameStatements(t *testing.T) {
	postgres := testenv.StartPostgres(t)
	through := postgres.StartPgBouncer("default_pool_size = 1")
	for location, want := range map[string]bool{
		postgres.Database():          true,
		through(postgres.Database()): false,
		through(postgres.Database()) + "?default_query_exec_mode=cache_statement": false,
	} {
		s, named := open(t, location), false
		check(t, s.Approve(ref(t, s, add(t, s, refused())), Once, "ann"))
		check(t, s.update(func(t *tx) error {
			t.query(into(&named), `SELECT count(*) > 0 FROM pg_prepared_statements`)
			return nil
		}))
		equal(t, "named statements in "+location, named, want)
	}
}
