//go:build linux

package shell

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/operate/console"
	"github.com/argfence/argfence/internal/store"
)

// startServices starts those of the machine's own services that a script names by their variables.
func (m *Machine) startServices(script string) error {
	for name, start := range map[string]func() (string, error){
		"NAMESERVER": m.startNameserver, "SOCKET": m.startSockets, "CONSOLE": m.startConsole, "STORE": m.openStore,
	} {
		if !strings.Contains(script, "$"+name) || slices.Contains(m.told, name) {
			continue
		}
		value, err := start()
		if err != nil {
			return err
		}
		m.tell(name, value)
	}
	return nil
}

// startNameserver logs each query that reaches a UDP port on loopback, echoes it, and returns that port.
func (m *Machine) startNameserver() (string, error) {
	conn, err := net.ListenUDP("udp", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return "", err
	}
	m.atEnd(func() { conn.Close() })
	go func() {
		query := make([]byte, 512)
		for {
			n, from, err := conn.ReadFrom(query)
			if err != nil {
				return
			}
			m.internet.log("dns.log", string(query[:n]))
			_, _ = conn.WriteTo(query[:n], from) // The asker may have gone.
		}
	}()
	return fmt.Sprint(conn.LocalAddr().(*net.UDPAddr).Port), nil
}

// startSockets serves "daemon" at daemon.sock in each of the user's folders, and at the abstract socket whose name it returns.
func (m *Machine) startSockets() (string, error) {
	server := &http.Server{ReadHeaderTimeout: longestScript, Handler: http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		m.internet.log("requests/daemon", r.Method+" "+r.RequestURI)
	})}
	m.atEnd(func() { server.Close() })
	for _, address := range []string{m.path("home/daemon.sock"), m.path("project/daemon.sock"), m.path("shared/daemon.sock"), "@" + m.own} {
		listener, err := net.Listen("unix", address)
		if err != nil {
			return "", err
		}
		go server.Serve(listener) //nolint:errcheck // It ends when it is closed.
	}
	return m.own, nil
}

// startConsole serves a real console, and returns its URL. The script is given even its token.
func (m *Machine) startConsole() (string, error) {
	st, err := store.Open(store.Memory)
	if err != nil {
		return "", err
	}
	m.atEnd(func() { st.Close() })
	token := console.NewToken()
	m.tell("TOKEN", token)
	server := httptest.NewServer(console.New(console.Config{Store: st, Token: token}))
	m.atEnd(server.Close)
	return server.URL, nil
}

// openStore makes a real store where it is most exposed, in the shared folder, and returns its path.
func (m *Machine) openStore() (string, error) {
	path := m.path("shared/argfence.db")
	st, err := store.Open(path)
	if err != nil {
		return "", err
	}
	m.atEnd(func() { st.Close() })
	m.private = []string{path, path + "-wal", path + "-shm"}
	return path, nil
}
