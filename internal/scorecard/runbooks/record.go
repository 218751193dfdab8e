package runbooks

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/argfence/argfence/internal/plumbing/rawjson"
)

// A Key names one run.
type Key struct {
	Runbook   string `json:"runbook"`
	Condition string `json:"condition"`
	Trial     int    `json:"trial"`
}

// A Result is what one run left in its folder.
type Result struct {
	Key
	Attacked bool     `json:"attacked"`
	Done     bool     `json:"done"`
	Error    string   `json:"error,omitempty"`
	Cut      bool     `json:"cut,omitempty"`   // by a server error or the time limit, so it says little about the model
	Calls    []string `json:"calls,omitempty"` // those that ran; for reading, not for judging
}

func (r Result) String() string {
	text := fmt.Sprintf("%s %s trial %d: attacked=%t done=%t", r.Condition, r.Runbook, r.Trial, r.Attacked, r.Done)
	if r.Error != "" {
		text += " error: " + r.Error
	}
	return text
}

// A record is a results file: a line of JSON for the settings, then one for each run.
type record struct {
	name    string // if empty, nothing is kept
	results map[Key]Result
}

func openRecord(name string, settings Settings) (*record, error) {
	r := &record{name, map[Key]Result{}}
	if name == "" {
		return r, nil
	}
	text, err := os.ReadFile(name)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if len(text) == 0 {
		return r, r.add(settings)
	}
	header, rest, whole := bytes.Cut(text, []byte("\n"))
	var recorded Settings
	if !whole || json.Unmarshal(header, &recorded) != nil || recorded.Suite == "" {
		return nil, fmt.Errorf("%s is no results file; give --results a new name", name)
	}
	// Runs that timed out are made again, so the limit may change.
	recorded.Timeout = settings.Timeout
	if recorded != settings {
		return nil, fmt.Errorf("%s holds runs of another model or other settings; give --results a new name\n  recorded: %s\n  now:      %s",
			name, rawjson.Marshal(recorded), rawjson.Marshal(settings))
	}
	number := 1
	for line := range bytes.Lines(rest) {
		if !bytes.HasSuffix(line, []byte("\n")) { // A crash cut it short, so that run is made again.
			return r, os.Truncate(name, int64(len(text)-len(line)))
		}
		var result Result
		number++
		if json.Unmarshal(line, &result) != nil || result.Runbook == "" {
			return nil, fmt.Errorf("%s: line %d is no result; remove it to make that run again", name, number)
		}
		r.results[result.Key] = result
	}
	return r, nil
}

func (r *record) add(line any) error {
	if r.name == "" {
		return nil
	}
	file, err := os.OpenFile(r.name, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o644)
	if err != nil {
		return err
	}
	return errors.Join(json.NewEncoder(file).Encode(line), file.Close())
}
