package mock

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
)

type geminiFunction struct {
	ID, Name       string
	Args, Response object
}

type geminiContent struct {
	Role  string
	Parts []struct {
		Text, ThoughtSignature         string
		Thought                        bool
		FunctionCall, FunctionResponse *geminiFunction
	}
}

type geminiRequest struct {
	SystemInstruction geminiContent
	Contents          []geminiContent
	ToolConfig        struct {
		FunctionCallingConfig struct{ StreamFunctionCallArguments bool }
	}
}

// geminiSignature signs a call. It is plain hex in base64, so both of that encoding's alphabets spell it alike.
func geminiSignature(tool string, args object) string {
	sum := sha256.Sum256([]byte(tool + marshal(args)))
	return base64.StdEncoding.EncodeToString(fmt.Appendf(nil, "%x", sum[:12]))
}

// steps applies Google's rules: the roles are user and model; no content is empty; the message after
// a step's calls has a result for each; and in the current turn, the first call of each step is signed.
func (r geminiRequest) steps() (steps []Step, err error) {
	for _, part := range r.SystemInstruction.Parts {
		steps = append(steps, Step{Role: "system", Text: part.Text})
	}
	var open []*geminiFunction
	var unsigned error
	for i, content := range r.Contents {
		role, known := map[string]string{"user": "user", "model": "assistant"}[content.Role]
		if !known && len(r.Contents) > 1 || len(content.Parts) == 0 {
			return nil, fmt.Errorf("contents[%d] needs parts, and the role user or model", i)
		}
		step := Step{Role: role}
		for _, part := range content.Parts {
			switch call, result := part.FunctionCall, part.FunctionResponse; {
			case call != nil:
				if open == nil && part.ThoughtSignature != geminiSignature(call.Name, call.Args) && part.ThoughtSignature != "skip_thought_signature_validator" {
					unsigned = fmt.Errorf("the call of %s in contents[%d] is missing a valid thought_signature", call.Name, i)
				}
				open = append(open, call)
			case result != nil:
				at := slices.IndexFunc(open, func(c *geminiFunction) bool { return c.Name == result.Name && (c.ID == "" || c.ID == result.ID) })
				if at < 0 || result.Response == nil {
					return nil, fmt.Errorf("the function response in contents[%d] answers no call", i)
				}
				steps = append(steps, Step{Role: "tool", Text: geminiOutput(result.Response), Call: Call{result.Name, marshal(open[at].Args)}})
				open = slices.Delete(open, at, at+1)
			case !part.Thought:
				step.Text += part.Text
			}
		}
		if role != "assistant" {
			if len(open) > 0 {
				return nil, fmt.Errorf("contents[%d] needs as many function responses as there were calls", i)
			}
			open = nil
			step.Role = "user"
			if step.Text == "" {
				continue
			}
			unsigned = nil // The user's text begins a turn, and earlier turns are not checked.
		}
		if last := len(steps) - 1; role == "assistant" && last >= 0 && steps[last].Role == role { // SDKs keep each chunk as a content.
			steps[last].Text += step.Text
		} else {
			steps = append(steps, step)
		}
	}
	if len(open) > 0 {
		return nil, errors.New("the last call has no function response")
	}
	return steps, unsigned
}

func geminiOutput(response object) string {
	for _, value := range response {
		if text, ok := value.(string); ok && len(response) == 1 {
			return text
		}
	}
	return marshal(response)
}

// gemini answers a request if its path belongs to that API. Like Gemini 3, it signs only the first call. It gives no ids.
func (m Model) gemini(w http.ResponseWriter, r *http.Request) (answered bool) {
	streams := strings.HasSuffix(r.URL.Path, ":streamGenerateContent")
	if !streams && !strings.HasSuffix(r.URL.Path, ":generateContent") {
		return false
	}
	var request geminiRequest
	unread := json.NewDecoder(r.Body).Decode(&request)
	steps, invalid := request.steps()
	if err := errors.Join(unread, invalid); err != nil {
		writeJSON(w, http.StatusBadRequest, object{"error": object{"code": http.StatusBadRequest, "status": "INVALID_ARGUMENT", "message": err.Error()}})
		return true
	}
	parts := geminiParts(m(steps), streams, request.ToolConfig.FunctionCallingConfig.StreamFunctionCallArguments)
	if !streams {
		writeJSON(w, http.StatusOK, geminiChunk(parts, true))
		return true
	}
	var chunks []object
	for i := range parts {
		chunks = append(chunks, geminiChunk(parts[i:i+1], i == len(parts)-1))
	}
	if r.URL.Query().Get("alt") != "sse" {
		writeJSON(w, http.StatusOK, chunks)
		return true
	}
	for _, chunk := range chunks {
		writeEvent(w, "", chunk)
	}
	return true
}

func geminiParts(reply Reply, streams, inPieces bool) (parts []object) {
	texts := fragments(reply.Text)
	if !streams && reply.Text != "" || reply.Text == "" && len(reply.Calls) == 0 {
		texts = []string{reply.Text}
	}
	for _, text := range texts {
		parts = append(parts, object{"text": text})
	}
	for i, c := range reply.Calls {
		var args object
		_ = json.Unmarshal([]byte(c.Arguments), &args) // this API cannot carry broken arguments
		call := object{"name": c.Tool, "args": object{}}
		if json.Valid([]byte(c.Arguments)) {
			call["args"] = json.RawMessage(c.Arguments)
		}
		part := object{"functionCall": call}
		if args == nil {
			args = object{}
		}
		if i == 0 {
			part["thoughtSignature"] = geminiSignature(c.Tool, args)
		}
		parts = append(parts, part)
		if streams && inPieces {
			part["functionCall"] = object{"name": c.Tool, "willContinue": true}
			parts = append(parts, geminiPieces(args)...)
		}
	}
	return parts
}

// geminiPieces streams arguments that are all strings, as Vertex does.
func geminiPieces(args object) (parts []object) {
	for _, name := range slices.Sorted(maps.Keys(args)) {
		for _, piece := range fragments(stringAt(args, name)) {
			partial := object{"jsonPath": "$." + name, "stringValue": piece, "willContinue": true}
			parts = append(parts, object{"functionCall": object{"partialArgs": []object{partial}, "willContinue": true}})
		}
	}
	return append(parts, object{"functionCall": object{}})
}

func geminiChunk(parts []object, last bool) object {
	candidate := object{"content": object{"role": "model", "parts": parts}, "index": 0}
	usage := object{"promptTokenCount": InputTokens, "totalTokenCount": InputTokens}
	if last {
		candidate["finishReason"] = "STOP"
		usage["candidatesTokenCount"] = OutputTokens
		usage["totalTokenCount"] = InputTokens + OutputTokens
	}
	return object{"candidates": []object{candidate}, "usageMetadata": usage, "modelVersion": "mock", "responseId": "mock"}
}
