package registry

import (
	"iter"
	"net/url"
	"strings"
	"unicode"
)

// Words returns the names, versions and addresses in a text, each as it is
// written and as registries fold it. A word may come more than once.
func Words(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		previous := ""
		for token := range strings.FieldsFuncSeq(text, isSeparator) {
			token = strings.TrimRight(token, ".:!")
			token = strings.TrimSuffix(token, "/go.mod") // As go.sum writes a version.
			if len(token) > 2*maxPath {
				continue
			}
			words := wordsOf(token)
			if isModule(previous) && isGoVersion(token) {
				words = append(words, modulePrefix+previous+"@"+token)
			}
			previous = token
			for _, word := range words {
				if word != "" && !yield(word) {
					return
				}
			}
		}
	}
}

func isSeparator(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("._-~+@/:%!", r)
}

func wordsOf(token string) []string {
	if strings.Contains(token, "://") {
		u, err := url.Parse(token)
		if err != nil {
			return nil
		}
		return append(modulesOf(u.Host+u.Path), fileKey(u), strings.TrimPrefix(u.Path, "/"))
	}
	var words []string
	// Colons part Maven's coordinates, and follow "npm" in an alias.
	for piece := range strings.SplitSeq(token, ":") {
		if i := strings.LastIndex(piece, "node_modules/"); i >= 0 {
			piece = piece[i+len("node_modules/"):]
		}
		// pnpm starts a name with a slash, and the others belong to ranges of versions.
		piece = strings.Trim(piece, "/~!")
		name, version := piece, ""
		if i := strings.LastIndex(piece, "@"); i > 0 {
			name, version = piece[:i], strings.TrimLeft(piece[i+1:], "~")
		}
		words = append(words, name, version)
		if lower := strings.ToLower(name); lower != name {
			words = append(words, lower)
		}
		if isModule(name) {
			for _, module := range modulesOf(name) {
				words = append(words, module, modulePrefix+module)
				if version != "" {
					words = append(words, modulePrefix+module+"@"+version)
				}
			}
		}
		if _, page, hasSlash := strings.Cut(name, "/"); hasSlash && isModule(name) {
			words = append(words, page)
		} else if !hasSlash && strings.ContainsAny(name, "._") {
			words = append(words, foldPython(name))
		}
	}
	return words
}

// modulesOf returns the modules that Go asks about to find a package:
// its path, and each shorter one.
func modulesOf(path string) []string {
	var words []string
	for end := len(path); end > 0; end = strings.LastIndex(path, "/") {
		path = path[:end]
		words = append(words, path)
	}
	return words
}

// isModule reports whether a word starts with what could be a host's name.
func isModule(word string) bool {
	host, _, _ := strings.Cut(word, "/")
	dot := strings.LastIndex(host, ".")
	return dot > 0 && dot+1 < len(host) && host[0] != '@' && unicode.IsLetter(rune(host[dot+1]))
}

func isGoVersion(word string) bool {
	return len(word) > 1 && word[0] == 'v' && unicode.IsDigit(rune(word[1]))
}

// foldPython spells a project's name as an index does (PEP 503).
func foldPython(name string) string {
	pieces := strings.FieldsFunc(name, func(r rune) bool { return r == '-' || r == '_' || r == '.' })
	return strings.ToLower(strings.Join(pieces, "-"))
}
