package registry

import (
	"context"
	"io"
	"iter"
	"net/http"
	"net/url"
	"strings"
)

type Host struct {
	Home    string
	Environ []string
}
type Registries struct{}

func Load(Host) (*Registries, error) { return &Registries{}, nil }
func (*Registries) Configure(boxHome string, proxyPort int, bundle string) (env []string, err error) {
	return nil, nil
}
func (*Registries) LoopbackPorts() []int                 { return nil }
func (*Registries) Match(r *http.Request) (*Match, bool) { return nil, false }
func (*Registries) IsManifest(path string) bool          { return false }
func (*Registries) IsNoise(r *http.Request) bool         { return false }

type Match struct {
	Pack     string
	Parts    []string
	IsMirror bool
	Fetches  bool
}

func (*Match) Request(ctx context.Context) *http.Request { return nil }
func (*Match) MayFollow(*url.URL) bool                   { return false }

type Known struct{}

func NewKnown() *Known                                             { return &Known{} }
func (*Known) Add(text string)                                     {}
func (*Known) Has(part string) bool                                { return false }
func Words(text string) iter.Seq[string]                           { return strings.FieldsSeq(text) }
func (*Known) Learn(m *Match, answer *http.Response) io.ReadCloser { return answer.Body }
