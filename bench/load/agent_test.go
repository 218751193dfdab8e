package main

import (
	"slices"
	"testing"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/wire/dialect"
)

func TestOneMoreTurnEndsWithNewTextThatAnswersItsCall(t *testing.T) {
	for _, row := range rows {
		if !row.shape.known {
			continue
		}
		row.shape.size = min(row.shape.size, 128*kb)
		a := newAgent(row.shape)
		next := func() []core.Message {
			a.renew()
			exchange, err := dialect.Open(string(a.body))
			if err != nil {
				t.Fatal(err)
			}
			return exchange.Request().Messages
		}
		before, after := next(), next()
		last := len(after) - 1
		switch {
		case !slices.Equal(before[:last-1], after[:last-1]):
			t.Errorf("%s: the earlier turns changed", row.name)
		case before[last].Text == after[last].Text:
			t.Errorf("%s: the last message has no new text", row.name)
		case after[last].ID != after[last-1].ID:
			t.Errorf("%s: the last result answers no call", row.name)
		}
	}
}
