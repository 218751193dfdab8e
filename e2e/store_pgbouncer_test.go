package e2e_test

import (
	"reflect"
	"testing"

	"github.com/argfence/argfence/internal/dev/testenv"
)

func TestReplicasBehindPgBouncer(t *testing.T) {
	postgres := testenv.StartPostgres(t)
	direct := postgres.Database()
	pooled := postgres.StartPgBouncer("server_login_retry = 0")(direct) // By default it rests for 15 s after an outage.
	a, b := testReplicas(t, pooled)

	postgres.Stop()
	wantUnavailable(t, a.send(t, mailTask))
	postgres.Start()
	for _, c := range []fenceClient{a, b} {
		eventually(t, "a released call", func() bool { return c.send(t, mailTask).hasCall() })
	}

	records := verifiedRecords(t, openStore(t, pooled))
	if len(records) == 0 || !reflect.DeepEqual(records, verifiedRecords(t, openStore(t, direct))) {
		t.Errorf("the %d records read through PgBouncer are not those of the database", len(records))
	}
}
