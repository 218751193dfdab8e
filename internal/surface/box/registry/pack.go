package registry

import (
	_ "embed"
	"regexp"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"
)

//go:embed packs.yaml
var packsYAML string

// A pack describes one service. A registry has several under one name, since
// its index and its files are often at different addresses.
type pack struct {
	Name      string
	Role      string              // The kind of mirror that serves the same routes.
	IsSite    bool                `yaml:"isSite"` // It has pages, not packages, so nothing is learnt from it.
	Bases     []string            // The public addresses under which the routes lie.
	Downloads []string            // Where a redirect may lead, besides the same origin.
	Variables map[string]string   // A pattern for each variable of the routes.
	Choices   map[string][]string // Variables with a few fixed values, which are not parts.
	Fixed     []string            // Values that the tools ask for by themselves, which are not parts either.
	CodeHosts []string            `yaml:"codeHosts"` // The hosts to which a new {module} may send the service.
	Routes    []route
	Noise     []string // Paths that no install needs.
	Manifests []string // Patterns for the ends of the paths of lockfiles and manifests.

	patterns map[string]func() *regexp.Regexp
}

// A route is one shape of request.
type route struct {
	Path   string   // A template, as route.go describes.
	Accept []string // The Accept headers that may be sent. The last is the default.
	Learn  string   // The key in learners of the answer's format.
	Listed bool     // The path is arbitrary, so the whole address must have been listed somewhere.
}

// shipped parses the packs on first use. They are part of the program, so a
// fault in them is the programmer's.
var shipped = sync.OnceValue(func() []*pack {
	var packs []*pack
	decoder := yaml.NewDecoder(strings.NewReader(packsYAML))
	decoder.KnownFields(true)
	if err := decoder.Decode(&packs); err != nil {
		panic(err)
	}
	for _, p := range packs {
		p.patterns = map[string]func() *regexp.Regexp{}
		for name, pattern := range p.Variables {
			p.patterns[name] = lazyPattern(`^(?:` + pattern + `)$`)
		}
	}
	return packs
})

func lazyPattern(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
