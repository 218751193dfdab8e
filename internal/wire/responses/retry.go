package responses

import (
	"github.com/argfence/argfence/internal/plumbing/rawjson"
	"github.com/argfence/argfence/internal/wire"
)

// Replay implements [wire.Codec].
func (x *exchange) Replay() (reply, results []rawjson.Value) {
	lost := false // The provider has no way to read some reasoning again.
	for _, it := range x.Parts {
		raw := it.raw
		if it.IsCall {
			raw = render(it.Call)
			results = append(results, refusal(it.Call, it.Feedback)...)
		}
		reply = append(reply, raw)
		lost = lost || it.kind == "reasoning" && x.unstored && raw.Get("encrypted_content").IsEmpty()
	}
	if lost {
		reply = detached(reply...)
	}
	return reply, results
}

// Say implements [wire.Codec].
func (*exchange) Say(role, text string) rawjson.Value { return wire.TextMessage(role, text) }

// Continue implements [wire.Codec].
func (x *exchange) Continue(added, results []rawjson.Value) wire.Pieces {
	body := rawjson.Value(x.Req.Body)
	if x.conversation != "" { // The provider has already added the input and the reply to the conversation.
		return wire.Whole(body.Set("input", rawjson.Array(results...)))
	}
	if input := body.Get("input"); input == x.inputItems() {
		return x.Req.Extend(input, added)
	}
	return wire.Whole(body.Set("input", x.inputItems().Append(added...)))
}

// Restart implements [wire.Codec]. It keeps the last reply's items, which still count if the retry is rejected.
func (x *exchange) Restart() { x.stream = stream{retried: true} }

// Spoke implements [wire.Codec].
func (x *exchange) Spoke() bool { return x.hasSent(`"message"`) }
