package registry

import (
	"cmp"
	"encoding/base64"
	"io"
	"maps"
	"net/url"
	"path"
	"slices"
	"strings"
)

// npmKeys are the user's preferences that hold in the box too.
var npmKeys = []string{"ignore-scripts", "legacy-peer-deps", "save-exact", "save-prefix", "engine-strict", "min-release-age", "before"}

var npmVariable = lazyPattern(`\$\{[^${}]+\}`)

func (r *Registries) readNPM() error {
	text, err := readSettings(cmp.Or(r.host.getenv("npm_config_userconfig"), r.host.path("NPM_CONFIG_USERCONFIG", ".npmrc")))
	if err != nil {
		return err
	}
	values := parseNpmrc(text, r.host)
	r.npm = map[string]string{}
	values["registry"] = cmp.Or(values["registry"], "https://registry.npmjs.org")
	for _, key := range slices.Sorted(maps.Keys(values)) {
		if slices.Contains(npmKeys, key) {
			r.npm[key] = values[key]
		}
		if isScope := strings.HasPrefix(key, "@") && strings.HasSuffix(key, ":registry"); !isScope && key != "registry" {
			continue
		}
		base, header, ok := r.parseMirror("npm", values[key])
		if !ok {
			continue
		}
		c := credential{header, base}
		if header == "" {
			c = npmCredential(values, base)
		}
		r.npm[key] = base.String() + "/"
		r.add(mirror{"npm", base, c, true})
		if base.Host != "registry.npmjs.org" {
			r.add(mirror{"npm-files", originOf(base), c, true})
		}
	}
	return nil
}

// parseNpmrc returns the settings of an .npmrc, and of the environment over it.
func parseNpmrc(text string, host Host) map[string]string {
	expand := func(text string) string {
		return npmVariable().ReplaceAllStringFunc(text, func(v string) string { return host.getenv(strings.Trim(v, "${?}")) })
	}
	values := map[string]string{}
	for line := range strings.Lines(text) {
		key, value, ok := strings.Cut(line, "=")
		key, value = strings.TrimSpace(key), strings.TrimSpace(value)
		if !ok || strings.IndexAny(key, "#;") == 0 {
			continue
		}
		if strings.IndexAny(value, `"'`) == 0 {
			value, _, _ = strings.Cut(value[1:], value[:1])
		} else if comment := strings.IndexAny(value, "#;"); comment >= 0 {
			value = strings.TrimSpace(value[:comment])
		}
		values[expand(key)] = expand(value)
	}
	for _, entry := range host.Environ {
		const prefix = "npm_config_"
		key, value, _ := strings.Cut(entry, "=")
		if value == "" || len(key) <= len(prefix) || !strings.EqualFold(key[:len(prefix)], prefix) {
			continue
		}
		key = key[len(prefix):]
		if !strings.HasPrefix(key, "//") {
			key = strings.ReplaceAll(strings.ToLower(key), "_", "-")
		}
		values[key] = value
	}
	return values
}

// npmCredential finds the credential for the longest path above a registry's, as npm does.
func npmCredential(values map[string]string, base *url.URL) credential {
	scope := &url.URL{Scheme: base.Scheme, Host: base.Host, Path: base.Path}
	for {
		get := func(key string) string {
			prefix := "//" + scope.Host + scope.Path
			return cmp.Or(values[prefix+"/:"+key], values[prefix+":"+key])
		}
		password, _ := base64.StdEncoding.DecodeString(get("_password"))
		switch {
		case get("_authToken") != "":
			return credential{"Bearer " + get("_authToken"), scope}
		case get("_auth") != "":
			return credential{"Basic " + get("_auth"), scope}
		case len(password) > 0:
			return credential{basic(get("username"), string(password)), scope}
		case scope.Path == "":
			return credential{}
		}
		scope.Path = strings.TrimSuffix(path.Dir(scope.Path), "/")
	}
}

func (r *Registries) setUpNPM(s *setup) {
	values := map[string]string{
		"proxy": s.proxy(), "https-proxy": s.proxy(), "noproxy": "localhost,127.0.0.1", "cafile": s.bundle,
		"audit": "false", "fund": "false", "update-notifier": "false",
	}
	maps.Copy(values, r.npm)
	s.files[".npmrc"] = assignments(values)
	// From version 2 on, Yarn reads neither .npmrc nor the usual variables.
	s.files[".yarnrc.yml"] = "enableTelemetry: false\nhttpProxy: " + s.proxy() + "\nhttpsProxy: " + s.proxy() + "\n"
	s.env = append(s.env, "NODE_EXTRA_CA_CERTS="+s.bundle)
}

// npm learns from a package's document. Its description and readme name nothing.
func (l lesson) npm(body io.Reader) {
	walkJSON(body, func(parent, key, text string) {
		switch {
		case parent == "dependencies" || parent == "optionalDependencies" || parent == "peerDependencies":
			l.keep(key)
			if strings.HasPrefix(text, "npm:") {
				l.keepWords(text)
			}
		case key == "version":
			l.keep(text)
		case parent == "versions":
			l.keep(key)
		case key == "tarball" && text != "" && l.match.IsMirror:
			l.keepFile(text)
		}
	})
}
