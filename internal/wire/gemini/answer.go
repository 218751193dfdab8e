package gemini

import (
	"cmp"
	"slices"

	"github.com/argfence/argfence/internal/plumbing/rawjson"
	"github.com/argfence/argfence/internal/plumbing/sse"
	"github.com/argfence/argfence/internal/wire"
)

const stop = `"STOP"`

// noSignature is what Google documents for a call that the model did not sign.
// Gemini 3 signs only the first call of a step, and rejects a step whose first call has no signature.
const noSignature = `"skip_thought_signature_validator"`

func modelContent(parts rawjson.Value) rawjson.Value { return `{"role":"model","parts":` + parts + "}" }

func textPart(text string) rawjson.Value { return `{"text":` + rawjson.Marshal(text) + "}" }

// named returns the start of a call or a result. It makes up no id, because Vertex rejects one for a model that gives none.
func named(c wire.Call) rawjson.Value {
	function := `{"name":` + rawjson.Marshal(c.Tool) + "}"
	if c.ID == "" {
		return function
	}
	return function.Set("id", rawjson.Marshal(c.ID))
}

// render writes a call as it was judged into its part.
func render(c wire.Call) rawjson.Value {
	args, err := rawjson.ParseStrict(c.Arguments)
	if err != nil || !args.IsObject() { // The provider accepts nothing else in a history.
		args = "{}"
		c.Raw = set(c.Raw, "thoughtSignature", noSignature)
	}
	return set(c.Raw, "functionCall", named(c).Set("args", args))
}

// closing returns the parts that end a candidate: those that are ready, the notice, and what was held without the calls that may not run.
func (x *exchange) closing(o wire.Outcome, c *candidate) []rawjson.Value {
	parts := slices.Clone(c.ready)
	first, intact := true, x.Turn != nil // The model's signature is kept only for the step that it made.
	for _, step := range x.Closing(o, c.index, c.spoke) {
		switch step.Kind {
		case wire.AddText:
			parts = append(parts, textPart(step.Text))
		case wire.PassPart:
			parts = append(parts, step.Part.clean)
		case wire.DropCall:
			intact = false
		case wire.ReleaseCall:
			call := render(step.Call)
			if first && c.signed && (!intact || step.Rewritten) {
				call = set(call, "thoughtSignature", noSignature)
			} else if x.Turn == nil {
				call = set(call, "thoughtSignature", "")
			}
			first = false
			parts = append(parts, call)
		}
	}
	return slices.DeleteFunc(parts, func(p rawjson.Value) bool { return p == "" })
}

// answer returns the last chunk of the client's answer, which is all of it unless text was streamed.
func (x *exchange) answer(o wire.Outcome) rawjson.Value {
	var candidates []rawjson.Value
	for _, c := range x.candidates {
		parts := x.closing(o, c)
		if len(parts) == 0 && c.began {
			parts = append(parts, textPart(""))
		}
		out := set(c.unsent, "finishReason", cmp.Or(c.finish, stop)).Set("content", "")
		if len(parts) > 0 {
			out = out.Set("content", modelContent(rawjson.Array(parts...)))
		}
		if o.Changed { // These may quote a call or a text that the client must not have.
			out = set(set(out, "finishMessage", ""), "logprobsResult", "")
		}
		candidates = append(candidates, out.Set("index", rawjson.Marshal(c.index)))
	}
	doc := x.try.last
	if candidates != nil {
		doc = doc.Set("candidates", rawjson.Array(candidates...))
	}
	return set(doc, "usageMetadata", cmp.Or(o.Usage, x.try.usage)).Set("argfence", o.Report)
}

func (x *exchange) Reply(o wire.Outcome) string {
	if x.delivery == List {
		return string(rawjson.Array(x.answer(o)))
	}
	return string(x.answer(o))
}

func (x *exchange) Finish(o wire.Outcome, emit wire.Emit) { emit(sse.Event{Data: string(x.answer(o))}) }

func (x *exchange) Approve(calls []wire.Call) {
	for i := range calls { // The answer has one candidate, whichever held the call.
		calls[i].Choice = 0
	}
	x.candidate(0).signed = true
	x.try.last = rawjson.Marshal(map[string]string{"responseId": wire.NewID("")})
	x.try.usage = `{"promptTokenCount":0,"candidatesTokenCount":0,"totalTokenCount":0}`
}

// Replay implements [wire.Codec].
func (x *exchange) Replay() (reply, results []rawjson.Value) {
	parts := slices.Clone(x.try.said)
	var answers []rawjson.Value
	for _, p := range x.Parts {
		if p.IsCall {
			parts = append(parts, render(p.Call))
			answer := named(p.Call).Set("response", `{"error":`+rawjson.Marshal(p.Feedback)+"}")
			answers = append(answers, `{"functionResponse":`+answer+"}")
		} else if p.raw != "" {
			parts = append(parts, p.raw)
		}
	}
	reply = append(reply, modelContent(rawjson.Array(parts...)))
	results = append(results, `{"role":"user","parts":`+rawjson.Array(answers...)+"}")
	return reply, results
}

// Say implements [wire.Codec].
func (*exchange) Say(role, text string) rawjson.Value {
	if role == "assistant" {
		return modelContent(rawjson.Array(textPart(text)))
	}
	return `{"role":"user","parts":[` + textPart(text) + "]}"
}

// Continue implements [wire.Codec].
func (x *exchange) Continue(added, _ []rawjson.Value) wire.Pieces {
	contents := x.contents
	if contents.IsObject() {
		contents = rawjson.Array(contents)
	}
	// A lone message needs no role, but one of several does.
	if lone := slices.Collect(contents.Elements()); len(lone) == 1 && lone[0].Get("role").IsEmpty() {
		contents = rawjson.Array(lone[0].Set("role", `"user"`))
	}
	if contents == x.contents {
		return x.Req.Extend(x.contents, added)
	}
	return x.Req.Replace(x.contents, contents.Append(added...))
}

// Restart implements [wire.Codec].
func (x *exchange) Restart() {
	x.Parts = nil
	x.try = try{}
	for _, c := range x.candidates {
		c.progress = progress{}
	}
}

// Spoke implements [wire.Codec].
func (x *exchange) Spoke() bool {
	return slices.ContainsFunc(x.candidates, func(c *candidate) bool { return c.spoke })
}
