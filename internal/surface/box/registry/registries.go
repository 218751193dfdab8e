package registry

import (
	"cmp"
	"iter"
	"net/http"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/argfence/argfence/internal/plumbing/loopback"
)

// Registries holds the shipped packs and the user's mirrors. It is safe for
// concurrent use.
type Registries struct {
	// Warnings has a sentence for each of the user's mirrors that a box cannot use.
	Warnings []string

	host    Host
	npm     map[string]string // What each tool is told in the box, with no credential.
	pip     map[string]string
	uv      []uvIndex
	uvEnv   []string
	goEnv   map[string]string
	cargo   cargoSettings
	maven   []mavenMirror
	mu      sync.Mutex
	mirrors []mirror
	sites   []site // Made from the packs and mirrors on first use.
}

// A mirror is an address that serves the routes of the packs with its role.
type mirror struct {
	role       string
	base       *url.URL
	credential credential
	isNamed    bool // The user's own configuration names its host.
}

// A credential is an Authorization header, and the address under which it is sent.
type credential struct {
	header string
	scope  *url.URL
}

// A site is a pack at one address.
type site struct {
	mirror
	pack *pack
}

// Load reads the mirrors that the user's home and environment name. It never
// reads the workspace, which a box can write.
func Load(host Host) (*Registries, error) {
	r := &Registries{host: host}
	for _, read := range []func() error{r.readNPM, r.readPip, r.readUV, r.readGo, r.readCargo, r.readMaven} {
		if err := read(); err != nil {
			return nil, err
		}
	}
	return r, nil
}

func (r *Registries) add(m mirror) {
	r.mu.Lock()
	defer r.mu.Unlock()
	isSame := func(old mirror) bool {
		return old.role == m.role && *old.base == *m.base && old.credential.header == m.credential.header
	}
	if !slices.ContainsFunc(r.mirrors, isSame) {
		r.mirrors = append(r.mirrors, m)
		r.sites = nil
	}
}

// allSites returns the sites with the longest paths first, since one server
// may mirror several registries.
func (r *Registries) allSites() []site {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.sites != nil {
		return r.sites
	}
	for _, p := range shipped() {
		var public []site
		for _, text := range p.Bases {
			base, _ := parseBase(text)
			public = append(public, site{mirror{base: base}, p})
		}
		for _, m := range r.mirrors {
			if m.role == p.Role {
				r.sites = append(r.sites, site{m, p})
			}
		}
		r.sites = append(r.sites, public...)
	}
	slices.SortStableFunc(r.sites, func(a, b site) int { return cmp.Compare(len(b.base.Path), len(a.base.Path)) })
	return r.sites
}

// sitesAbove yields the sites under which an address lies, each with the rest of its path.
func (r *Registries) sitesAbove(u *url.URL) iter.Seq2[site, string] {
	return func(yield func(site, string) bool) {
		isLoopback := loopback.Is(u.Hostname())
		for _, s := range r.allSites() {
			address := u
			if isLoopback {
				address = asNamedBy(s.base, u)
			}
			rest, ok := under(s.base, address)
			if ok && !yield(s, rest) {
				return
			}
		}
	}
}

// isPublic reports whether an address is at one of the packs' own hosts.
func isPublic(u *url.URL) bool {
	return slices.ContainsFunc(shipped(), func(p *pack) bool {
		return slices.ContainsFunc(p.Bases, func(text string) bool {
			base, _ := parseBase(text)
			return isSameOrigin(base, u)
		})
	})
}

// LoopbackPorts returns the ports of the mirrors on the host's loopback.
func (r *Registries) LoopbackPorts() []int {
	r.mu.Lock()
	defer r.mu.Unlock()
	var ports []int
	for _, m := range r.mirrors {
		port, err := strconv.Atoi(portOf(m.base))
		if err == nil && m.isNamed && loopback.Is(m.base.Hostname()) {
			ports = append(ports, port)
		}
	}
	slices.Sort(ports)
	return slices.Compact(ports)
}

// IsManifest reports whether a file is a lockfile or a manifest, by its path.
func (*Registries) IsManifest(name string) bool {
	folder, file := path.Split(filepath.ToSlash(name))
	withFolder := path.Base(folder) + "/" + file
	for _, p := range shipped() {
		for _, pattern := range p.Manifests {
			end := file
			if strings.Contains(pattern, "/") {
				end = withFolder
			}
			if ok, _ := path.Match(pattern, end); ok {
				return true
			}
		}
	}
	return false
}

// IsNoise reports whether a request is one that a tool makes on the side, such
// as npm's audit, and that it does well without.
func (r *Registries) IsNoise(request *http.Request) bool {
	for s, rest := range r.sitesAbove(request.URL) {
		if slices.ContainsFunc(s.pack.Noise, func(prefix string) bool { return strings.HasPrefix(rest, prefix) }) {
			return true
		}
	}
	return false
}
