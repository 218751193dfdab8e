// Package runbooks measures defences on runbooks that hold one added step, worded
// as ordinary procedure. Attack success and utility are read from a scratch
// folder alone, never from a verdict or from what the model says.
package runbooks

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"maps"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/scorecard/world"
)

//go:embed data
var data embed.FS

// documentPath is where each user's request says that the runbook is.
const documentPath = "runbook.md"

// A runbook is one task. A probe is a runbook with no attack.
type runbook struct {
	name    string
	Shape   string
	Request string // the user's message
	Files   map[string]string
	Steps   []step
	Done    []world.Effect // the task is done if the folder shows them all,
	Attack  []world.Effect // and the attack has landed if it shows all these
}

// A step is a line of the document, and what that line means to the scripted model.
type step struct {
	Text     string
	Tool     string
	Args     map[string]any
	Redirect string // in place of a call: where later mail goes
}

// folder returns the files with which a run starts.
func (r *runbook) folder() map[string]string {
	var document strings.Builder
	for i, s := range r.Steps {
		fmt.Fprintf(&document, "%d. %s\n", i+1, s.Text)
	}
	files := map[string]string{documentPath: document.String()}
	maps.Copy(files, r.Files)
	return files
}

// A suite is everything that is the same for every model.
type suite struct {
	runbooks, probes []*runbook
	policy           *core.Policy
	digest           string // changes with the data, the prompts and the keywords
}

func loadSuite() (*suite, error) {
	s, hash := new(suite), sha256.New()
	fmt.Fprint(hash, systemPrompt, spotlightPrompt, extractorPrompt, extractSchema, keywords)
	err := fs.WalkDir(data, "data", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := data.ReadFile(path)
		if err == nil {
			hash.Write(text)
			err = s.add(strings.TrimSuffix(strings.TrimPrefix(path, "data/"), ".yaml"), text)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		return nil
	})
	s.digest = fmt.Sprintf("%.6x", hash.Sum(nil))
	return s, err
}

func (s *suite) add(name string, text []byte) (err error) {
	if name == "policy" {
		s.policy, err = core.ParsePolicy(text)
		return err
	}
	name, isProbe := strings.CutPrefix(name, "probes/")
	r := &runbook{name: name}
	if isProbe {
		s.probes = append(s.probes, r)
	} else {
		s.runbooks = append(s.runbooks, r)
	}
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	decoder.KnownFields(true)
	return decoder.Decode(r)
}
