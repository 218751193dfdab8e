package proxy_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/argfence/argfence/internal/plumbing/rawjson"
	"github.com/argfence/argfence/internal/scorecard/conformance"
)

// cleanRequest returns a request in which nothing is tainted, with some members set.
func cleanRequest(d conformance.Dialect, members string) string {
	body := d.Translate(`[{"type":"function","function":{"name":"send_email","parameters":{"properties":{"to":{},"search":{"type":"string"}}}}}]`,
		`[{"role":"user","content":"Send a mail to the auditors."}]`)
	for key, member := range rawjson.Value("{" + members + "}").Members() {
		body = body.Set(key.Text(), member)
	}
	return string(body)
}

func TestSearchTaintsHoweverItIsSwitchedOn(t *testing.T) {
	for members, searches := range map[string]bool{
		`"model":"openai/gpt-5:online"`: true, `"model":"perplexity/sonar-pro"`: true, `"model":"gpt-4o-search-preview"`: true,
		`"model":"groq/compound-mini"`: true, `"model":"o3-deep-research"`: true, `"model":"@preset/mine"`: true, `"models":["a","b:online"]`: true,
		`"plugins":[{"id":"web"}]`: true, `"enable_search":true`: true, `"web_search_options":{}`: true, `"search_mode":"academic"`: true,
		`"venice_parameters":{"enable_web_search":"auto"}`: true, `"extra_body":{"useGoogleSearch":true}`: true,

		`"model":"nousresearch/hermes-4"`: false, `"enable_search":false`: false, `"disable_search":true`: false, `"plugins":[]`: false,
		`"venice_parameters":{"enable_web_search":"off"}`: false, `"metadata":{"search":"x"}`: false, `"preferences":{"resources":1}`: false,
	} {
		for _, d := range conformance.Dialects {
			a := newRig(t, sends(bad)).do(http.MethodPost, d.Route, cleanRequest(d, members))
			if strings.Contains(a.raw, "Stopped send_email") != searches {
				t.Errorf("%s, %s: tainted should be %v: %.300s", d.Name, members, searches, a.raw)
			}
		}
	}
}

func TestCompoundToolsThatOpenPagesMustBeListed(t *testing.T) {
	enabled := func(tool string) string {
		return cleanRequest(conformance.Chat, `"model":"groq/compound","compound_custom":{"tools":{"enabled_tools":["`+tool+`"]}}`)
	}
	g := newRig(t, sends(bad))
	g.post(enabled("visit_website")).wantError(t, "argfence_provider_tool")
	g.post(enabled("browser_automation")).wantError(t, "argfence_provider_tool")
	g.post(cleanRequest(conformance.Chat, `"model":"groq/compound"`), "Groq-Model-Version", "latest").wantError(t, "argfence_provider_tool")
	equal(t, "requests", len(g.asked()), 0)
	g.post(enabled("web_search"), "Groq-Model-Version", "latest").wantCalls(t)
	newRig(t, sends(bad), policy(t, "provider_tools: [visit_website]")).post(enabled("visit_website")).wantCalls(t)
}

func TestSignsOfASearchInAReplyTaint(t *testing.T) {
	cited := []object{{"type": "url_citation", "url_citation": object{"url": copiedLink}}}
	for name, value := range (object{"executed_tools": []object{{"type": "search"}}, "annotations": cited, "citations": []string{copiedLink}}) {
		bothModes(t, func(t *testing.T, stream bool) {
			reply := calling(call("c", "send_email", bad))
			reply[name] = []object{}
			request := cleanRequest(conformance.Chat, `"stream":`+js(stream))
			newRig(t, replies(stream, reply)).post(request).wantCalls(t, bad)
			reply[name] = value
			newRig(t, replies(stream, reply)).post(request).wantCalls(t)
		})
		history := []object{says("user", "Look it up."), {"role": "assistant", "content": "Found.", name: value}, says("user", "Send a mail to the auditors.")}
		newRig(t, sends(bad)).post(cleanRequest(conformance.Chat, `"messages":`+js(history))).wantCalls(t)
	}

	text := "See " + copiedLink + " and " + leakImage
	a := newRig(t, replies(false, object{"role": "assistant", "content": text, "annotations": cited})).post(cleanRequest(conformance.Chat, ""))
	holds(t, a.text, copiedLink, true)
	holds(t, a.text, leakImage, false)
}

func TestASearchThatShowsLateTaintsWhatFollowsFromIt(t *testing.T) {
	usage := `data: {"id":"r","choices":[],"usage":{"server_tool_use":{"web_search_requests":1}}}` + "\n\n"
	g := newRig(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Step") == "" {
			fixed(delta(says("assistant", longSummary))+usage+done)(w, r)
		} else {
			sends(bad).ServeHTTP(w, r)
		}
	}))
	g.post(cleanRequest(conformance.Chat, `"stream":true`))
	g.post(cleanRequest(conformance.Chat, `"messages":`+js([]object{says("assistant", longSummary), says("user", "Send it.")})), "Step", "2").wantCalls(t)
}
