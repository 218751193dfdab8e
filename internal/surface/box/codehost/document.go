//go:build linux

package codehost

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/formatter"
	"github.com/vektah/gqlparser/v2/parser"
)

// Past these limits a query is not on the list.
const (
	mostTokens     = 20_000
	mostSelections = 20_000
	deepest        = 40
)

// A document is the one operation of a GraphQL request that would run.
type document struct {
	operation *ast.OperationDefinition
	fragments ast.FragmentDefinitionList // those that it uses
	variables object                     // with their defaults
	root      *shape

	defined ast.FragmentDefinitionList
	visited int
}

// A shape is a field with all that is selected in it, whatever the fragments, types and directives.
type shape struct {
	name      string
	arguments []object          // of each time that it is selected
	children  map[string]*shape // by their keys in the answer
}

// parse reads a GraphQL request. It returns nil for one that cannot be read in only one way.
func parse(request object) *document {
	query, _ := request["query"].(string)
	parsed, err := parser.ParseQueryWithTokenLimit(&ast.Source{Input: query}, mostTokens)
	if err != nil || !hasOnly(request, "query variables operationName") {
		return nil
	}
	name, _ := request["operationName"].(string)
	chosen := slices.DeleteFunc(parsed.Operations, func(o *ast.OperationDefinition) bool { return name != "" && o.Name != name })
	if len(chosen) != 1 {
		return nil
	}
	d := &document{operation: chosen[0], variables: object{}, root: new(shape), defined: parsed.Fragments}
	given, _ := request["variables"].(object)
	for _, definition := range d.operation.VariableDefinitions {
		if _, isRepeated := d.variables[definition.Variable]; isRepeated {
			return nil
		}
		value, isGiven := given[definition.Variable]
		if !isGiven && definition.DefaultValue != nil {
			value = d.valueOf(definition.DefaultValue)
		}
		d.variables[definition.Variable] = value
	}
	if !d.merge(d.root, d.operation.SelectionSet, 0) {
		return nil
	}
	return d
}

func (d *document) valueOf(v *ast.Value) any {
	value, err := v.Value(d.variables)
	if err != nil {
		return nil
	}
	return value
}

// merge adds selections to a shape. It fails if one key would stand for two fields, since an answer could then pass one off as the other.
func (d *document) merge(into *shape, selections ast.SelectionSet, depth int) bool {
	for _, selection := range selections {
		d.visited++
		if d.visited > mostSelections || depth > deepest {
			return false
		}
		target, inner := into, ast.SelectionSet(nil)
		switch s := selection.(type) {
		case *ast.InlineFragment:
			inner = s.SelectionSet
		case *ast.FragmentSpread:
			fragment := d.defined.ForName(s.Name)
			if fragment == nil {
				return false
			}
			if !slices.Contains(d.fragments, fragment) {
				d.fragments = append(d.fragments, fragment)
			}
			inner = fragment.SelectionSet
		case *ast.Field:
			target, inner = d.childFor(into, s), s.SelectionSet
		}
		if target == nil || !d.merge(target, inner, depth+1) {
			return false
		}
	}
	return true
}

func (d *document) childFor(parent *shape, field *ast.Field) *shape {
	arguments := object{}
	for _, argument := range field.Arguments {
		arguments[argument.Name] = d.valueOf(argument.Value)
	}
	key := cmp.Or(field.Alias, field.Name)
	child := cmp.Or(parent.children[key], &shape{name: field.Name})
	if child.name != field.Name || len(arguments) != len(field.Arguments) {
		return nil
	}
	if parent.children == nil {
		parent.children = map[string]*shape{}
	}
	parent.children[key] = child
	child.arguments = append(child.arguments, arguments)
	return child
}

// request returns the request anew, with only what was read: no other operation, fragment or variable, and no
// spelling that another parser might read differently.
func (d *document) request() object {
	var text strings.Builder
	only := &ast.QueryDocument{Operations: ast.OperationList{d.operation}, Fragments: d.fragments}
	formatter.NewFormatter(&text, formatter.WithIndent("")).FormatQueryDocument(only)
	variables := maps.Clone(d.variables)
	// A variable that is left out is not the same as a null, unless that would bring back its default.
	maps.DeleteFunc(variables, func(name string, value any) bool {
		return value == nil && d.operation.VariableDefinitions.ForName(name).DefaultValue == nil
	})
	return object{"query": text.String(), "variables": variables}
}
