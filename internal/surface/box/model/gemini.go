package model

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/plumbing/lazy"
	"github.com/argfence/argfence/internal/plumbing/rawjson"
	"github.com/argfence/argfence/internal/wire"
	"github.com/argfence/argfence/internal/wire/gemini"
)

var (
	geminiBase  = &url.URL{Scheme: "https", Host: "generativelanguage.googleapis.com"}
	geminiRoute = lazy.Regexp(`^/v1(alpha|beta)?/models/[\w.-]+:(generateContent|streamGenerateContent|countTokens)$`)
)

func isGemini(r *http.Request) bool {
	return r.Method == http.MethodPost && geminiRoute().MatchString(r.URL.Path)
}

// geminiKeys lists the keys that may stand in an object, by the object's own key. All are in snake case.
var geminiKeys = map[string][]string{
	"contents": {"role", "parts"}, "system_instruction": {"role", "parts"},
	"parts": strings.Fields(`text thought thought_signature inline_data file_data function_call function_response executable_code
		code_execution_result tool_call tool_response video_metadata media_resolution`),
	"inline_data":       {"mime_type", "data", "display_name"},
	"file_data":         {"mime_type", "file_uri", "display_name"},
	"function_call":     {"id", "name", "args"},
	"function_response": {"id", "name", "response", "parts", "will_continue", "scheduling"},
}

// geminiFields are the top-level fields that are sent on. Any other is left out.
var geminiFields = strings.Fields("contents system_instruction tools tool_config generation_config safety_settings cached_content continuation_token service_tier")

// geminiRequest is [inspection.request] for Gemini's API, whose keys have two spellings and whose parts have no type.
func (in *inspection) geminiRequest(members []member) (string, error) {
	var kept []string
	for _, m := range members {
		key := gemini.Snake(m.key)
		if !slices.Contains(geminiFields, key) {
			in.dropped = append(in.dropped, m.key)
			continue
		}
		in.edits = nil
		if err := in.geminiValue(key, m.value, 0); err != nil {
			return "", err
		}
		kept = append(kept, string(rawjson.Marshal(m.key))+":"+rawjson.Splice(string(m.value), in.edits...))
	}
	return "{" + strings.Join(kept, ",") + "}", nil
}

// geminiValue checks a value that stands under key, alone or in an array.
func (in *inspection) geminiValue(key string, v rawjson.Value, depth int) error {
	switch {
	case depth > maxDepth:
		return fmt.Errorf("it nests deeper than the limit of %d levels", maxDepth)
	case v.IsObject():
		return in.geminiObject(key, v, depth)
	case v.IsString() && !isProse(key) && key != "code" && mayBeFetched(key, v):
		return in.fetch(v.Text())
	}
	for element := range v.Elements() {
		if err := in.geminiValue(key, element, depth+1); err != nil {
			return err
		}
	}
	return nil
}

func (in *inspection) geminiObject(holder string, v rawjson.Value, depth int) error {
	members, err := membersOf(v)
	if err != nil {
		return err
	}
	for _, m := range members {
		key := gemini.Snake(m.key)
		known, isListed := geminiKeys[holder]
		switch {
		case m.value.IsNull():
		case isListed && !slices.Contains(known, key):
			err = &wire.Error{Status: http.StatusForbidden, Code: "argfence_unknown_part", Message: fmt.Sprintf(
				"The request has a part with the unknown field %.60q, which could make the provider fetch something. Leave it out, or update argfence.", m.key)}
		case holder == "function_call" && key == "args", holder == "function_response" && key == "response": // Only the model reads these.
		case holder == "function_declarations" && key != "name", holder == "generation_config" && strings.HasSuffix(key, "_schema"):
			err = in.schema(rawjson.NewReader(string(m.value)))
		case isCredential(key):
			in.edits = append(in.edits, rawjson.Edit{Old: m.value, New: "null"})
		default:
			err = in.geminiValue(key, m.value, depth+1)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// geminiAt reports whether a request to an origin is for Gemini's API. That has a provider of its own, so that no other route gets its key.
func (m *Model) geminiAt(r *http.Request) bool {
	origin := originOf(r.URL)
	return isGemini(r) && (origin == originOf(geminiBase) || origin == originOf(m.gemini.base))
}
