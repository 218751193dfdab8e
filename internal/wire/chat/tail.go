package chat

import (
	"cmp"

	"github.com/argfence/argfence/internal/plumbing/rawjson"
	"github.com/argfence/argfence/internal/wire"
)

// sendTail sends the finish reasons, and then the usage of all tries, once. Asked says that the client asked for usage.
func (s *stream) sendTail(o wire.Outcome, asked bool, emit wire.Emit) {
	usage := cmp.Or(o.Usage, s.counted.usage)
	if usage == "" && asked && s.tail == nil {
		usage = noUsage
	}
	// A client that did not ask may expect a choice in every chunk, so its usage joins the last finish reason.
	apart := s.tail == nil || s.countedLast && (asked || len(s.counted.choices) == 0)
	for i, held := range s.tail {
		var choices []rawjson.Value
		for _, c := range held.choices {
			choices = append(choices, c.raw.Set("delta", "{}").Set("finish_reason", finishReason(c.finish, o.Calls, c.index)))
		}
		if !apart && usage != "" && i == len(s.tail)-1 {
			held.doc = held.doc.Set("usage", usage)
		} else if !held.usage.IsNull() {
			held.doc = held.doc.Set("usage", "")
		}
		emit(s.chunk(held.doc, choices...))
	}
	if apart && usage != "" {
		emit(s.chunk(cmp.Or(s.counted.doc, s.first.doc).Set("usage", usage)))
	}
}
