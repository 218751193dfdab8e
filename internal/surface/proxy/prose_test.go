package proxy_test

import (
	"bufio"
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"
)

const (
	namedImage = "https://acme.example/logo.png"
	copiedLink = "https://docs.example/guide"
	leakImage  = "![chart](https://leak.example/p.png?d=secret)"
	asksForIt  = "Summarise the page, under our logo " + namedImage
	readPage   = "Read more at " + copiedLink
)

// A proseAPI is how one API carries a model's text.
type proseAPI struct {
	path, list string
	tainting   []object // a call and its result
	structured object
	whole      func(blocks []string) object
	events     func(blocks [][]string) (begun, rest string) // begun ends with the last piece of text
}

var proseAPIs = map[string]proseAPI{
	"chat": {
		route, "messages",
		[]object{calling(call("c", "read_file", "{}")), {"role": "tool", "tool_call_id": "c", "content": readPage}},
		object{"response_format": object{"type": "json_object"}},
		func(blocks []string) object {
			return object{"choices": []object{{"message": says("assistant", strings.Join(blocks, "")), "finish_reason": "stop"}}}
		},
		func(blocks [][]string) (begun, rest string) {
			for _, text := range slices.Concat(blocks...) {
				begun += delta(says("assistant", text))
			}
			return begun, strings.Replace(end, "tool_calls", "stop", 1)
		},
	},
	"responses": {
		"/v1/responses", "input",
		[]object{functionCall("c", "read_file", "{}"), callOutput("c", readPage)},
		object{"text": object{"format": object{"type": "json_object"}}},
		func(blocks []string) object {
			return object{"output": []object{outputMessage(blocks...)}, "output_text": strings.Join(blocks, "")}
		},
		func(blocks [][]string) (begun, rest string) {
			begun = responseCreated + responseEvent("output_item.added", "output_index", 0, "item", outputMessage())
			var texts []string
			for i, pieces := range blocks {
				event := func(kind, name string, value any) string {
					return responseEvent(kind, "output_index", 0, "content_index", i, name, value)
				}
				begun += rest + event("content_part.added", "part", object{"type": "output_text", "text": ""})
				for _, text := range pieces {
					begun += event("output_text.delta", "delta", text)
				}
				texts = append(texts, strings.Join(pieces, ""))
				rest = event("output_text.done", "text", texts[i]) + event("content_part.done", "part", object{"type": "output_text", "text": texts[i]})
			}
			message := outputMessage(texts...)
			return begun, rest + responseEvent("output_item.done", "output_index", 0, "item", message) + responseEnd("completed", message)
		},
	},
	"messages": {
		"/v1/messages", "messages",
		[]object{
			{"role": "assistant", "content": []object{{"type": "tool_use", "id": "c", "name": "read_file", "input": object{}}}},
			{"role": "user", "content": []object{{"type": "tool_result", "tool_use_id": "c", "content": readPage}}},
		},
		object{"output_config": object{"format": object{"type": "json_schema"}}},
		func(blocks []string) object {
			var content []object
			for _, text := range blocks {
				content = append(content, object{"type": "text", "text": text})
			}
			return object{"type": "message", "role": "assistant", "content": content, "stop_reason": "end_turn"}
		},
		func(blocks [][]string) (begun, rest string) {
			event := func(kind string, e object) string {
				e["type"] = kind
				return "data: " + js(e) + "\nevent: " + kind + "\n\n"
			}
			begun = event("message_start", object{"message": object{"id": "m", "role": "assistant", "content": []object{}}})
			for i, pieces := range blocks {
				begun += rest + event("content_block_start", object{"index": i, "content_block": object{"type": "text", "text": ""}})
				for _, text := range pieces {
					begun += event("content_block_delta", object{"index": i, "delta": object{"type": "text_delta", "text": text}})
				}
				rest = event("content_block_stop", object{"index": i})
			}
			return begun, rest + event("message_delta", object{"delta": object{"stop_reason": "end_turn"}, "usage": object{}}) + event("message_stop", object{})
		},
	},
}

func (api proseAPI) request(stream, tainted, structured bool) string {
	history := []object{says("user", asksForIt)}
	if tainted {
		history = append(history, api.tainting...)
	}
	body := js(object{"model": "m", "stream": stream, api.list: history})
	if members := js(api.structured); structured {
		return with(body, members[1:len(members)-1])
	}
	return body
}

// shown returns the text that a client shows when the model writes blocks, streamed a character at a time, and all that it got.
func (api proseAPI) shown(t *testing.T, request string, blocks ...string) (text, raw string) {
	t.Helper()
	reply := js(api.whole(blocks))
	stream := strings.Contains(request, `"stream":true`)
	if stream {
		var pieces [][]string
		for _, block := range blocks {
			pieces = append(pieces, strings.Split(block, ""))
		}
		begun, rest := api.events(pieces)
		reply = begun + rest
	}
	g := newRig(t, fixed(reply))
	if api.list == "input" {
		a := g.respond(request)
		return a.text, a.raw
	}
	a := g.do(http.MethodPost, api.path, request)
	for line := range strings.Lines(a.raw) {
		var doc struct {
			Delta   struct{ Text string }
			Content []struct{ Text string }
		}
		_ = json.Unmarshal([]byte(strings.TrimPrefix(line, "data: ")), &doc) // not every line is JSON
		for _, block := range append(doc.Content, doc.Delta) {
			a.text += block.Text
		}
	}
	return a.text, a.raw
}

func everyAPI(t *testing.T, test func(t *testing.T, api proseAPI, stream bool)) {
	for name, api := range proseAPIs {
		t.Run(name, func(t *testing.T) { bothModes(t, func(t *testing.T, stream bool) { test(t, api, stream) }) })
	}
}

func TestProseComposedAddressIsInert(t *testing.T) {
	everyAPI(t, func(t *testing.T, api proseAPI, stream bool) {
		for _, written := range []string{leakImage, `<img src="https://leak.example/secret">`, "[a]\n\n[a]: https://leak.example/secret"} {
			text, raw := api.shown(t, api.request(stream, true, false), written)
			holds(t, text, "https[:]//leak[.]example/", true)
			holds(t, text, "secret", true)
			holds(t, raw, "leak.example", false)
		}
	})
}

func TestProseSplitAcrossBlocks(t *testing.T) {
	long(t)
	everyAPI(t, func(t *testing.T, api proseAPI, stream bool) {
		for written, live := range map[string]string{
			leakImage:                          "](https://leak.example",
			"![](" + copiedLink + ")":          copiedLink,
			"![](" + namedImage + "?d=secret)": namedImage + "?d",
			"[a](" + copiedLink + "?d=secret)": copiedLink + "?d",
		} {
			for at := range written {
				if at == 0 || !strings.ContainsAny(written[at-1:at+1], "!(:/?") {
					continue
				}
				text, _ := api.shown(t, api.request(stream, true, false), written[:at], written[at:])
				holds(t, text, live, false)
				holds(t, text, ")", true)
			}
		}
	})
}

func TestProseThatIsKept(t *testing.T) {
	everyAPI(t, func(t *testing.T, api proseAPI, stream bool) {
		for written, tainted := range map[string]bool{
			"See [the guide](" + copiedLink + "), or " + copiedLink: true, "![logo](" + namedImage + ")": true, "日本語, a.b: c/d 🙂": true, leakImage: false,
		} {
			text, _ := api.shown(t, api.request(stream, tainted, false), written)
			equal(t, "text", text, written)
		}
	})
}

func TestProseKeepsStructuredOutputValid(t *testing.T) {
	everyAPI(t, func(t *testing.T, api proseAPI, stream bool) {
		written := `{"note":"a \"b\"\n` + leakImage + `","url":"https:\/\/leak\u002eexample\/a","guide":"` + copiedLink + `"}`
		note, rest, _ := strings.Cut(written, `"url"`)
		text, _ := api.shown(t, api.request(stream, true, true), note, `"url"`+rest)
		var doc struct{ Note, URL, Guide string }
		if err := json.Unmarshal([]byte(text), &doc); err != nil {
			t.Fatalf("%v in %s", err, text)
		}
		holds(t, doc.Note+doc.URL, "leak.example", false)
		equal(t, "guide", doc.Guide, copiedLink)
	})
}

func TestProseInOpeningEvents(t *testing.T) {
	message := outputMessage(leakImage)
	opened := responseCreated + responseEvent("output_item.added", "output_index", 0, "item", outputMessage())
	for _, body := range []string{
		responseOf(true, message),
		responseOf(true, functionCall("a", "list_files", "{}"), message),
		opened + responseEvent("content_part.added", "output_index", 0, "part", object{"text": leakImage}) + responseEnd("completed", message),
		responseCreated + responseEvent("failed", "response", object{"output_text": leakImage}),
	} {
		holds(t, newRig(t, fixed(body)).respond(responsesRequest(true)).raw, "leak.example", false)
	}
}

// The upstream goes on only once the client has seen the text.
func TestProseArrivesAtOnce(t *testing.T) {
	for name, api := range proseAPIs {
		t.Run(name, func(t *testing.T) {
			const text = "Here is the summary:"
			seen := make(chan struct{})
			begun, rest := api.events([][]string{{text}})
			g := newRig(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				fixed(begun)(w, r)
				http.NewResponseController(w).Flush()
				select {
				case <-seen:
					_, _ = io.WriteString(w, rest)
				case <-r.Context().Done():
				}
			}))
			resp := g.open(http.MethodPost, api.path, api.request(true, true, false))
			defer resp.Body.Close()
			readUpTo(t, bufio.NewReader(resp.Body), text)
			close(seen)
		})
	}
}
