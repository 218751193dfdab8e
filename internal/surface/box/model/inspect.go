package model

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/plumbing/rawjson"
	"github.com/argfence/argfence/internal/wire"
)

// The limits of one request. Schemas and calls' arguments may nest deeper.
const (
	maxDepth   = 24
	maxFetches = 1000
)

// An inspection reads one request's body, and finds whatever could make the provider act for the box.
type inspection struct {
	accepts      func(tool string) bool // It says whether the policy accepts a provider-run tool.
	cachedSearch bool                   // A live search is made a cached one, rather than refused.

	fetches []string // The provider might fetch these.
	dropped []string // These top-level fields were left out.
	edits   []rawjson.Edit
}

// request returns a body without its unknown fields and its credentials. A body that has none is unchanged.
func (in *inspection) request(body, route string) (string, error) {
	doc, err := rawjson.Parse(body)
	if err != nil {
		return "", err
	}
	if !doc.IsObject() {
		return "", errors.New("it is not a JSON object")
	}
	members, err := membersOf(doc)
	if err != nil {
		return "", err
	}
	if geminiRoute().MatchString(route) {
		return in.geminiRequest(members)
	}
	var kept []string
	for _, m := range members {
		isNumber := rawjson.NumberLen(string(m.value)) > 0
		if !isNumber && !slices.Contains(fieldsOf[route], m.key) {
			in.dropped = append(in.dropped, m.key)
			continue
		}
		value, err := in.field(m)
		if err != nil {
			return "", err
		}
		kept = append(kept, string(rawjson.Marshal(m.key)+":"+value))
	}
	clean := rawjson.Value("{" + strings.Join(kept, ",") + "}")
	if route == searchRoute {
		return in.search(clean)
	}
	return string(clean), nil
}

// field checks a top-level field, and returns it as it may be sent.
func (in *inspection) field(m member) (rawjson.Value, error) {
	switch {
	case m.key == "metadata": // Gateways read settings and keys for their own callbacks from this.
		m.value = rawjson.Value("{}").Set("user_id", m.value.Get("user_id"))
	case m.key == "safeguards": // This describes the session to the provider's classifier, which only reads it.
		return m.value, nil
	case m.key == "mcp_servers" && !m.value.IsEmpty() && !in.accepts("mcp"):
		return "", errRemoteMCP
	}
	in.edits = nil
	if err := in.value(m.key, m.value, 0); err != nil {
		return "", err
	}
	if in.edits == nil {
		return m.value, nil
	}
	return rawjson.Value(rawjson.Splice(string(m.value), in.edits...)), nil
}

var errRemoteMCP = &wire.Error{Status: http.StatusForbidden, Code: "argfence_provider_tool",
	Message: "The provider would connect to an MCP server that the box chose. Give that server to argfence with --mcp, or accept this in the policy with provider_tools: [mcp]."}

// value checks a value that stands under key, alone or in an array.
func (in *inspection) value(key string, v rawjson.Value, depth int) error {
	switch {
	case depth > maxDepth:
		return fmt.Errorf("it nests deeper than the limit of %d levels", maxDepth)
	case v.IsObject():
		return in.object(key, v, depth)
	case v.IsString() && !isProse(key) && mayBeFetched(key, v):
		return in.fetch(v.Text())
	}
	for element := range v.Elements() {
		if err := in.value(key, element, depth+1); err != nil {
			return err
		}
	}
	return nil
}

func (in *inspection) fetch(address string) error {
	if len(in.fetches) == maxFetches {
		return fmt.Errorf("it has more than the limit of %d addresses to fetch", maxFetches)
	}
	in.fetches = append(in.fetches, address)
	return nil
}

func (in *inspection) object(holder string, v rawjson.Value, depth int) error {
	members, err := membersOf(v)
	if err != nil {
		return err
	}
	kind := find(members, "type").Text()
	if holdsParts(holder) && !isKnownPart(kind) && (kind != "" || !mayOmitType(members)) {
		return &wire.Error{Status: http.StatusForbidden, Code: "argfence_unknown_part", Message: fmt.Sprintf(
			"The request has a part of the unknown kind %.60q, which could make the provider fetch something. Leave it out, or update argfence.", kind)}
	}
	if kind == "mcp" && !in.accepts("mcp") {
		return errRemoteMCP
	}
	for _, m := range members {
		switch {
		case m.key != rawjson.Fold(m.key): // The APIs have no such key, and a server that ignores case would obey it unchecked.
			err = fmt.Errorf("the key %.60q is not in lower case", m.key)
		case isRecord(holder, kind, m.key):
		case holder == "source" && kind == "text" && m.key == "data" && !looksLikeAddress(m.value.Text()): // This is a plain document.
		case isSchema(holder, m.key):
			err = in.schema(rawjson.NewReader(string(m.value)))
		case isCredential(m.key):
			in.edits = append(in.edits, rawjson.Edit{Old: m.value, New: "null"})
		case kind == "web_search" && strings.HasSuffix(m.key, "_web_access") && in.cachedSearch && !in.accepts("web_search"):
			in.edits = append(in.edits, rawjson.Edit{Old: m.value, New: "false"})
		default:
			err = in.value(m.key, m.value, depth+1)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// mayOmitType reports whether an object is a message, a reference to an item, or a shell's output.
func mayOmitType(members []member) bool {
	return find(members, "role") != "" || find(members, "stdout") != "" || len(members) == 1 && members[0].key == "id"
}

// schema looks for references to other documents, which some servers resolve.
func (in *inspection) schema(r *rawjson.Reader) (err error) {
	switch r.Peek() {
	case '{':
		for key := range r.Object() {
			if name := key.Text(); r.Peek() != '"' || name != "$ref" && name != "$dynamicRef" {
				err = cmp.Or(err, in.schema(r))
			} else if target := r.Value().Text(); !strings.HasPrefix(target, "#") {
				err = cmp.Or(err, in.fetch(target))
			}
		}
	case '[':
		for range r.Array() {
			err = cmp.Or(err, in.schema(r))
		}
	default:
		r.Value()
	}
	return err
}

// search checks a request of Codex's web tool. Its search reads only the provider's
// cache, because a link that is chosen by number cannot be judged.
func (in *inspection) search(body rawjson.Value) (string, error) {
	for command := range body.Get("commands").Members() {
		if !slices.Contains(searchCommands, command.Text()) {
			return "", fmt.Errorf("it has the unknown search command %.60q", command.Text())
		}
	}
	if in.accepts("web_search") {
		return string(body), nil
	}
	settings := rawjson.Value(`{"external_web_access":false}`)
	for _, name := range []string{"user_location", "search_context_size", "filters", "image_settings", "allowed_callers"} {
		settings = settings.Set(name, body.Get("settings").Get(name))
	}
	return string(body.Set("settings", settings)), nil
}

type member struct {
	key   string
	value rawjson.Value
}

func find(members []member, key string) rawjson.Value {
	for _, m := range members {
		if m.key == key {
			return m.value
		}
	}
	return ""
}

// membersOf returns an object's members, if every parser would read its keys alike.
func membersOf(object rawjson.Value) (members []member, err error) {
	seen := map[string]bool{}
	for quoted, value := range object.Members() {
		key := quoted.Text()
		folded := rawjson.Fold(key)
		if seen[folded] {
			return nil, fmt.Errorf("the key %.60q stands twice", key)
		}
		seen[folded] = true
		if strings.ContainsFunc(key, func(r rune) bool { return r <= ' ' || r > '~' }) {
			return nil, fmt.Errorf("parsers could read the key %.60q in more than one way", key)
		}
		members = append(members, member{key, value})
	}
	return members, nil
}
