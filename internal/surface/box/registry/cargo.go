package registry

import (
	"cmp"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
)

// cargoSettings are the keys of Cargo's configuration that concern registries.
type cargoSettings struct {
	Source     map[string]cargoSource   `toml:"source,omitempty"`
	Registries map[string]cargoRegistry `toml:"registries,omitempty"`
}

type cargoSource struct {
	ReplaceWith string `toml:"replace-with,omitempty"`
	Registry    string `toml:"registry,omitempty"`
}

type cargoRegistry struct {
	Index string `toml:"index"`
	Token string `toml:"token,omitempty"`
}

func (r *Registries) readCargo() error {
	home := r.host.path("CARGO_HOME", ".cargo")
	var user, secrets cargoSettings
	// Cargo prefers the older names, which have no extension.
	for name, into := range map[string]*cargoSettings{"config": &user, "credentials": &secrets} {
		name = filepath.Join(home, name)
		if _, err := os.Stat(name); err != nil {
			name += ".toml"
		}
		if err := readTOML(name, into); err != nil {
			return err
		}
	}
	r.cargo.Registries = map[string]cargoRegistry{}
	for _, name := range slices.Sorted(maps.Keys(user.Registries)) {
		prefix := "CARGO_REGISTRIES_" + strings.ToUpper(strings.ReplaceAll(name, "-", "_"))
		index := cmp.Or(r.host.getenv(prefix+"_INDEX"), user.Registries[name].Index)
		token := cmp.Or(r.host.getenv(prefix+"_TOKEN"), secrets.Registries[name].Token, user.Registries[name].Token)
		if index != "" {
			r.addCargoRegistry(name, index, token)
		}
	}
	// One replacement may name another. The count ends a circle of them.
	name := "crates-io"
	for range len(user.Source) {
		name = cmp.Or(user.Source[name].ReplaceWith, name)
	}
	if name == "crates-io" {
		return nil
	}
	if source, ok := user.Source[name]; ok {
		name = r.addCargoRegistry(name, source.Registry, "")
	}
	if _, ok := r.cargo.Registries[name]; ok {
		r.cargo.Source = map[string]cargoSource{"crates-io": {ReplaceWith: name}}
	}
	return nil
}

// addCargoRegistry adds a sparse index, and returns the name that it has in the box.
func (r *Registries) addCargoRegistry(name, index, token string) string {
	address, isSparse := strings.CutPrefix(index, "sparse+")
	if !isSparse {
		r.warn("Cargo")
		return ""
	}
	base, header, ok := r.parseMirror("Cargo", address)
	if !ok {
		return ""
	}
	index = "sparse+" + base.String() + "/"
	for _, other := range slices.Sorted(maps.Keys(r.cargo.Registries)) {
		if r.cargo.Registries[other].Index == index {
			return other
		}
	}
	// Cargo will not use a registry that asks for a token unless it has one.
	r.cargo.Registries[name] = cargoRegistry{Index: index, Token: "added-outside-the-box"}
	r.add(mirror{"crates", base, credential{cmp.Or(token, header), base}, true})
	return name
}

func (r *Registries) setUpCargo(s *setup) error {
	text, err := toml.Marshal(struct {
		cargoSettings
		HTTP     map[string]string   `toml:"http"`
		Registry map[string][]string `toml:"registry"`
	}{
		r.cargo,
		map[string]string{"proxy": s.proxy(), "cainfo": s.bundle},
		map[string][]string{"global-credential-providers": {"cargo:token"}},
	})
	s.files[".cargo/config.toml"] = string(text)
	return err
}

// forgetCargoDownloads makes Cargo ask each index again where its crates are,
// since argfence learns that from the answer. If it fails, a download asks.
func forgetCargoDownloads(root *os.Root) {
	const indexes = ".cargo/registry/index"
	if makeFolder(root, indexes) != nil {
		return
	}
	folder, err := root.Open(indexes)
	if err != nil {
		return
	}
	defer folder.Close()
	entries, _ := folder.ReadDir(100)
	for _, entry := range entries {
		if entry.Type() == fs.ModeDir {
			_ = root.Remove(indexes + "/" + entry.Name() + "/config.json")
		}
	}
}

// crates learns from a crate's file in the index, which has a line for each version.
func (l lesson) crates(body io.Reader) {
	walkJSON(body, func(parent, key, text string) {
		if (parent == "" || parent == "deps") && (key == "name" || key == "package" || key == "vers") {
			l.keep(text)
			l.keep(strings.ToLower(text))
		}
	})
}

// cratesConfig learns where a mirror keeps its crates. Only a mirror's own
// origin gets its credential, and may be at a private address.
func (l lesson) cratesConfig(body io.Reader) {
	index := l.match.site
	walkJSON(body, func(parent, key, text string) {
		text, _, _ = strings.Cut(text, "/{crate}")
		base, ok := parseBase(text)
		if parent != "" || key != "dl" || !ok || base.User != nil || !l.match.IsMirror {
			return
		}
		files := mirror{role: "crates-files", base: base}
		if isSameOrigin(base, index.base) {
			files.credential = credential{index.credential.header, base}
			files.isNamed = true
		}
		l.match.registries.add(files)
	})
}
