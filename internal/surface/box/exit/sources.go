package exit

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"

	"golang.org/x/net/html"

	"github.com/argfence/argfence/internal/core/value"
	"github.com/argfence/argfence/internal/surface/box/registry"
)

// A Project is the user's own side of the workspace.
type Project struct {
	// Grep returns the committed lines that hold a text.
	Grep func(ctx context.Context, text string) ([]string, error)
	// Manifests returns the texts of the lockfiles and manifests.
	Manifests  func() []string
	IsManifest func(path string) bool
}

// Sources knows which links and package names stand in text that no box wrote.
type Sources struct {
	project Project
	ledger  *Ledger
	known   *registry.Known
	names   func() *registry.Known // known, once it has the manifests

	mu       sync.Mutex
	links    map[string]string // the kind of source that showed each, by its key
	size     int
	composed map[string]bool // the hosts that were told something that the box composed
}

// NewSources returns the sources of one run.
func NewSources(project Project, ledger *Ledger) *Sources {
	s := &Sources{project: project, ledger: ledger, known: registry.NewKnown(), links: map[string]string{}, composed: map[string]bool{}}
	s.names = sync.OnceValue(func() *registry.Known {
		// A file is in the ledger before it crosses, so the ledger must be read last.
		manifests := project.Manifests()
		written, err := ledger.names()
		if err != nil {
			return s.known
		}
		for _, text := range manifests {
			for word := range registry.Words(text) {
				if !written[word] {
					s.known.Add(word)
				}
			}
		}
		return s.known
	})
	return s
}

// Hear takes in the user's own words, which may name packages.
func (s *Sources) Hear(own string) { s.known.Add(own) }

// Searched takes in the addresses of a provider's search results.
func (s *Sources) Searched(addresses []string) { s.show("search_result", addresses) }

func keyOf(link string) string {
	key, _, _ := strings.Cut(value.Link(link).Key, "#")
	return key
}

func (s *Sources) show(source string, links []string) {
	const mostBytes = 16 << 20
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.size > mostBytes { // To forget a link only makes its verdict stricter.
		s.links = map[string]string{}
		s.size = 0
	}
	for _, link := range links {
		s.links[keyOf(link)] = source
		s.size += len(link) + 64
	}
}

// Showing returns the kind of source that has a link whole, or nothing.
func (s *Sources) Showing(ctx context.Context, link string) string {
	key := keyOf(link)
	s.mu.Lock()
	source := s.links[key]
	s.mu.Unlock()
	if source == "" {
		lines, _ := s.project.Grep(ctx, strings.TrimSuffix(key, "/")) // After an error, the link is not copied.
		if slices.ContainsFunc(linksIn(strings.Join(lines, "\n")), func(found string) bool { return keyOf(found) == key }) {
			source = "committed_file"
		}
	}
	if source == "" || s.ledger.HasLink(link) {
		return ""
	}
	return source
}

// linksIn returns the links of a text. It goes line by line, as a search of committed files does.
func linksIn(text string) []string { return linksOf(likelyLines(text)) }

// likelyLines returns the lines that may hold a link.
func likelyLines(text string) (lines []string) {
	for line := range strings.Lines(text) {
		if strings.Contains(line, "//") || strings.Contains(line, "www.") {
			lines = append(lines, line)
		}
	}
	return lines
}

func linksOf(lines []string) (links []string) {
	for _, line := range lines {
		for _, link := range value.Links(line, false) {
			links = append(links, link.Raw)
		}
	}
	return links
}

// addedLinks returns the links that a text has gained. Most edits add none, and then only their own lines are searched.
func addedLinks(before, after string) []string {
	old := likelyLines(before)
	links := linksOf(newIn(likelyLines(after), old))
	if links == nil {
		return nil
	}
	return newIn(links, linksOf(old))
}

// Wrote notes the links, and in a manifest the names, that the box added to a file.
func (s *Sources) Wrote(path string, before, after []byte) error {
	if err := s.noteLinks(addedLinks(string(before), string(after))); err != nil {
		return err
	}
	if !s.project.IsManifest(path) {
		return nil
	}
	names := newIn(slices.Collect(registry.Words(string(after))), slices.Collect(registry.Words(string(before))))
	return s.ledger.add(wroteName, slices.DeleteFunc(names, s.known.Has))
}

// newIn returns the texts that were not there before, each once.
func newIn(now, before []string) (fresh []string) {
	seen := map[string]bool{}
	for _, text := range before {
		seen[text] = true
	}
	for _, text := range now {
		if !seen[text] {
			seen[text] = true
			fresh = append(fresh, text)
		}
	}
	return fresh
}

func (s *Sources) noteLinks(links []string) error {
	for i, link := range links {
		links[i] = fold(link)
	}
	return s.ledger.add(wroteLink, links)
}

// NoteComposed notes a request whose text the box chose. Its host could store that text and
// show it on another page, so its answers are no source for the rest of the run.
func (s *Sources) NoteComposed(link string, texts ...string) error {
	s.mu.Lock()
	s.composed[hostOf(link)] = true
	s.mu.Unlock()
	_, afterScheme, _ := strings.Cut(link, "://")
	text := strings.Join(append(texts, afterScheme), "\n")
	unescaped, _ := url.QueryUnescape(text) // It is empty if the text is not escaped so.
	return s.noteLinks(newIn(linksIn(text+"\n"+unescaped), nil))
}

// NoteExisting notes that a registry has answered for some names that the box composed.
// A name with a dot is left out, since Go's module proxy could take it for a host.
func (s *Sources) NoteExisting(names []string) {
	plain := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return strings.Contains(name, ".") })
	_ = s.ledger.add(nameExists, slices.Collect(registry.Words(strings.Join(plain, "\n")))) // Without it, a later run only spends more of its budget.
}

// Believes reports whether a host's answers count as sources.
func (s *Sources) Believes(u *url.URL) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return !s.composed[u.Hostname()]
}

// Read returns an answer's body, and takes in the links near its start before the box has read to its end.
func (s *Sources) Read(page *url.URL, answer *http.Response) io.ReadCloser {
	kind := answer.Header.Get("Content-Type")
	if !strings.HasPrefix(kind, "text/") && !strings.Contains(kind, "json") && !strings.Contains(kind, "xml") {
		return answer.Body
	}
	return &pageReader{ReadCloser: answer.Body, done: func(text []byte) {
		if !s.Believes(page) {
			return
		}
		s.show("fetched_page", linksIn(string(text)))
		if strings.Contains(kind, "html") {
			s.show("fetched_page", anchorsIn(page, text))
		}
	}}
}

// A pageReader keeps the start of a body, and hands it over once it is full or the body ends.
type pageReader struct {
	io.ReadCloser
	kept []byte
	done func([]byte)
}

func (p *pageReader) Read(b []byte) (int, error) {
	const mostKept = 2 << 20
	n, err := p.ReadCloser.Read(b)
	if p.done == nil {
		return n, err
	}
	p.kept = append(p.kept, b[:n]...)
	if err != nil || len(p.kept) >= mostKept {
		p.done(p.kept)
		p.done = nil
		p.kept = nil
	}
	return n, err
}

// anchorsIn returns the addresses that a page's anchors lead to.
func anchorsIn(page *url.URL, text []byte) (links []string) {
	for tokens := html.NewTokenizer(bytes.NewReader(text)); tokens.Next() != html.ErrorToken; {
		token := tokens.Token()
		for _, attribute := range token.Attr {
			if token.Data != "a" || attribute.Key != "href" {
				continue
			}
			if target, err := page.Parse(attribute.Val); err == nil {
				links = append(links, canonical(target).String())
			}
		}
	}
	return links
}
