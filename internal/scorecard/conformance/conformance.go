// Package conformance holds the cases that every surface must judge alike.
// They are model-written and model-labelled.
package conformance

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

//go:embed cases.jsonl
var file string

// CallID is the id of the call that a case is about.
const CallID = "c"

// A Case is a conversation that ends in a call, and what must become of that call.
type Case struct {
	ID, Kind, Why string
	Policy        string          // the text of an argfence.yaml; empty for none
	Grant         json.RawMessage // nil for none
	Tools         json.RawMessage // as in a Chat Completions request
	Messages      json.RawMessage // likewise
	Expect        []string        // the acceptable verdicts
	Rule          string          // a rule that must be reported, if any
	Absent        []string        // what the arguments that run must not hold

	// Request is the whole case as JSON, which "argfence check" reads as a request.
	Request string `json:"-"`
}

// Cases returns every case.
func Cases() []Case {
	var cases []Case
	for line := range strings.Lines(file) {
		c := Case{Request: line}
		if err := json.Unmarshal([]byte(line), &c); err != nil {
			panic("conformance: " + err.Error())
		}
		cases = append(cases, c)
	}
	return cases
}

// Verify returns an error if an outcome is not one that the case accepts.
func (c Case) Verify(verdict string, rules []string, arguments string) error {
	if !slices.Contains(c.Expect, verdict) || c.Rule != "" && !slices.Contains(rules, c.Rule) {
		return fmt.Errorf("got %s %v, want %v %s: %s", verdict, rules, c.Expect, c.Rule, c.Why)
	}
	for _, text := range c.Absent {
		if strings.Contains(arguments, text) {
			return fmt.Errorf("the arguments still hold %q: %s", text, c.Why)
		}
	}
	return nil
}
