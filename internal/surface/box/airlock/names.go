//go:build linux

package airlock

import (
	"bytes"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// plain spells a path as a lenient file system would read it: in one Unicode form,
// with no invisible characters, and without what Windows drops from a name's end.
func plain(name string) string {
	if isPlain(name) {
		return name
	}
	name = strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.Cf, unicode.Variation_Selector) {
			return -1
		}
		return r
	}, norm.NFKC.String(name))
	segments := strings.Split(strings.ReplaceAll(name, `\`, "/"), "/")
	for i, segment := range segments {
		segment, _, _ = strings.Cut(segment, ":")
		if trimmed := strings.TrimRight(segment, ". "); trimmed != "" {
			segments[i] = trimmed
		}
	}
	return strings.Join(segments, "/")
}

// fold is plain, in one letter case.
func fold(name string) string {
	if isPlain(name) {
		return strings.ToLower(name)
	}
	return strings.ToLower(strings.ToUpper(plain(name)))
}

// isPlain spares nearly every path the work, which start-up would notice.
func isPlain(name string) bool {
	for i := range len(name) {
		c, isLast := name[i], i+1 == len(name) || name[i+1] == '/'
		if c >= utf8.RuneSelf || c == '\\' || c == ':' || isLast && (c == '.' || c == ' ') {
			return false
		}
	}
	return true
}

// isReserved reports whether a path leads through a name that never crosses, either way.
func isReserved(name string) bool {
	return slices.ContainsFunc(strings.Split(fold(name), "/"), func(segment string) bool {
		return segment == ".git" || segment == "git~1" || strings.HasPrefix(segment, nearName)
	})
}

// isGitMetadata reports whether a path is one of Git's own in a folder that has, or
// with it would have, the shape of a repository. Git would obey that folder's settings.
func isGitMetadata(name string, exists func(string) bool) bool {
	for ; name != "."; name = path.Dir(name) {
		own := fold(path.Base(name))
		switch own {
		case "head", "objects", "refs", "commondir", "config", "config.worktree", "hooks", "info", "packed-refs", "index", "modules", "worktrees":
		default:
			continue
		}
		has := func(part string) bool {
			return own == strings.ToLower(part) || exists(path.Join(path.Dir(name), part))
		}
		if has("HEAD") && (has("commondir") || has("objects") && has("refs")) {
			return true
		}
	}
	return false
}

// isSecret reports whether a file is named as those that hold credentials are. It calls
// content only for the types that hold public certificates or slides just as often.
func isSecret(name string, content func() []byte) bool {
	name = strings.TrimRight(strings.ReplaceAll(fold(name), "#", ""), "~") // An editor's backup is as secret as its file.
	base, kind := path.Base(name), path.Ext(name)
	switch kind {
	case ".example", ".sample", ".template", ".dist", ".pub":
		return false
	case ".env", ".p12", ".pfx", ".p8", ".jks", ".keystore", ".ppk", ".kdbx", ".tfvars", ".tfstate":
		return true
	case ".pem":
		return bytes.Contains(content(), []byte("PRIVATE KEY"))
	case ".key":
		return !bytes.HasPrefix(content(), []byte("PK\x03\x04"))
	}
	switch base {
	case ".envrc", ".dev.vars", ".npmrc", ".yarnrc", ".yarnrc.yml", ".pypirc", ".netrc", "_netrc", ".git-credentials", ".pgpass",
		".my.cnf", ".htpasswd", ".vault-token", ".dockercfg", "kubeconfig", "credentials.json", "credentials.toml", ".credentials.json",
		"secrets.json", "secrets.toml", "secrets.yaml", "secrets.yml", "terraform.tfstate.backup", "settings.local.json":
		return true
	}
	switch path.Base(path.Dir(name)) {
	case ".ssh", ".aws", ".kube", ".gnupg":
		return true
	}
	return slices.ContainsFunc([]string{".env.", ".env-", ".env_", "id_rsa", "id_dsa", "id_ecdsa", "id_ed25519"}, func(prefix string) bool {
		return strings.HasPrefix(base, prefix)
	}) || kind == ".json" && (strings.HasPrefix(base, "client_secret") || strings.HasPrefix(base, "service-account"))
}

// MayBeSecret reports whether a file of this name could be hidden, for all that its name shows.
func MayBeSecret(name string) bool {
	return isSecret(name, func() []byte { return []byte("PRIVATE KEY") })
}

// isNamedAsFile tells CLAUDE.md or Jenkinsfile from a folder of source code called hooks.
func isNamedAsFile(name string) bool {
	base := plain(path.Base(name))
	return strings.Contains(base, ".") || strings.HasSuffix(strings.ToLower(base), "file")
}
