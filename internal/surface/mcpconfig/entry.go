package mcpconfig

import (
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/joho/godotenv"
	"github.com/tailscale/hujson"

	"github.com/argfence/argfence/internal/plumbing/textfile"
)

// An entryReader reads one entry, and keeps its first fault.
type entryReader struct {
	*document
	entry *hujson.Value
	err   error
}

func (r *entryReader) fail(at *hujson.Value, format string, args ...any) {
	if r.err == nil {
		r.err = fmt.Errorf("line %d: %w", r.line(at), fmt.Errorf(format, args...))
	}
}

var (
	fieldKinds = map[string]hujson.Kind{
		"type": '"', "command": '"', "url": '"', "cwd": '"', "envFile": '"', "args": '[', "env": '{', "headers": '{',
	}
	kindNames = map[hujson.Kind]string{'"': "a string", '[': "a list of strings", '{': "an object of strings"}

	// unsupported are the keys whose work only the client can do.
	unsupported = []string{"headersHelper", "sandboxEnabled"}

	// transports maps each type to the key that it needs.
	transports = map[string]string{
		"stdio": "command", "local": "command",
		"http": "url", "streamable-http": "url", "streamablehttp": "url", "sse": "url",
	}
)

// check reports what is wrong with an entry whatever its variables hold.
func (d *document) check(entry *hujson.Value) error {
	r := entryReader{document: d, entry: entry}
	for _, field := range members(entry) {
		key, value := name(field), &field.Value
		if kind, known := fieldKinds[key]; known && value.Value.Kind() != 'n' && (value.Value.Kind() != kind || isNested(value)) {
			r.fail(value, "%q must be %s", key, kindNames[kind])
		}
		if key == "oauth" || key == "auth" {
			r.checkOAuth(key, value)
		}
		if slices.Contains(unsupported, key) && !slices.Contains([]string{"null", "false"}, minimal(*value)) {
			r.fail(value, "the gateway does not support %q", key)
		}
	}
	has := func(key string) bool { return text(find(entry, key)) != "" }
	if has("command") == has("url") {
		r.fail(entry, `a server needs either a "command" or a "url"`)
	}
	if kind := find(entry, "type"); has("type") {
		if needs, known := transports[strings.ToLower(text(kind))]; !known {
			r.fail(kind, `"type" must be stdio, http or sse`)
		} else if !has(needs) {
			r.fail(kind, "a server of this type needs a %q", needs)
		}
	}
	return r.err
}

func isNested(v *hujson.Value) bool {
	for inner := range v.All() {
		if _, flat := inner.Value.(hujson.Literal); inner != v && !flat {
			return true
		}
	}
	return false
}

func (d *document) server(entry *hujson.Value, vars scope) (Server, error) {
	r := entryReader{document: d, entry: entry, err: d.check(entry)}
	if r.err != nil {
		return Server{}, r.err
	}
	var s Server
	if text(find(entry, "url")) != "" {
		s = r.remote(vars)
	} else {
		s = r.local(vars)
	}
	return s, r.err
}

func (r *entryReader) remote(vars scope) Server {
	vars.strict = true
	address := find(r.entry, "url")
	s := Server{URL: r.fill(address, vars), Headers: r.table("headers", vars), SSE: strings.EqualFold(text(find(r.entry, "type")), "sse")}
	s.OAuth = r.oauth(vars)
	if u, err := url.Parse(s.URL); err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		r.fail(address, `"url" must start with http:// or https://`)
	}
	return s
}

func (r *entryReader) local(vars scope) Server {
	command := find(r.entry, "command")
	s := Server{Command: vars.untilde(r.fill(command, vars)), Dir: vars.dir, Env: r.table("env", vars)}
	if s.Command == "" {
		r.fail(command, `"command" is empty once its variables are filled in`)
	}
	if args := find(r.entry, "args"); texts(args) != nil {
		for _, arg := range args.Value.(*hujson.Array).Elements {
			s.Args = append(s.Args, r.fill(&arg, vars))
		}
	}
	if dir := r.fill(find(r.entry, "cwd"), vars); dir != "" {
		s.Dir = vars.path(dir)
	}
	at := find(r.entry, "envFile")
	if file := r.fill(at, vars); file != "" {
		env, err := readEnvFile(vars.path(file))
		if err != nil {
			r.fail(at, `"envFile": %w`, err)
			return s
		}
		maps.Copy(env, s.Env)
		s.Env = env
	}
	return s
}

func readEnvFile(path string) (map[string]string, error) {
	content, err := textfile.Read(path)
	if err != nil {
		return nil, err
	}
	// The library would expand $NAME, which would corrupt a password that has a dollar sign. The clients
	// do not expand it.
	const dollar = "\x00"
	env, err := godotenv.Unmarshal(strings.ReplaceAll(content, "$", dollar))
	if _, unnamed := env[""]; err != nil || unnamed {
		return nil, &os.PathError{Op: "read", Path: path, Err: errors.New("each line must be NAME=value")}
	}
	for key, value := range env {
		env[key] = strings.ReplaceAll(value, dollar, "$")
	}
	return env, nil
}

func (r *entryReader) fill(v *hujson.Value, vars scope) string {
	filled, err := vars.expand(text(v))
	if err != nil {
		r.fail(v, "%w", err)
	}
	return filled
}

// table reads an object of strings. A null leaves its key out.
func (r *entryReader) table(key string, vars scope) (table map[string]string) {
	for _, m := range members(find(r.entry, key)) {
		if table == nil {
			table = map[string]string{}
		}
		if m.Value.Value.Kind() != 'n' {
			table[name(m)] = r.fill(&m.Value, vars)
		}
	}
	return table
}
