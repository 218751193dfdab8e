package service

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"
)

// dial starts a server, sends it text, and then neither writes nor reads.
func dial(t *testing.T, p patience, text string, handler http.HandlerFunc) net.Conn {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	ctx, stop := context.WithCancel(t.Context())
	t.Cleanup(stop)
	conn, err := net.Dial("tcp", listener.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { conn.Close() })
	if _, err := io.WriteString(conn, text); err != nil {
		t.Fatal(err)
	}
	// The server starts last, so that its patience is not spent on a test that is slow to write.
	go p.serve(ctx, &http.Server{Handler: handler}, listener) //nolint:errcheck // it ends with the test
	return conn
}

const (
	brief = 50 * time.Millisecond
	head  = "POST / HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\nContent-Length: 2\r\n\r\n"
)

func TestClientThatNeverEndsItsHeaders(t *testing.T) {
	conn := dial(t, patience{header: brief, reading: time.Minute}, head[:20], func(http.ResponseWriter, *http.Request) { t.Error("it was served") })
	if _, err := io.ReadAll(conn); err != nil {
		t.Error(err)
	}
}

func TestClientThatNeverEndsItsBodyOrNeverReads(t *testing.T) {
	failed := make(chan error)
	dial(t, patience{header: time.Minute, request: brief, reading: time.Minute}, head+"{", func(_ http.ResponseWriter, r *http.Request) {
		_, err := io.ReadAll(r.Body)
		failed <- err
	})
	dial(t, patience{reading: brief}, head+"{}", func(w http.ResponseWriter, _ *http.Request) {
		var err error
		for chunk := make([]byte, 1<<20); err == nil; {
			_, err = w.Write(chunk)
		}
		failed <- err
	})
	for range 2 {
		if err := <-failed; !errors.Is(err, os.ErrDeadlineExceeded) {
			t.Errorf("got %v", err)
		}
	}
}

func TestSlowAnswerOutlastsEveryPatience(t *testing.T) {
	const short = 400 * time.Millisecond
	conn := dial(t, patience{short, short, short, short}, head+"{}", func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.ReadAll(r.Body)
		http.NewResponseController(w).Flush()
		time.Sleep(2 * short)
		if r.Context().Err() == nil {
			_, _ = io.WriteString(w, "the end")
		}
	})
	if got, _ := io.ReadAll(conn); !strings.Contains(string(got), "the end") {
		t.Errorf("got %q", got)
	}
}
