package proxy

import (
	"net/http"
	"slices"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/gate"
	"github.com/argfence/argfence/internal/plumbing/rawjson"
	"github.com/argfence/argfence/internal/wire"
)

// legacy returns what must be stored of a reply, so that later requests can be judged with it.
func (s *session) legacy(o wire.Outcome) gate.Legacy {
	calls := o.Calls
	o = s.written(o)
	memos := map[string]wire.Memo{}
	var mendings map[string]rawjson.Value
	if x, ok := s.exchange.(wire.Stateful); ok {
		if key, memo := x.Memo(o); key != "" {
			if s.cited != nil {
				memo.Messages = slices.Concat([]core.Message{core.Attachment("")}, memo.Messages)
			}
			memos[key] = memo
			mendings = s.mendings(o, key, memo)
		}
	}
	if x, ok := s.exchange.(wire.Referring); ok {
		if key, items := x.Items(o); key != "" {
			memos[key] = wire.Memo{State: items}
		}
	}
	if s.Box != nil { // No prompt from a box is believed, so the model's text need not be recognised later.
		return gate.Legacy{Memos: memos}
	}
	return gate.Legacy{Prose: s.request.Written(), Calls: calls, Memos: memos, Mendings: mendings}
}

// mendings returns what the caller will need of a memo if their token changes.
func (s *session) mendings(o wire.Outcome, key string, memo wire.Memo) map[string]rawjson.Value {
	x, ok := s.exchange.(wire.Mending)
	if !ok {
		return nil
	}
	if state := x.Mending(o, memo); state != "" {
		return map[string]rawjson.Value{s.mendingKey(key): state}
	}
	return nil
}

// mendingKey ties a mending to its upstream. Any other would not check who may continue the response, and its model would read the mending.
func (s *session) mendingKey(key string) string {
	return s.to.url.Host + s.to.url.Path + "\n" + key
}

// deliver remembers the outcome, and sends it.
func (s *session) deliver(o wire.Outcome) error {
	if err := s.scene.Remember(s.legacy(o)); err != nil {
		return s.unrecorded(err)
	}
	s.send(o)
	return nil
}

// send sends the outcome, in the form that the model's reply had or else the request asked for.
func (s *session) send(o wire.Outcome) {
	o = s.written(o)
	switch {
	case s.streamed, s.reply == "" && s.request.Stream:
		s.exchange.Finish(o, s.client.emit)
	case o.Changed:
		s.client.answer(http.StatusOK, s.exchange.Reply(o))
	default:
		s.client.answer(http.StatusOK, s.reply)
	}
}
