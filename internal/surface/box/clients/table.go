package clients

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/argfence/argfence/internal/plumbing/textfile"
)

// A table is an object of a settings file.
type table = map[string]any

// maxSettings allows for Claude Code's state file, which grows with use.
const maxSettings = 64 << 20

// readTable reads a JSON or TOML file of the user's. A missing or blank file is an empty table.
func readTable(name string) (table, error) {
	t := table{}
	text, err := textfile.ReadUpTo(name, maxSettings)
	if errors.Is(err, fs.ErrNotExist) || err == nil && strings.TrimSpace(text) == "" {
		return t, nil
	}
	if err != nil {
		return nil, err
	}
	if strings.HasSuffix(name, ".toml") {
		_, err = toml.Decode(text, &t)
		if fault, ok := errors.AsType[toml.ParseError](err); ok { // Its own message may quote a key.
			err = fmt.Errorf("line %d is not valid TOML", fault.Position.Line)
		}
	} else {
		t, err = parseJSON(text)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w; mend that file", name, err)
	}
	return t, nil
}

func parseJSON(text string) (table, error) {
	var t table
	if json.Unmarshal([]byte(text), &t) == nil && t != nil { // This is much quicker for a large file.
		return t, nil
	}
	value, err := textfile.ParseJSON(text)
	if err != nil {
		return nil, err
	}
	value.Standardize()
	if json.Unmarshal(value.Pack(), &t) != nil || t == nil {
		return nil, errors.New("it is not a JSON object")
	}
	return t, nil
}

// tableAt returns the table under a path of keys, or nil.
func tableAt(t table, keys ...string) table {
	for _, key := range keys {
		t, _ = t[key].(table)
	}
	return t
}

func textAt(t table, key string) string {
	text, _ := t[key].(string)
	return text
}

// pick returns the listed settings of t. A path has its keys joined by dots, where * stands
// for any key. It never selects a whole table, so a key that nobody listed cannot come along.
func pick(t table, paths ...string) table {
	picked := table{}
	for _, path := range paths {
		copyPath(picked, t, strings.Split(path, "."))
	}
	return picked
}

func copyPath(to, from table, path []string) {
	for key, value := range from {
		if key != path[0] && path[0] != "*" {
			continue
		}
		inner, isTable := value.(table)
		if len(path) == 1 && isPlain(value) {
			to[key] = value
		} else if len(path) > 1 && isTable {
			copyPath(subtable(to, key), inner, path[1:])
		}
	}
}

// subtable returns the table under key, and adds one if there is none.
func subtable(t table, key string) table {
	inner, ok := t[key].(table)
	if !ok {
		inner = table{}
		t[key] = inner
	}
	return inner
}

// isPlain reports whether a value is a number, a switch, a text with no secret, or a list of those.
func isPlain(value any) bool {
	switch v := value.(type) {
	case bool, float64, int64:
		return true
	case string:
		return withoutSecrets(v) == v
	case []any:
		for _, item := range v {
			if !isPlain(item) {
				return false
			}
		}
		return true
	}
	return false
}
