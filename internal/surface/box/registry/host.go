package registry

import (
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/BurntSushi/toml"

	"github.com/argfence/argfence/internal/plumbing/envlist"
	"github.com/argfence/argfence/internal/plumbing/textfile"
)

// A Host is the user's real home folder and environment.
type Host struct {
	Home    string
	Environ []string
}

func (h Host) getenv(name string) string { return envlist.Get(h.Environ, name) }

// path returns the path in a variable, or else one in the home folder. A
// relative path would lead into the workspace, so it is ignored.
func (h Host) path(variable, inHome string) string {
	if name := h.getenv(variable); filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(h.Home, inHome)
}

func (h Host) configPath(name string) string {
	return filepath.Join(h.path("XDG_CONFIG_HOME", ".config"), name)
}

// readSettings returns a file's text, which is empty if there is no such file.
func readSettings(name string) (string, error) {
	if !filepath.IsAbs(name) {
		return "", nil
	}
	text, err := textfile.ReadUpTo(name, 1<<20)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return "", nil
	}
	if err != nil {
		return "", fmt.Errorf("cannot look for registry mirrors: %w; repair the file, or move it away", err)
	}
	return text, nil
}

// malformed does not quote the parser, whose message may show a token.
func malformed(name, format string) error {
	return fmt.Errorf("cannot look for registry mirrors: %s is not valid %s; repair the file, or move it away", name, format)
}

func readTOML(name string, into any) error {
	text, err := readSettings(name)
	if err != nil {
		return err
	}
	if _, err := toml.Decode(text, into); err != nil {
		return malformed(name, "TOML")
	}
	return nil
}

// A credential in an address, or in .netrc, is sent as basic authentication.
func basic(user, password string) string {
	return "Basic " + base64.StdEncoding.EncodeToString([]byte(user+":"+password))
}

// parseMirror splits a mirror's address from the Authorization header that its
// user and password make. It warns of an address that is not HTTP.
func (r *Registries) parseMirror(tool, text string) (base *url.URL, header string, ok bool) {
	base, ok = parseBase(text)
	if !ok {
		r.warn(tool)
		return nil, "", false
	}
	if base.User != nil {
		password, _ := base.User.Password()
		header = basic(base.User.Username(), password)
		base.User = nil
	}
	return base, header, true
}

func (r *Registries) warn(tool string) {
	r.Warnings = append(r.Warnings, "A mirror in your "+tool+" settings is left out of the box, which can use only those that are read over HTTP.")
}

// netrc returns the Authorization header that .netrc has for a host. Its
// default entry is not used, since that would go to any host.
func (h Host) netrc(base *url.URL) string {
	text, _ := readSettings(h.path("NETRC", ".netrc"))
	var fields []string
	for line := range strings.Lines(text) {
		if !strings.HasPrefix(strings.TrimSpace(line), "#") {
			fields = append(fields, strings.Fields(line)...)
		}
	}
	entry := map[string]string{}
	for ; len(fields) >= 2 && fields[0] != "default"; fields = fields[2:] {
		if fields[0] == "machine" {
			clear(entry)
		}
		entry[fields[0]] = strings.Trim(fields[1], `"`)
		isOurs := entry["machine"] == base.Hostname() || entry["machine"] == base.Host
		if isOurs && entry["login"] != "" && entry["password"] != "" {
			return basic(entry["login"], entry["password"])
		}
	}
	return ""
}
