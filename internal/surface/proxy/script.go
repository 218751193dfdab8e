package proxy

import (
	"context"
	"slices"

	"github.com/argfence/argfence/internal/control"
	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/gate"
	"github.com/argfence/argfence/internal/wire"
	"github.com/argfence/argfence/internal/wire/prosecall"
)

// findScript looks for signs that the client parses actions out of the reply's text.
// It returns the tools and the messages that calls are judged by.
func (s *session) findScript() ([]core.Tool, []core.Message) {
	knownClient := s.Box != nil && s.Box.Local != nil
	if !knownClient && !s.Gate.Off.Has(control.ProseActions) {
		s.script = prosecall.Detect(s.request, s.setting.messages)
	}
	if s.script == nil {
		return s.request.Tools, s.setting.messages
	}
	s.script.Hold(s.request)
	return s.script.Tools(s.request.Tools), s.script.History(s.setting.messages)
}

// rule judges and records a reply's calls, with those in its text.
func (s *session) rule(ctx context.Context, turn *wire.Turn) ([]gate.Ruling, error) {
	if s.script == nil {
		return s.scene.Rule(ctx, turn.Calls)
	}
	s.script.Read(turn)
	var refused []gate.Ruling
	var judgeable []wire.Call
	for _, call := range turn.Calls {
		objection := s.script.Objection(call, s.scene.Conversation)
		if objection == nil || s.Box != nil && objection.Rule == prosecall.Unjudgeable {
			judgeable = append(judgeable, call)
			continue
		}
		ruling, err := s.scene.Refuse(ctx, call, *objection)
		if err != nil {
			return nil, err
		}
		refused = append(refused, ruling)
	}
	rulings, err := s.scene.Rule(ctx, judgeable)
	return slices.Concat(rulings, refused), err
}

// retry returns the request that tells the model why its last reply was refused.
func (s *session) retry(feedback []string) wire.Pieces {
	if s.script != nil && s.script.Said() != "" {
		return s.withoutCodes(s.exchange.RetryInProse(s.script.Said(), prosecall.Observation(feedback)))
	}
	return s.withoutCodes(s.exchange.Retry(feedback))
}

// written returns an outcome as the client's parser needs it.
func (s *session) written(o wire.Outcome) wire.Outcome {
	if s.script != nil {
		return s.script.Apply(o)
	}
	return o
}
