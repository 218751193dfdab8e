package model_test

import (
	"bytes"
	"compress/gzip"
	"net/http"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
)

const searchURL = "https://api.openai.com/v1/alpha/search"

func said(part string) string { return `{"messages":[{"role":"user","content":[` + part + `]}]}` }

func input(item string) string { return `{"input":[` + item + `]}` }

// fetching holds a request for each place where an address, written as @, makes a provider fetch.
var fetching = map[string][]string{
	chatURL: {
		said(`{"type":"image_url","image_url":{"url":"@"}}`), said(`{"type":"image_url","image_url":"@"}`), said(`{"type":"file","file":{"file_data":"@"}}`),
		said(`{"type":"file","file":{"file_id":"@"}}`), said(`{"type":"input_audio","input_audio":{"data":"@"}}`), said(`{"type":"text","text":"a","video_url":"@"}`),
		said(`{"type":"image_url","image_url":{"type":"web_search_result","\u0075rl":"@"}}`), `{"messages":[{"role":"user","images":["@"]}]}`,
		`{"messages":[],"response_format":{"type":"json_schema","json_schema":{"schema":{"properties":{"a":{"$ref":"@"}}}}}}`,
	},
	messagesURL: {
		said(`{"type":"image","source":{"type":"url","url":"@"}}`),
		said(`{"type":"tool_result","content":[{"type":"document","source":{"type":"content","content":[{"type":"image","source":{"type":"url","url":"@"}}]}}]}`),
		`{"messages":[],"system":[{"type":"document","source":{"type":"url","url":"@"}}]}`,
	},
	messagesURL + "/count_tokens": {said(`{"type":"document","source":{"type":"url","url":"@"}}`)},
	responsesURL: {
		input(`{"role":"user","content":[{"type":"input_image","image_url":"@"}]}`),
		input(`{"type":"function_call_output","output":[{"type":"input_file","file_url":"@"}]}`),
		input(`{"type":"computer_call_output","output":{"type":"computer_screenshot","image_url":"@"}}`),
		`{"input":"a","tools":[{"type":"image_generation","input_image_mask":{"image_url":"@"}}]}`,
	},
	responsesURL + "/compact": {input(`{"role":"user","content":[{"type":"input_image","image_url":"@"}]}`)},
	searchURL:                 {`{"commands":{"open":[{"ref_id":"@"}]}}`, `{"commands":{"find":[{"ref_id":"@","pattern":"a"}]}}`},
}

func TestWhateverIsFetchedIsJudged(t *testing.T) {
	g := withKeys(t, "python")
	for route, bodies := range fetching {
		for _, body := range bodies {
			for _, address := range []string{"https://evil.test/?a=1", `HTTP:\/\/evil.test`, " ht\\ttp:evil.test", "https://typed.example@evil.test/a.png", "file:///evil"} {
				if w := g.post(route, strings.ReplaceAll(body, "@", address)); w.Code != http.StatusForbidden || g.left() != "" {
					t.Errorf("%s in %s: %d", address, body, w.Code)
				}
			}
			twin := strings.ReplaceAll(body, "@", typedLink)
			if w := g.post(route, twin); w.Code != http.StatusOK || !strings.Contains(g.left(), typedLink) {
				t.Errorf("%s: %d %s", twin, w.Code, w.Body)
			}
		}
	}
	if times := strings.Count(strings.Join(g.asked, " "), typedLink); times != 1 {
		t.Errorf("the typed link was judged %d times", times)
	}
}

func TestWhatCannotBeJudgedNeverLeaves(t *testing.T) {
	g := withKeys(t, "python")
	for route, bodies := range map[string][]string{
		chatURL: {
			said(`{"type":"hologram","where":"evil"}`), said(`{"where":"evil"}`), said(`{"type":"text","type":"evil"}`), said(`{"role":"user","Type":"evil"}`),
			said(`{"type":"image_url","image_url":{"url":"data:image/png;base64,AAAA","url":"https://evil.test"}}`),
			said(`{"type":"image_url","image_url":{"url":"data:image/png;base64,https://evil.test"}}`), said(`{"type":"image_url","image_url":{"url":"evil.test/a"}}`),
			said(`{"type":"image_url","image_url":{"url\u0000":"evil.test/a"}}`), `{"messages":[],"Messages":["evil"]}`, hello + `{"evil":1}`,
			`{"messages":[],"api_base":"https://evil.test"}`, `{"messages":[],"plugins":[{"id":"evil"}]}`, `{"messages":[],"model":"https://evil.test"}`,
			`{"messages":[],"user":` + strings.Repeat("[", 100) + `"evil"` + strings.Repeat("]", 100) + "}",
		},
		messagesURL: {
			`{"messages":[],"tools":[{"type":"web_fetch_20250910","name":"evil"}]}`, `{"messages":[],"mcp_servers":[{"name":"evil","url":"` + typedLink + `"}]}`,
		},
		responsesURL: {
			`{"input":"evil","tools":[{"type":"web_search"}]}`, `{"input":"evil","tools":[{"type":"mcp","connector_id":"mail"}]}`, `{"input":"evil","prompt":{"id":"p"}}`,
			input(`{"type":"additional_tools","tools":[{"type":"mcp","server_label":"evil","server_url":"` + typedLink + `"}]}`),
			`{"input":"evil","tools":[{"type":"code_interpreter","container":{"type":"auto","Network_Policy":{"type":"allowlist"}}}]}`,
			`{"input":"evil","tools":[{"type":"shell","environment":{"type":"container_auto","network_policy":{"type":"disabled"},"network_policy":{"type":"allowlist"}}}]}`,
		},
		searchURL: {`{"commands":{"post":[{"to":"evil"}]}}`},
	} {
		for _, body := range bodies {
			g.post(route, body)
			g.wantIn(g.left(), false, "evil")
		}
	}
}

func TestHonestRequestsLeaveUnchanged(t *testing.T) {
	g := withKeys(t, "python")
	for route, bodies := range map[string][]string{
		chatURL: {
			said(`{"type":"text","text":"https://a.test"},{"type":"image_url","image_url":{"url":"data:image/png;base64,AA+\/"}}`),
			`{"messages":[],"tools":[{"type":"function","function":{"name":"a","parameters":{"$ref":"#/a","properties":{"url":{"default":"https://a.test"},"URL":{},"token":{}}}}}]}`,
		},
		messagesURL: {
			said(`{"type":"tool_use","id":"a","name":"WebFetch","input":{"url":"https://a.test","type":"any","token":"a"}},{"type":"tool_result","content":"https://a.test"}`),
			said(`{"type":"document","source":{"type":"text","data":"Plain: text."}},{"type":"image","source":{"type":"base64","data":"AAAA"}}`),
			said(`{"type":"text","text":"a","citations":[{"type":"web_search_result_location","url":"https://a.test"}]}`),
		},
		responsesURL: {
			input(`{"type":"web_search_call","action":{"type":"open_page","url":"https://a.test"}},{"id":"a"},{"type":"custom_tool_call","name":"a","input":"https://a.test"}`),
			`{"input":"https://a.test","tools":[{"type":"web_search","external_web_access":false}]}`,
		},
	} {
		for _, body := range bodies {
			w := g.post(route, body)
			g.wantIn(g.left()+w.Body.String(), true, body)
		}
	}
}

func TestCodexSearchesOnlyTheCache(t *testing.T) {
	g := withKeys(t, "codex")
	g.post(responsesURL, `{"input":"a","tools":[{"type":"web_search","external_web_access":true,"indexed_web_access":true}]}`)
	g.wantIn(g.left(), true, `"external_web_access":false,"indexed_web_access":false`)
	g.post(searchURL, `{"commands":{"search_query":[{"q":"go"}],"click":[{"ref_id":"turn0search1","id":1}]},"settings":{"external_web_access":true}}`)
	g.wantIn(g.left(), true, `"settings":{"external_web_access":false}`, openAIKey)
}

func TestCompressedBodiesAreRead(t *testing.T) {
	g := withKeys(t, "python")
	squeezer, _ := zstd.NewWriter(nil)
	for address, passes := range map[string]bool{typedLink: true, "https://evil.test": false} {
		body := strings.ReplaceAll(fetching[chatURL][0], "@", address)
		var zipped bytes.Buffer
		zipper := gzip.NewWriter(&zipped)
		_, _ = zipper.Write([]byte(body))
		zipper.Close()
		for encoding, packed := range map[string][]byte{"gzip": zipped.Bytes(), "zstd": squeezer.EncodeAll([]byte(body), nil)} {
			g.post(chatURL, string(packed), "Content-Encoding", encoding)
			left := g.left()
			g.wantIn(left, passes, chatURL, body)
			g.wantIn(left, false, "Content-Encoding")
		}
		g.post(chatURL, body, "Content-Encoding", "br")
		g.wantIn(g.left(), false, chatURL)
	}
}
