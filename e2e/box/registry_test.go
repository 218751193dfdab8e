//go:build linux

package box_test

import (
	"context"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/argfence/argfence/internal/dev/testenv"
)

// An installCase has a real tool install a package, and shows a line from its dependency.
type installCase struct {
	tool      string
	findBin   string            // A command that prints the folder of the real programs, behind any version manager.
	script    string            // It is among argfence's arguments, so its words count as typed.
	workspace map[string]string // The project's files.
	mirror    map[string]string // The user's settings. HOST stands for the mirror's address.
}

var installCases = []installCase{{
	tool:      "npm",
	findBin:   `dirname "$(command -v npm)"`,
	script:    `npm install @acme/top && node -p 'require("@acme/top")'`,
	workspace: map[string]string{"package.json": "{}"},
	mirror:    map[string]string{".npmrc": "registry=http://HOST/npm/\n//HOST/npm/:_authToken=" + mirrorToken},
}, {
	tool:    "python3",
	findBin: `python3 -c 'import os, sys; print(os.path.dirname(sys.executable))'`,
	script:  `python3 -m pip install --target lib Acme.Top && cd lib && python3 -c 'import acme_top'`,
	mirror:  map[string]string{".config/pip/pip.conf": "[global]\nindex-url = http://me:" + mirrorToken + "@HOST/pypi/simple"},
}, {
	tool:      "go",
	findBin:   `echo "$(go env GOROOT)/bin"`,
	script:    `export GOSUMDB=off; go get github.com/Acme/top/sub && go mod download all && cat "$(go env GOMODCACHE)"/*.test/*/leaf.go`,
	workspace: map[string]string{"go.mod": "module app\n\ngo 1.21\n"},
	mirror:    map[string]string{".config/go/env": "GOPROXY=http://me:" + mirrorToken + "@HOST/go"},
}, {
	tool:      "cargo",
	findBin:   `echo "$(rustc --print sysroot)/bin"`,
	script:    `cargo fetch && cat ~/.cargo/registry/src/*/*/src/lib.rs`,
	workspace: map[string]string{"src/lib.rs": "", "Cargo.toml": "[package]\nname = 'app'\nversion = '0.1.0'\n[dependencies]\ntop = '1'\n"},
	mirror: map[string]string{
		".cargo/config.toml":      "[source.crates-io]\nreplace-with = 'corp'\n[registries.corp]\nindex = 'sparse+http://HOST/index/'",
		".cargo/credentials.toml": "[registries.corp]\ntoken = '" + mirrorToken + "'",
	},
}, {
	tool:    "mvn",
	findBin: `dirname "$(command -v mvn)"`,
	// An extension is resolved as any dependency is, and needs none of the real plugins.
	script: `mvn -B validate && cat ~/.m2/repository/org/*/*/*/*.pom`,
	workspace: map[string]string{"pom.xml": mockPOM("org.acme", "app", "1",
		"<build><extensions><extension>"+mockCoordinates("org.acme", "top", "1.2.3")+"</extension></extensions></build>")},
	mirror: map[string]string{".m2/settings.xml": `<settings>
		<mirrors><mirror><id>corp</id><mirrorOf>*</mirrorOf><url>http://HOST/maven2</url></mirror></mirrors>
		<servers><server><id>corp</id><username>me</username><password>` + mirrorToken + `</password></server></servers></settings>`},
}}

func TestRealToolsInstall(t *testing.T) {
	program := builtWith(t)
	for _, c := range installCases {
		t.Run(c.tool+"/public", func(t *testing.T) { c.run(t, program, false) })
		t.Run(c.tool+"/mirror", func(t *testing.T) { c.run(t, program, true) })
	}
}

func (c installCase) run(t *testing.T, program string, isMirror bool) {
	if _, err := exec.LookPath(c.tool); err != nil && (c.tool == "cargo" || c.tool == "mvn") {
		t.Skipf("%s is not installed", c.tool)
	}
	testenv.Program(t, c.tool)
	bin, err := exec.Command("sh", "-c", c.findBin).Output()
	if err != nil {
		testenv.Missing(t, c.tool+" does not run")
	}
	mock := startMockRegistry(t, isMirror)
	top := t.TempDir()
	t.Cleanup(func() { _ = exec.Command("chmod", "-R", "u+rwx", top).Run() }) // Go's cache is read-only.
	home, workspace := filepath.Join(top, "home"), filepath.Join(top, "project")
	env := []string{"HOME=" + home, "PATH=" + strings.TrimSpace(string(bin)) + ":/usr/bin:/bin"}
	writeInstallFiles(t, workspace, c.workspace, "")
	if isMirror {
		writeInstallFiles(t, home, c.mirror, mock.address)
	} else {
		writeInstallFiles(t, home, map[string]string{"mock.pem": mock.certificate}, "")
		env = append(env, "HTTPS_PROXY=http://"+mock.address, "SSL_CERT_FILE="+filepath.Join(home, "mock.pem"))
	}
	argfence := func(args ...string) string {
		ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
		defer cancel()
		command := exec.CommandContext(ctx, program, args...)
		command.Dir, command.Env = workspace, env
		output, err := command.CombinedOutput()
		if err != nil {
			t.Fatalf("argfence %q: %v\n%s", args, err, output)
		}
		return string(output)
	}

	output := argfence("run", "--box", "--", "sh", "-c", "env; "+c.script)
	if !strings.Contains(output, "the dependency is here") {
		t.Errorf("the dependency was not installed:\n%s", output)
	}
	if strings.Contains(output, mirrorToken) {
		t.Error("the token is in the box's environment")
	}
	checkNoTokenIn(t, top, home, c.mirror)
	log := argfence("log", "--json")
	if !strings.Contains(log, "box_package") || strings.Contains(log, "composed") {
		t.Errorf("the install should be recorded, and spend no budget:\n%s", log)
	}
}

// checkNoTokenIn searches all but the user's own settings, and so the box's home and the store.
func checkNoTokenIn(t *testing.T, top, home string, settings map[string]string) {
	_ = filepath.WalkDir(top, func(name string, entry fs.DirEntry, _ error) error {
		if !entry.Type().IsRegular() || settings[strings.TrimPrefix(name, home+"/")] != "" {
			return nil
		}
		if text, _ := os.ReadFile(name); strings.Contains(string(text), mirrorToken) {
			t.Errorf("the token is in %s", name)
		}
		return nil
	})
}

func writeInstallFiles(t *testing.T, folder string, files map[string]string, host string) {
	if err := os.MkdirAll(folder, 0o700); err != nil {
		t.Fatal(err)
	}
	for name, text := range files {
		name = filepath.Join(folder, name)
		if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(strings.ReplaceAll(text, "HOST", host)), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}
