package service

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"time"
)

// grace is how long open requests may take to finish at shutdown.
const grace = 25 * time.Second

// patience is how long a server waits for a client.
type patience struct {
	header  time.Duration // for a request's headers
	request time.Duration // for the whole request
	reading time.Duration // for the client to take one write
	idle    time.Duration // for the next request
}

var usualPatience = patience{header: 30 * time.Second, request: 5 * time.Minute, reading: 5 * time.Minute, idle: 5 * time.Minute}

// serve runs server until ctx ends, and then lets open requests finish.
func (p patience) serve(ctx context.Context, server *http.Server, listener net.Listener) error {
	server.ReadHeaderTimeout, server.ReadTimeout, server.IdleTimeout = p.header, p.request, p.idle
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(impatientListener{listener, p.reading}) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	limit, cancel := context.WithTimeout(context.Background(), grace)
	defer cancel()
	if err := server.Shutdown(limit); err != nil {
		return errors.Join(fmt.Errorf("cut the requests that were still open after %v", grace), server.Close())
	}
	return nil
}

// An impatientListener's connections give up on a client that has stopped reading.
// [http.Server.WriteTimeout] would limit a whole stream instead.
type impatientListener struct {
	net.Listener
	patience time.Duration
}

func (l impatientListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if tcp, ok := conn.(*net.TCPConn); ok {
		return &impatientConn{TCPConn: tcp, patience: l.patience}, nil
	}
	return conn, err
}

type impatientConn struct {
	*net.TCPConn
	patience time.Duration
	deadline time.Time
}

// Write moves the deadline only now and then, because moving it wakes a thread.
func (c *impatientConn) Write(p []byte) (int, error) {
	if time.Until(c.deadline) < c.patience {
		c.deadline = time.Now().Add(c.patience + c.patience/16)
		if err := c.TCPConn.SetWriteDeadline(c.deadline); err != nil {
			return 0, err
		}
	}
	return c.TCPConn.Write(p)
}

// ReadFrom makes io.Copy use Write, which sets the deadline.
func (c *impatientConn) ReadFrom(r io.Reader) (int64, error) {
	return io.Copy(struct{ io.Writer }{c}, r)
}

// SetWriteDeadline keeps the server from clearing the deadline after each request.
func (*impatientConn) SetWriteDeadline(time.Time) error { return nil }
