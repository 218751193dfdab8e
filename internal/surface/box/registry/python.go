package registry

import (
	"cmp"
	"maps"
	"net/url"
	"path"
	"path/filepath"
	"strings"

	"github.com/BurntSushi/toml"
)

// A uvIndex is an [[index]] of uv.toml.
type uvIndex struct {
	Name     string `toml:"name,omitempty"`
	URL      string `toml:"url"`
	Default  bool   `toml:"default,omitempty"`
	Explicit bool   `toml:"explicit,omitempty"`
}

func (r *Registries) readPip() error {
	names := []string{filepath.Join(r.host.Home, ".pip/pip.conf"), r.host.configPath("pip/pip.conf")}
	if name := r.host.getenv("PIP_CONFIG_FILE"); filepath.IsAbs(name) {
		names = []string{name}
	}
	values := map[string]string{}
	for _, name := range names {
		text, err := readSettings(name)
		if err != nil {
			return err
		}
		maps.Copy(values, parsePipConf(text))
	}
	r.pip = map[string]string{}
	for _, key := range []string{"index-url", "extra-index-url", "trusted-host"} {
		variable := "PIP_" + strings.ToUpper(strings.ReplaceAll(key, "-", "_"))
		value := cmp.Or(r.host.getenv(variable), values["install."+key], values["global."+key])
		if key != "trusted-host" {
			value = r.addIndexes("pip", value)
		}
		if value != "" {
			r.pip[key] = value
		}
	}
	return nil
}

// parsePipConf returns the values of a pip.conf by section.key.
func parsePipConf(text string) map[string]string {
	values := map[string]string{}
	var section, key string
	keyIndent := 0
	for line := range strings.Lines(text) {
		indent := len(line) - len(strings.TrimLeft(line, " \t"))
		line = strings.TrimSpace(line)
		sign := strings.IndexAny(line, "=:")
		switch {
		case line == "" || line[0] == '#' || line[0] == ';':
		case key != "" && indent > keyIndent:
			values[key] += " " + line
		case line[0] == '[':
			section, _, _ = strings.Cut(line[1:], "]")
			key = ""
		case sign > 0:
			key = section + "." + strings.ReplaceAll(strings.ToLower(strings.TrimSpace(line[:sign])), "_", "-")
			keyIndent = indent
			values[key] = strings.TrimSpace(line[sign+1:])
		}
	}
	return values
}

func (r *Registries) readUV() error {
	var file struct {
		Index    []uvIndex
		IndexURL string   `toml:"index-url"`
		Extra    []string `toml:"extra-index-url"`
	}
	if err := readTOML(cmp.Or(r.host.getenv("UV_CONFIG_FILE"), r.host.configPath("uv/uv.toml")), &file); err != nil {
		return err
	}
	for _, address := range file.Extra {
		file.Index = append(file.Index, uvIndex{URL: address})
	}
	if file.IndexURL != "" {
		file.Index = append(file.Index, uvIndex{URL: file.IndexURL, Default: true})
	}
	for _, index := range file.Index {
		index.URL = r.addIndex("uv", index.Name, index.URL)
		if index.URL != "" {
			r.uv = append(r.uv, index)
		}
	}
	for _, variable := range []string{"UV_DEFAULT_INDEX", "UV_INDEX", "UV_INDEX_URL", "UV_EXTRA_INDEX_URL"} {
		if value := r.addIndexes("uv", r.host.getenv(variable)); value != "" {
			r.uvEnv = append(r.uvEnv, variable+"="+value)
		}
	}
	return nil
}

// addIndexes adds a list of indexes, each an address or name=address, and
// returns it without credentials.
func (r *Registries) addIndexes(tool, list string) string {
	var public []string
	for address := range strings.FieldsSeq(list) {
		name, rest, isNamed := strings.Cut(address, "=")
		if !isNamed || strings.Contains(name, ":") {
			name, rest = "", address
		}
		if bare := r.addIndex(tool, name, rest); bare != "" {
			public = append(public, strings.TrimPrefix(name+"="+bare, "="))
		}
	}
	return strings.Join(public, " ")
}

func (r *Registries) addIndex(tool, name, address string) string {
	base, header, ok := r.parseMirror(tool, address)
	if !ok {
		return ""
	}
	prefix := "UV_INDEX_" + strings.ToUpper(strings.ReplaceAll(foldPython(name), "-", "_"))
	if password := r.host.getenv(prefix + "_PASSWORD"); name != "" && password != "" {
		header = basic(r.host.getenv(prefix+"_USERNAME"), password)
	}
	// An index's files lie beside its "simple" folder, and need its credential too.
	scope := &url.URL{Scheme: base.Scheme, Host: base.Host, Path: base.Path}
	if strings.TrimPrefix(path.Base(base.Path), "+") == "simple" {
		scope.Path = strings.TrimSuffix(path.Dir(base.Path), "/")
	}
	c := credential{cmp.Or(header, r.host.netrc(base)), scope}
	r.add(mirror{"pypi", base, c, true})
	r.add(mirror{"pypi-files", originOf(base), c, true})
	return base.String() + "/"
}

func (r *Registries) setUpPython(s *setup) error {
	// pip takes its proxy from the environment. Its own setting would ignore NO_PROXY.
	values := map[string]string{"cert": s.bundle, "disable-pip-version-check": "true"}
	maps.Copy(values, r.pip)
	s.files[".config/pip/pip.conf"] = "[global]\n" + assignments(values)
	text, err := toml.Marshal(struct {
		Index []uvIndex `toml:"index,omitempty"`
	}{r.uv})
	s.files[".config/uv/uv.toml"] = string(text)
	s.env = append(s.env, "REQUESTS_CA_BUNDLE="+s.bundle)
	s.env = append(s.env, r.uvEnv...)
	return err
}
