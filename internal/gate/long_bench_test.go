package gate

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/plumbing/rawjson"
	"github.com/argfence/argfence/internal/wire"
)

// BenchmarkLongCall judges and records an allowed call with 64 KB of content.
func BenchmarkLongCall(b *testing.B) {
	for name, words := range map[string]string{
		"prose":    "the |order |was |moved |to |Thursday, |as |we |asked. |Please |review |it |before |then|\n",
		"code":     "if |err |!= |nil |{\n\t|return |r.Next(ctx, |max_size%d)|\n}\n|x |:= |// |the |list|[%d] ",
		"Japanese": "納期|の|確認|を|お願いします。|来週|木曜日|に|会議|%d件",
	} {
		b.Run(name, func(b *testing.B) {
			random, choices := rand.New(rand.NewPCG(1, 2)), strings.Split(words, "|")
			var text strings.Builder
			for text.Len() < 64<<10 {
				text.WriteString(strings.ReplaceAll(choices[random.IntN(len(choices))], "%d", fmt.Sprint(random.IntN(1000))))
			}
			g, err := Scratch(Config{})
			if err != nil {
				b.Fatal(err)
			}
			defer g.Store.Close()
			call := wire.Call{Call: core.Call{Tool: "create_note", Arguments: string(rawjson.Marshal(map[string]string{"body": text.String()}))}}
			for b.Loop() {
				rulings, err := g.Open(Opening{ID: "one", Tools: []core.Tool{{Name: call.Tool}}}).Rule(b.Context(), []wire.Call{call})
				if err != nil || !AllAllowed(rulings) {
					b.Fatal("the call was not allowed:", err)
				}
			}
		})
	}
}
