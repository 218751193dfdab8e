// Command release builds the release archives and their checksums. Run it from the repository's root.
package main

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/argfence/argfence/internal/plumbing/cli"
)

const host = runtime.GOOS + "/" + runtime.GOARCH

var (
	targets  = []string{"linux/amd64", "linux/arm64", "darwin/amd64", "darwin/arm64", "windows/amd64", "windows/arm64"}
	programs = []string{"argfence", "scorecard", "emaildrop"}
	// shipped names the replicas' files by their kinds, which leaves out the secrets in .env.
	shipped = []string{"LICENSE", "*.md", "docs/*", "packs/*.yaml", "bench/policies/*.yaml", "example_test.go",
		"examples/*.py", "examples/*.js", "examples/*.json", "examples/*.sh", "examples/*.txt",
		"examples/replicas/*.yaml", "examples/replicas/*.cfg", "examples/replicas/policy/*.yaml"}
	// completions has the name under which each shell looks for a program's script.
	completions = map[string]string{"bash": "%s", "zsh": "_%s", "fish": "%s.fish", "powershell": "%s.ps1"}
)

func main() {
	cmd := &cobra.Command{
		Use:   "release [all | OS/ARCH...]",
		Short: "Build release archives; by default, this machine's",
	}
	out := cmd.Flags().String("out", "dist", "`DIR` to write to")
	cmd.RunE = func(cmd *cobra.Command, chosen []string) error {
		if len(chosen) == 0 {
			chosen = []string{host}
		} else if slices.Equal(chosen, []string{"all"}) {
			chosen = targets
		}
		sums, err := release(*out, chosen)
		fmt.Fprint(cmd.OutOrStdout(), sums)
		return err
	}
	os.Exit(cli.Main(cmd))
}

// release writes an archive for each target, and returns the text of SHA256SUMS.
func release(out string, chosen []string) (sums string, err error) {
	common, err := commonFiles()
	if err != nil {
		return "", err
	}
	if err := os.MkdirAll(out, 0o755); err != nil {
		return "", err
	}
	for _, target := range chosen {
		own, err := targetFiles(target)
		if err != nil {
			return "", err
		}
		name, data, err := pack(target, slices.Concat(own, common))
		if err != nil {
			return "", err
		}
		if err := os.WriteFile(filepath.Join(out, name), data, 0o644); err != nil {
			return "", err
		}
		sums += fmt.Sprintf("%x  %s\n", sha256.Sum256(data), name)
	}
	return sums, os.WriteFile(filepath.Join(out, "SHA256SUMS"), []byte(sums), 0o644)
}

// commonFiles returns what every archive holds: the docs and the completion scripts.
func commonFiles() (files []file, err error) {
	for _, pattern := range shipped {
		names, _ := filepath.Glob(pattern) // the patterns are valid
		if names == nil {
			return nil, fmt.Errorf("found no %s; run this from the repository's root", pattern)
		}
		for _, name := range names {
			data, err := os.ReadFile(name)
			if err != nil {
				return nil, err
			}
			files = append(files, file{filepath.ToSlash(name), data, filepath.Ext(name) == ".sh"})
		}
	}
	for _, program := range programs {
		for shell, name := range completions {
			script, err := goCommand(host, "run", "./cmd/"+program, "completion", shell)
			if err != nil {
				return nil, err
			}
			files = append(files, file{name: "completions/" + shell + "/" + fmt.Sprintf(name, program), data: script})
		}
	}
	return files, nil
}

// targetFiles returns the programs for one target, and the notices of what is linked into them.
func targetFiles(target string) (files []file, err error) {
	dir, err := os.MkdirTemp("", "argfence-release-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	const stamp = "-X github.com/argfence/argfence/internal/plumbing/cli.stamp=" + cli.Release
	// Without gRPC's debugging pages, which nothing serves, the linker can drop a seventh of the program.
	if _, err := goCommand(target, "build", "-tags=grpcnotrace", "-ldflags=-s -w "+stamp, "-o", dir, "./cmd/..."); err != nil {
		return nil, err
	}
	for _, name := range programs {
		if isWindows(target) {
			name += ".exe"
		}
		data, err := os.ReadFile(filepath.Join(dir, name))
		if err != nil {
			return nil, err
		}
		files = append(files, file{name, data, true})
	}
	text, err := notices(target)
	return append(files, file{name: "THIRD_PARTY_NOTICES.txt", data: text}), err
}

func isWindows(target string) bool { return strings.HasPrefix(target, "windows/") }

// goCommand runs the go command so that what it builds is static, and holds no path of this machine.
func goCommand(target string, args ...string) ([]byte, error) {
	system, architecture, ok := strings.Cut(target, "/")
	if !ok {
		return nil, errors.New("name a target such as linux/arm64, or all")
	}
	command := exec.Command("go", args...)
	command.Env = append(os.Environ(), "GOOS="+system, "GOARCH="+architecture, "CGO_ENABLED=0", "GOFLAGS=-trimpath -buildvcs=false")
	command.Stderr = os.Stderr
	out, err := command.Output()
	if err != nil {
		return nil, fmt.Errorf("go %s for %s: %w", args[0], target, err)
	}
	return out, nil
}
