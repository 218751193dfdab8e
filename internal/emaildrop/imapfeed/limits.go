package imapfeed

import (
	"fmt"
	"net"
	"sync/atomic"
	"time"

	"github.com/emersion/go-imap/v2"

	"github.com/argfence/argfence/internal/emaildrop/mail"
)

// Limits on a server.
const (
	stall    = 5 * time.Minute  // the longest that the login, or one mail, may take
	maxReply = 3 * mail.MaxSize // the most bytes in one answer; a server may send an oversized mail whole
	maxMails = 10_000_000
)

var (
	errStalled = fmt.Errorf("the server took more than %v to answer", stall)
	errFlood   = fmt.Errorf("the server's answer is longer than %d MiB", maxReply>>20)
	errCount   = fmt.Errorf("the server lists more than %d mails", maxMails)
)

// A watched connection ends when one answer takes too long or grows too large.
type watched struct {
	net.Conn
	timer   *time.Timer
	stalled atomic.Bool
	read    atomic.Int64
}

func watch(conn net.Conn) *watched {
	w := &watched{Conn: conn}
	w.timer = time.AfterFunc(stall, func() {
		w.stalled.Store(true)
		conn.Close()
	})
	return w
}

// renew starts the limits anew, for the next answer.
func (w *watched) renew() {
	w.timer.Reset(stall)
	w.read.Store(0)
}

func (w *watched) Read(p []byte) (int, error) {
	n, err := w.Conn.Read(p)
	if w.read.Add(int64(n)) > maxReply {
		return 0, errFlood
	}
	return n, err
}

func (w *watched) Close() error {
	w.timer.Stop()
	return w.Conn.Close()
}

// explain returns the limit that caused err, or else err.
func (w *watched) explain(err error) error {
	switch {
	case err != nil && w.stalled.Load():
		return errStalled
	case err != nil && w.read.Load() > maxReply:
		return errFlood
	}
	return err
}

// checkCount fails if a search's ranges stand for too many mails to list.
func checkCount(found *imap.SearchData) error {
	ranges, _ := found.All.(imap.UIDSet)
	var count int64
	for _, r := range ranges {
		count += int64(r.Stop-r.Start) + 1
		if count > maxMails {
			return errCount
		}
	}
	return nil
}
