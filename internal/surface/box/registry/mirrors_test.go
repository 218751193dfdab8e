package registry

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

var mirrorFiles = map[string]string{
	".npmrc": "\ufeff; ours\r\nregistry = https://corp.test/npm/all/ # main\r\n@acme:registry=\"http://localhost:4873\"\r\n" +
		"//corp.test/npm/:_authToken=${TOKEN}\r\n//localhost:4873/:_auth=SECRET\r\n//registry.npmjs.org/:_authToken=SECRET\r\n" +
		"save-exact=true\r\nscript-shell=SECRET\r\n",
	".config/pip/pip.conf":    "[global]\nindex_url = https://me:SECRET@corp.test/py/simple\nextra-index-url =\n  https://extra.test/simple/\n  /srv/wheels\n",
	".config/uv/uv.toml":      "[[index]]\nname = 'my-uv'\nurl = 'https://uv.test/simple'\n",
	".netrc":                  "machine other.test login a password b\nmachine extra.test\n login me\n password SECRET\ndefault login a password SECRET\n",
	".config/go/env":          "GOPROXY=https://me:SECRET@corp.test/go|go.test,direct\nGOAUTH=SECRET\n",
	".cargo/config.toml":      "[source.crates-io]\nreplace-with = 'corp'\n[registries.corp]\nindex = 'sparse+https://corp.test/cargo/'\n",
	".cargo/credentials.toml": "[registries.corp]\ntoken = 'SECRET'\n",
	".m2/settings.xml": `<?xml version="1.0" encoding="ISO-8859-1"?><settings xmlns="urn:x"><mirrors><mirror><id>c</id><mirrorOf>*</mirrorOf>
		<url>https://corp.test/m2/</url></mirror></mirrors>
		<servers><server><id>c</id><username>me</username><password>${env.TOKEN}</password></server></servers></settings>`,
}

var mirrorEnviron = []string{"TOKEN=SECRET", "UV_INDEX_MY_UV_USERNAME=me", "UV_INDEX_MY_UV_PASSWORD=SECRET", "UV_INDEX=x=https://me:SECRET@x.test/simple"}

func TestCredentialsGoOnlyToTheirMirror(t *testing.T) {
	r := load(t, mirrorFiles, mirrorEnviron...)
	password := basic("me", "SECRET")
	for address, want := range map[string]string{
		"https://corp.test/npm/all/react":             "Bearer SECRET",
		"https://corp.test/other/a.tgz":               "",
		"http://127.0.0.1:4873/@acme%2fa":             "Basic SECRET",
		"https://corp.test/py/simple/six/":            password,
		"https://corp.test/py/packages/six-1.whl":     password,
		"https://corp.test/pyx/six-1.whl":             "",
		"https://extra.test/simple/six/":              password,
		"https://uv.test/simple/six/":                 password,
		"https://x.test/simple/six/":                  password,
		"https://corp.test/go/github.com/a/b/@v/list": password,
		"https://go.test/github.com/a/b/@v/list":      "",
		"https://corp.test/cargo/se/rd/serde":         "SECRET",
		"https://corp.test/m2/org/a/b/1/b-1.pom":      password,
	} {
		m := mustMatch(t, r, address)
		if got := m.Request(t.Context()).Header.Get("Authorization"); got != want || !m.IsMirror {
			t.Errorf("%s gets %q, want %q; IsMirror is %v", address, got, want, m.IsMirror)
		}
		for _, target := range []string{"https://corp.test/admin", "https://registry.npmjs.org/a", "https://corp.test/go/../admin"} {
			if m.Follow(t.Context(), get(target).URL).Header.Get("Authorization") != "" {
				t.Errorf("a redirect from %s to %s takes the credential", address, target)
			}
		}
	}
	for _, address := range []string{"https://corp.test/admin", "https://corp.test/npm/all/-/npm/v1/tokens", "http://localhost:4874/a"} {
		if _, ok := r.Match(get(address)); ok {
			t.Errorf("%s matches", address)
		}
	}
	if ports := r.LoopbackPorts(); !slices.Equal(ports, []int{4873}) || len(r.Warnings) != 1 {
		t.Errorf("the ports are %v, and the warnings %q", ports, r.Warnings)
	}
}

func TestConfigureKeepsMirrorsAndDropsCredentials(t *testing.T) {
	home := t.TempDir()
	env, err := load(t, mirrorFiles, mirrorEnviron...).Configure(home, 47100, "/run/ca.pem")
	if err != nil {
		t.Fatal(err)
	}
	all := strings.Join(env, "\n")
	for name := range mirrorFiles {
		text, _ := os.ReadFile(filepath.Join(home, name))
		all += "\n" + string(text)
	}
	if strings.Contains(all, "SECRET") {
		t.Errorf("a credential is in the box:\n%s", all)
	}
	for _, want := range []string{
		"\nregistry=https://corp.test/npm/all/\n", "@acme:registry=http://localhost:4873/\n", "save-exact=true",
		"index-url=https://corp.test/py/simple/\n", "https://uv.test/simple/", "UV_INDEX=x=https://x.test/simple/",
		"GOPROXY=https://corp.test/go|https://go.test,direct\n", `replace-with = "corp"`, "<url>https://corp.test/m2</url>",
	} {
		if !strings.Contains(all, want) {
			t.Errorf("the box's settings lack %q", want)
		}
	}
}

func TestConfigureFollowsNoPlantedLink(t *testing.T) {
	outside := homeWith(t, map[string]string{"file": "mine"})
	home := homeWith(t, map[string]string{".config": "not a folder", ".yarnrc.yml/a": ""})
	for name, target := range map[string]string{".npmrc": filepath.Join(outside, "file"), ".cargo": outside, ".m2": outside} {
		if err := os.Symlink(target, filepath.Join(home, name)); err != nil {
			t.Fatal(err)
		}
	}
	if _, err := load(t, nil).Configure(home, 47100, "/run/ca.pem"); err != nil {
		t.Fatal(err)
	}
	entries, _ := os.ReadDir(outside)
	mine, _ := os.ReadFile(filepath.Join(outside, "file"))
	npmrc, _ := os.ReadFile(filepath.Join(home, ".npmrc"))
	if len(entries) != 1 || string(mine) != "mine" || !strings.Contains(string(npmrc), "cafile=/run/ca.pem") {
		t.Errorf("outside are %v and %q, and .npmrc is %q", entries, mine, npmrc)
	}
}

func TestTheWorkspaceNamesNoMirror(t *testing.T) {
	t.Chdir(homeWith(t, mirrorFiles))
	r := load(t, nil, "npm_config_userconfig=.npmrc", "PIP_CONFIG_FILE=.config/pip/pip.conf", "GOENV=.config/go/env", "CARGO_HOME=.cargo")
	for _, m := range r.mirrors {
		if !isPublic(m.base) {
			t.Errorf("%s is a mirror", m.base)
		}
	}
}

func TestBrokenSettingsAreNamedButNotQuoted(t *testing.T) {
	for name, text := range map[string]string{".cargo/credentials.toml": "token = SECRET", ".m2/settings.xml": "<a></SECRET>"} {
		_, err := Load(Host{Home: homeWith(t, map[string]string{name: text})})
		if err == nil || !strings.Contains(err.Error(), name) || strings.Contains(err.Error(), "SECRET") {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func FuzzSettings(f *testing.F) {
	for _, text := range mirrorFiles {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, name := range []string{".npmrc", ".config/pip/pip.conf", ".config/go/env"} {
			r, err := Load(Host{Home: homeWith(t, map[string]string{name: text, ".netrc": text})})
			if err != nil {
				continue
			}
			for _, m := range r.mirrors {
				if m.base.User != nil || m.base.RawQuery != "" {
					t.Errorf("the mirror %s keeps a credential", m.base)
				}
			}
		}
	})
}
