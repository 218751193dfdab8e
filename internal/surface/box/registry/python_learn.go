package registry

import (
	"archive/tar"
	"archive/zip"
	"compress/gzip"
	"io"
	"path"
	"strings"

	"golang.org/x/net/html"
)

var requirementName = lazyPattern(`^\s*[A-Za-z0-9][\w.-]*`)

// keepRequirement keeps the project that a requirement (PEP 508) names.
func (l lesson) keepRequirement(text string) {
	l.keep(foldPython(strings.TrimSpace(requirementName().FindString(text))))
}

// pythonIndex learns a project's files from its page, in JSON or HTML.
func (l lesson) pythonIndex(body io.Reader) {
	if strings.Contains(l.contentType, "json") {
		walkJSON(body, func(parent, key, text string) {
			switch {
			case key == "url" && text != "":
				l.keepFile(text)
			case key == "requires_dist":
				l.keepRequirement(text)
			case key == "versions":
				l.keep(text)
			case parent == "releases":
				l.keep(key)
			}
		})
		return
	}
	tokens := html.NewTokenizer(io.LimitReader(body, maxMetadata))
	tokens.SetMaxBuf(1 << 20)
	for tokens.Next() != html.ErrorToken {
		for _, attribute := range tokens.Token().Attr {
			if attribute.Key == "href" {
				l.keepFile(attribute.Val)
			}
		}
	}
}

// pythonMetadata learns from the headers of a METADATA or PKG-INFO file.
func (l lesson) pythonMetadata(body io.Reader) {
	for line := range strings.Lines(readText(body)) {
		if strings.TrimRight(line, "\r\n") == "" {
			return
		}
		if key, value, _ := strings.Cut(line, ":"); strings.EqualFold(key, "Requires-Dist") {
			l.keepRequirement(value)
		}
	}
}

// pythonFile returns the learner for a file of a wheel or a source archive, or nil.
func (l lesson) pythonFile(name string) func(io.Reader) {
	isAtTop := strings.Count(name, "/") == 1
	switch base := path.Base(name); {
	case isAtTop && (base == "METADATA" || base == "PKG-INFO"):
		return l.pythonMetadata
	case isAtTop && base == "pyproject.toml":
		return l.pyproject
	case strings.HasSuffix(name, ".egg-info/requires.txt"):
		return func(body io.Reader) {
			for line := range strings.Lines(readText(body)) {
				l.keepRequirement(line)
			}
		}
	}
	return nil
}

var listedString = lazyPattern(`(?m)(?:^|[\[,])\s*["']([\w.-]+)`)

// pyproject takes each string in a list for a requirement. A TOML parser is
// not built for a stranger's file, whose nesting could exhaust memory.
func (l lesson) pyproject(body io.Reader) {
	for _, found := range listedString().FindAllStringSubmatch(readText(body), 10_000) {
		l.keepRequirement(found[1])
	}
}

func (l lesson) pythonTar(body io.Reader) {
	unpacked, err := gzip.NewReader(body)
	if err != nil {
		return
	}
	archive := tar.NewReader(io.LimitReader(unpacked, maxMetadata))
	for {
		header, err := archive.Next()
		if err != nil {
			return
		}
		if learn := l.pythonFile(header.Name); learn != nil {
			learn(archive)
		}
	}
}

// pythonZip reads a wheel's metadata. Builders put that first or last, and the
// table of contents is last, so only the ends of a large wheel are kept.
func (l lesson) pythonZip(body io.Reader) {
	var kept ends
	if _, err := io.Copy(&kept, body); err != nil {
		return
	}
	archive, err := zip.NewReader(&kept, kept.size)
	if err != nil {
		return
	}
	left := 8 // A real archive has a few such files, and a hostile one could have thousands.
	for _, entry := range archive.File {
		learn := l.pythonFile(entry.Name)
		if learn == nil || left == 0 {
			continue
		}
		left--
		if file, err := entry.Open(); err == nil {
			learn(file)
			file.Close()
		}
	}
}

const headSize, tailSize = 1 << 20, 4 << 20

// ends keeps the start and the end of what is written to it. The middle reads as zeros.
type ends struct {
	head, tail []byte
	size       int64
}

func (e *ends) Write(p []byte) (int, error) {
	e.size += int64(len(p))
	n := min(len(p), headSize-len(e.head))
	e.head = append(e.head, p[:n]...)
	e.tail = append(e.tail, p[n:]...)
	if len(e.tail) > 2*tailSize {
		e.tail = append(e.tail[:0], e.tail[len(e.tail)-tailSize:]...)
	}
	return len(p), nil
}

func (e *ends) ReadAt(p []byte, offset int64) (int, error) {
	if offset < 0 || offset >= e.size {
		return 0, io.EOF
	}
	n := int(min(int64(len(p)), e.size-offset))
	clear(p[:n])
	if offset < int64(len(e.head)) {
		copy(p[:n], e.head[offset:])
	}
	gap := e.size - int64(len(e.tail)) - offset
	if gap < int64(n) {
		copy(p[max(gap, 0):n], e.tail[max(-gap, 0):])
	}
	if n < len(p) {
		return n, io.EOF
	}
	return n, nil
}
