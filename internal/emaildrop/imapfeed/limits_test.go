package imapfeed

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"strings"
	"testing"
	"testing/synctest"
)

// serve agrees to every command, and leaves the answer to a search to search.
func serve(listener net.Listener, search func(w io.Writer, tag string)) {
	conn, err := listener.Accept()
	if err != nil {
		return
	}
	defer conn.Close()
	fmt.Fprint(conn, "* OK [CAPABILITY IMAP4rev1] ready\r\n")
	for lines := bufio.NewScanner(conn); lines.Scan(); {
		tag, command, _ := strings.Cut(lines.Text(), " ")
		if strings.Contains(command, "SEARCH") {
			search(conn, tag)
		}
		fmt.Fprintf(conn, "%s OK done\r\n", tag)
	}
}

func TestBadServer(t *testing.T) {
	for want, search := range map[error]func(io.Writer, string){
		errCount: func(w io.Writer, tag string) { fmt.Fprintf(w, "* ESEARCH (TAG %q) UID ALL 1:4294967295\r\n", tag) },
		errFlood: func(w io.Writer, _ string) {
			line := "* OK " + strings.Repeat("a", 1<<16) + "\r\n"
			for err := error(nil); err == nil; {
				_, err = io.WriteString(w, line)
			}
		},
	} {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { listener.Close() })
		go serve(listener, search)
		box := Mailbox{URL: &url.URL{Scheme: "imap", Host: listener.Addr().String()}, User: "kim", Password: "x"}
		if err := box.Fetch(t.Context(), 0, nil); !errors.Is(err, want) {
			t.Errorf("got %v, want %v", err, want)
		}
	}
}

func TestSilentServer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		near, _ := net.Pipe()
		conn := watch(near)
		if _, err := conn.Read(make([]byte, 1)); !errors.Is(conn.explain(err), errStalled) {
			t.Errorf("got %v", err)
		}
	})
}
