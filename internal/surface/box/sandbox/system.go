//go:build linux

package sandbox

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/plumbing/envlist"
	"github.com/argfence/argfence/internal/plumbing/hostpath"
)

const (
	hostname = "box"
	binPath  = "/run/argfence/bin"
	selfPath = binPath + "/argfence"
)

// systemPaths are shown read-only. /etc is taken in parts, since it holds secrets that root's box could read.
const systemPaths = `/usr /bin /sbin /lib /lib32 /lib64 /libx32 /nix/store /gnu/store
	/etc/alternatives /etc/ld.so.cache /etc/ld.so.conf /etc/ld.so.conf.d /etc/ld-musl-*.path
	/etc/localtime /etc/timezone /etc/os-release /etc/debian_version /etc/protocols /etc/services /etc/shells
	/etc/mime.types /etc/magic /etc/inputrc /etc/terminfo /etc/fonts /etc/locale.alias
	/etc/ssl/certs /etc/ssl/cert.pem /etc/ssl/ca-bundle.pem /etc/ssl/openssl.cnf /etc/ca-certificates/extracted
	/etc/pki/ca-trust/extracted /etc/pki/tls/certs /etc/pki/tls/cert.pem /etc/pki/tls/openssl.cnf /etc/crypto-policies
	/etc/java* /etc/maven/m2.conf /etc/maven/logging /etc/python3* /etc/perl /etc/php /etc/R`

// hostPrograms need the host's sockets, keys or privileges, so the box answers for them with a hint.
const hostPrograms = "docker docker-compose podman nerdctl ssh scp sftp ssh-add sudo systemctl journalctl"

// hint stands in for those programs. Before it believes that an SSH remote is GitHub's, gh asks ssh
// for the host's real name, and some versions take a refusal for an empty one.
const hint = `#!/bin/sh
name=${0##*/}
if [ "$name $1 $#" = "ssh -G 2" ]; then echo "hostname $2"; exit; fi
echo "$name needs the host, which this box cannot reach. To ask the user to run it there: argfence outside -- $name $*" >&2
exit 126
`

// systemSecrets are the settings and data under /usr, such as npm's global npmrc.
func systemSecrets() []string { return []string{"/usr/etc", "/usr/local/etc", "/usr/local/var"} }

// identity returns the user and group inside. Root appears as an ordinary user, since it has none of
// root's powers there, and clients refuse to turn their prompts off for root.
func identity() (uid, gid int) {
	if os.Getuid() == 0 {
		return 1000, 1000
	}
	return os.Getuid(), os.Getgid()
}

func userName(spec Spec) string {
	name := envlist.Get(spec.Environ, "USER")
	if name == "" || name == "root" || strings.ContainsAny(name, ":\n") {
		return "user"
	}
	return name
}

// system returns what every box has.
func system(spec Spec) ([]entry, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	entries := []entry{
		{kind: special, host: "--proc", path: "/proc"},
		{kind: special, host: "--dev", path: "/dev"},
		{kind: scratch, path: "/tmp"},
		{kind: scratch, path: "/var/tmp"},
		{kind: bound, host: self, path: selfPath},
		{kind: link, host: "/proc/self/mounts", path: "/etc/mtab"},
	}
	if spec.Home != "/" {
		entries = append(entries, entry{kind: scratch, path: spec.Home})
	}
	if os.Getuid() == 0 {
		// The kernel lets root's user ID change its settings, even with no capabilities.
		entries = append(entries, entry{kind: bound, host: "/proc/sys", path: "/proc/sys", private: true})
	}
	for _, pattern := range strings.Fields(systemPaths) {
		paths, _ := filepath.Glob(pattern)
		for _, path := range paths {
			if e, ok := systemEntry(path); ok {
				entries = append(entries, e)
			}
		}
	}
	uid, gid := identity()
	name := userName(spec)
	files := map[string]string{
		"/etc/passwd": fmt.Sprintf("root:x:0:0::/root:/bin/sh\n%s:x:%d:%d::%s:/bin/sh\nnobody:x:65534:65534::/:/bin/false\n",
			name, uid, gid, spec.Home),
		"/etc/group":         fmt.Sprintf("root:x:0:\n%s:x:%d:\nnogroup:x:65534:\n", name, gid),
		"/etc/hosts":         "127.0.0.1 localhost " + hostname + "\n::1 localhost\n",
		"/etc/hostname":      hostname + "\n",
		"/etc/resolv.conf":   "nameserver 127.0.0.1\noptions timeout:1 attempts:1\n",
		"/etc/nsswitch.conf": "passwd: files\ngroup: files\nhosts: files\n",
	}
	for _, program := range strings.Fields(hostPrograms) {
		files[binPath+"/"+program] = hint
	}
	for path, text := range files {
		entries = append(entries, entry{kind: written, path: path, data: []byte(text)})
	}
	return entries, nil
}

// systemEntry shows one of the system's paths, unless it leads nowhere.
func systemEntry(path string) (_ entry, ok bool) {
	const largestCopy = 256 << 10
	target, err := os.Readlink(path)
	if err == nil && hostpath.IsIn(hostpath.Resolve(path), "/usr") {
		return entry{kind: link, host: target, path: path}, true
	}
	info, err := os.Stat(path)
	if err != nil {
		return entry{}, false
	}
	// A small file is copied, since bubblewrap reads the whole table of mounts for each mount that it makes.
	if info.Mode().IsRegular() && info.Size() <= largestCopy {
		if data, err := os.ReadFile(path); err == nil {
			return entry{kind: written, path: path, data: data}, true
		}
	}
	return entry{kind: bound, host: hostpath.Resolve(path), path: path}, true
}

// BundlePaths returns the paths inside at which programs look for certificate authorities,
// to be replaced through [Spec.Files]. There is always at least one.
func BundlePaths() (paths []string) {
	usual := []string{
		"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/ca-bundle.pem",
		"/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem", "/etc/ssl/cert.pem",
	}
	for _, path := range usual {
		// A link in a read-only folder cannot be replaced, but the file that it leads to can.
		if exists(path) && !slices.Contains(paths, hostpath.Resolve(path)) {
			paths = append(paths, hostpath.Resolve(path))
		}
	}
	if len(paths) == 0 {
		paths = []string{"/etc/ssl/cert.pem"}
	}
	return paths
}
