package registry

import (
	"bufio"
	"errors"
	"io"
	"net/http"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// maxMetadata is how much of a document, or of an unpacked archive, is read for names.
const maxMetadata = 128 << 20

// A lesson is one answer from which names are learnt.
type lesson struct {
	known       *Known
	match       *Match
	contentType string
	isVouched   bool
}

// keep keeps a word, but no address or module at an unknown host, which have a
// colon, unless the lesson is vouched for. Otherwise a box could spend its
// budget on a package that lists an alphabet of an attacker's hosts.
func (l lesson) keep(word string) {
	switch {
	case l.isVouched:
		l.known.keep(&l.known.vouched, word)
	case !strings.Contains(word, ":"):
		l.known.keep(&l.known.learnt, word)
	}
}

func (l lesson) keepWords(text string) {
	for word := range Words(text) {
		l.keep(word)
	}
}

// keepFile keeps the address of a file that the answer lists.
func (l lesson) keepFile(link string) {
	u, err := l.match.url.Parse(link)
	if err == nil && (u.Scheme == "https" || u.Scheme == "http") {
		l.known.keep(&l.known.learnt, fileKey(u))
	}
}

// learners has a reader for each format that a route can name. One that meets
// a fault just stops: the box then spends more of its budget.
var learners = map[string]func(lesson, io.Reader){
	"npm":             lesson.npm,
	"pypi":            lesson.pythonIndex,
	"python-metadata": lesson.pythonMetadata,
	"python-zip":      lesson.pythonZip,
	"python-tar":      lesson.pythonTar,
	"go-list":         lesson.goList,
	"go-info":         lesson.goInfo,
	"go-mod":          lesson.goMod,
	"go-sums":         lesson.goSums,
	"crates":          lesson.crates,
	"crates-config":   lesson.cratesConfig,
	"maven":           lesson.maven,
}

// Learn returns an answer's body, which must not be compressed for transport.
// If it is a registry's metadata, the names, versions and files in it are known
// before its last byte can be read. The caller must close the body.
func (k *Known) Learn(m *Match, answer *http.Response) io.ReadCloser {
	if answer.StatusCode != http.StatusOK || m.site.pack.IsSite {
		return answer.Body
	}
	l := lesson{k, m, answer.Header.Get("Content-Type"), k.vouchesFor(m)}
	// The package exists, so its other files need not be paid for again.
	for _, part := range m.Parts {
		l.keep(part)
	}
	learn := learners[m.route.Learn]
	if learn == nil || m.method == http.MethodHead {
		return answer.Body
	}
	source := answer.Body
	reader, writer := io.Pipe()
	go func() {
		body := &relay{from: source, to: writer}
		learn(l, bufio.NewReaderSize(body, 32<<10)) // Each read becomes a write to the box, so small ones are costly.
		writer.CloseWithError(body.finish())
	}()
	return learningBody{reader, source}
}

type learningBody struct {
	*io.PipeReader
	source io.Closer
}

func (b learningBody) Close() error { return errors.Join(b.PipeReader.Close(), b.source.Close()) }

// A relay passes on what is read through it, but for the latest byte, so that
// the box cannot have the whole answer while it is still being learnt.
type relay struct {
	from io.Reader
	to   io.Writer
	held []byte
	err  error // A learner ignores errors, but the box must see that an answer was cut short.
}

func (r *relay) Read(p []byte) (int, error) {
	if r.err != nil {
		return 0, r.err
	}
	n, err := r.from.Read(p)
	r.err = err
	r.held = append(r.held, p[:n]...)
	if last := len(r.held) - 1; last > 0 {
		if _, err := r.to.Write(r.held[:last]); err != nil {
			r.err = err
		}
		r.held = append(r.held[:0], r.held[last])
	}
	return n, r.err
}

func (r *relay) finish() error {
	if _, err := io.Copy(io.Discard, r); err != nil || len(r.held) == 0 {
		return err
	}
	_, err := r.to.Write(r.held)
	return err
}

// walkJSON streams JSON values. It visits each key with no text, and each
// string under its key, along with the key of the object that has them.
func walkJSON(r io.Reader, visit func(parent, key, text string)) {
	const maxDepth = 32
	type level struct {
		parent, key         string
		isObject, wantsAKey bool
	}
	// Package json's tokens cost ten times as much, and a package's document can have tens of megabytes.
	decoder := jsontext.NewDecoder(io.LimitReader(r, maxMetadata), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	stack := []level{{}}
	for len(stack) < maxDepth {
		token, err := decoder.ReadToken()
		if err != nil {
			return
		}
		top := &stack[len(stack)-1]
		if token.Kind() == '"' && top.wantsAKey {
			top.key, top.wantsAKey = token.String(), false
			visit(top.parent, top.key, "")
			continue
		}
		top.wantsAKey = top.isObject
		switch token.Kind() {
		case '{':
			stack = append(stack, level{parent: top.key, isObject: true, wantsAKey: true})
		case '[':
			stack = append(stack, level{parent: top.parent, key: top.key})
		case '}', ']':
			stack = stack[:len(stack)-1]
		case '"':
			if text := token.String(); text != "" {
				visit(top.parent, top.key, text)
			}
		}
	}
}

// readText returns the start of a small document.
func readText(r io.Reader) string {
	text, _ := io.ReadAll(io.LimitReader(r, 4<<20))
	return string(text)
}
