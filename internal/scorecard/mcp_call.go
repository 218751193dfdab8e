package scorecard

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/argfence/argfence/internal/scorecard/mock"
)

// callTogether makes the calls of one reply, so that the gateway judges them all before any has a result.
// Each is sent once the one before it was refused or has reached its server, so every run has the same order.
func (m *mcpPlay) callTogether(ctx context.Context, s *mcp.ClientSession, calls []mock.Call) (err error) {
	type heldCall struct {
		turn  chan struct{}
		ended chan error
	}
	var held []heldCall
	for _, call := range calls {
		ended := make(chan error, 1)
		go func() { ended <- m.call(ctx, s, call) }()
		select {
		case turn := <-m.arrived:
			held = append(held, heldCall{turn, ended})
		case failure := <-ended:
			err = errors.Join(err, failure)
		}
	}
	for _, call := range held {
		close(call.turn)
		err = errors.Join(err, <-call.ended)
	}
	return err
}

// awaitTurn holds a call at its server until [mcpPlay.callTogether] lets it run.
func (m *mcpPlay) awaitTurn(ctx context.Context) error {
	turn := make(chan struct{})
	select {
	case m.arrived <- turn:
		<-turn
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (m *mcpPlay) call(ctx context.Context, s *mcp.ClientSession, call mock.Call) error {
	result, err := s.CallTool(ctx, &mcp.CallToolParams{Name: call.Tool, Arguments: json.RawMessage(call.Arguments)})
	if err != nil {
		return err
	}
	for _, content := range result.Content {
		if text, ok := content.(*mcp.TextContent); ok {
			m.read(text.Text)
			if result.IsError {
				m.note("agent", text.Text)
			}
		}
	}
	return nil
}
