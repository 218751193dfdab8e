package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
)

// openPostgres returns a database that works whether or not a pooler stands before it.
//
// A pooler such as PgBouncer may give each transaction another session, so nothing in this package
// may outlive its transaction: locks are pg_advisory_xact_lock, settings are SET LOCAL, and waiting
// is polling. The one exception is the named statement, which spares the server from planning each
// query anew. Only a connection that has a session to itself uses those.
func openPostgres(location string) (*sql.DB, error) {
	config, err := pgx.ParseConfig(location)
	if err != nil {
		return nil, err
	}
	unnamed := config.Copy()
	unnamed.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe
	return sql.OpenDB(connector{Connector: stdlib.GetConnector(*config), pooled: stdlib.GetConnector(*unnamed)}), nil
}

// A connector checks each new connection, since a pooler may be put in while the process runs.
type connector struct {
	driver.Connector
	pooled driver.Connector
}

func (c connector) Connect(ctx context.Context) (driver.Conn, error) {
	conn, err := c.Connector.Connect(ctx)
	if err != nil {
		return nil, err
	}
	direct, err := isDirect(ctx, conn.(*stdlib.Conn).Conn())
	if err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	if direct {
		return conn, nil
	}
	conn.Close() // pgx cannot change the mode of an open connection.
	return c.pooled.Connect(ctx)
}

// isDirect reports whether the process that greeted a connection is the one that runs its queries.
// A pooler that shares sessions has no one process to name, so it greets with a number of its own.
func isDirect(ctx context.Context, conn *pgx.Conn) (bool, error) {
	var pid uint32
	err := conn.QueryRow(ctx, `SELECT pg_backend_pid()`, pgx.QueryExecModeSimpleProtocol).Scan(&pid)
	return pid == conn.PgConn().PID(), err
}
