//go:build linux

package docs_test

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/emersion/go-imap/v2"
	"github.com/emersion/go-imap/v2/imapserver"
	"github.com/emersion/go-imap/v2/imapserver/imapmemserver"

	"github.com/argfence/argfence/internal/dev/testenv"
	"github.com/argfence/argfence/internal/scorecard/demo"
	"github.com/argfence/argfence/internal/scorecard/mock"
)

// startMock serves a model and a calendar that takes any event, and lists every request.
func (s *scene) startMock() {
	requests, err := os.Create(filepath.Join(s.t.TempDir(), "requests"))
	must(s.t, err)
	s.t.Cleanup(func() { requests.Close() })
	model := mock.Model(func(history []mock.Step) mock.Reply {
		if answer := s.answer.Load(); answer != nil {
			return mock.Reply{Text: *answer}
		}
		return demo.Model(history)
	})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintln(requests, r.Method, r.URL.Path, r.Header.Get("Webhook-Signature"))
		if r.Method == http.MethodPut {
			w.WriteHeader(http.StatusCreated)
		} else {
			model.ServeHTTP(w, r)
		}
	}))
	s.t.Cleanup(server.Close)
	s.mock, s.requests = server.Listener.Addr().String(), requests.Name()
	s.servers = append(s.servers, s.mock)
}

func (s *scene) provide(what string) {
	switch what {
	case "python":
		bin := s.t.TempDir()
		s.ts.Check(os.WriteFile(bin+"/python", fmt.Appendf(nil, "#!/bin/sh\nexec '%s' \"$@\"\n", testenv.Python(s.t, "openai")), 0o700))
		s.ts.Check(os.Symlink("examples/openai_agent.py", s.ts.MkAbs("agent.py")))
		s.ts.Setenv("PATH", bin+":"+s.ts.Getenv("PATH"))
	case "python3":
		testenv.Program(s.t, what)
	case "postgres":
		database, err := url.Parse(testenv.StartPostgres(s.t).Database())
		s.ts.Check(err)
		s.ts.Setenv("POSTGRES", database.String())
		s.servers = append(s.servers, database.Host)
	case "imap":
		address := s.startIMAP(s.ts.ReadFile("letter.eml"))
		s.ts.Setenv("IMAP", address)
		s.servers = append(s.servers, address)
	default:
		s.ts.Fatalf("cannot provide %s", what)
	}
}

// startIMAP serves one mail in kim's folder School, and returns the address.
func (s *scene) startIMAP(mail string) string {
	user, users := imapmemserver.NewUser("kim", "s3cret"), imapmemserver.New()
	users.AddUser(user)
	s.ts.Check(user.Create("School", nil))
	_, err := user.Append("School", strings.NewReader(mail), &imap.AppendOptions{})
	s.ts.Check(err)
	server := imapserver.New(&imapserver.Options{
		InsecureAuth: true,
		NewSession: func(*imapserver.Conn) (imapserver.Session, *imapserver.GreetingData, error) {
			return users.NewSession(), nil, nil
		},
	})
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	s.ts.Check(err)
	go server.Serve(listener) //nolint:errcheck // its client sees any failure
	s.t.Cleanup(func() { server.Close() })
	return listener.Addr().String()
}
