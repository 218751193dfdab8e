package core_test

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"go.yaml.in/yaml/v3"

	"github.com/argfence/argfence/internal/core"
)

const schemaFile = "../../docs/argfence.schema.json"

// The parser lists the valid keys of each mapping when it meets an unknown one.
func TestSchemaHasTheParsersKeys(t *testing.T) {
	type object struct{ Properties map[string]json.RawMessage }
	var schema struct {
		object
		Definitions map[string]object
	}
	data, err := os.ReadFile(schemaFile)
	if err == nil {
		err = json.Unmarshal(data, &schema)
	}
	if err != nil {
		t.Fatal(err)
	}
	for policy, described := range map[string]object{
		`{zzzzzz: 1}`:                            schema.object,
		`{tools: {t: {zzzzzz: 1}}}`:              schema.Definitions["tool"],
		`{tools: {t: {args: {a: {zzzzzz: 1}}}}}`: schema.Definitions["argument"],
		`{tools: {t: {result: {zzzzzz: 1}}}}`:    schema.Definitions["result"],
	} {
		_, err := core.ParsePolicy([]byte(policy))
		if want := "valid: " + strings.Join(slices.Sorted(maps.Keys(described.Properties)), ", "); err == nil || !strings.HasSuffix(err.Error(), want) {
			t.Errorf("%s: the parser says %v; the schema, %s", policy, err, want)
		}
	}
}

func TestSchemaAcceptsThePoliciesThatShip(t *testing.T) {
	schema, err := jsonschema.NewCompiler().Compile(schemaFile)
	if err != nil {
		t.Fatal(err)
	}
	validate := func(text []byte) error {
		var policy any
		if err := yaml.Unmarshal(text, &policy); err != nil {
			return err
		}
		return schema.Validate(policy)
	}
	packs, _ := filepath.Glob("../../packs/*.yaml")
	benchmarks, _ := filepath.Glob("../../bench/policies/*.yaml")
	if packs == nil || benchmarks == nil {
		t.Fatal("found no policies")
	}
	for _, name := range append(packs, benchmarks...) {
		text, err := os.ReadFile(name)
		if err == nil {
			err = validate(text)
		}
		if err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
	if validate([]byte(`{version: 1, tools: {t: {effect: reed}}}`)) == nil {
		t.Error("the schema accepts an unknown effect")
	}
}
