package model

import (
	"bytes"
	"encoding/json"
	"io"
	"math/rand/v2"
	"strings"
	"testing"
)

func acceptsNothing(string) bool { return false }

// FuzzInspection checks that whatever passes is JSON, and passes again with nothing more to remove.
func FuzzInspection(f *testing.F) {
	f.Add(`{"messages":[{"role":"user","api_key":"k","content":[{"type":"image","source":{"type":"url","url":"https://a.test"}}]}],"other":"a"}`)
	f.Add(`{"metadata":{"user_id":{"token":1}},"tools":[{"input_schema":{"$ref":"a"}}]}`)
	f.Fuzz(func(t *testing.T, body string) {
		first, second := inspection{accepts: acceptsNothing}, inspection{accepts: acceptsNothing}
		clean, err := first.request(body, "/messages")
		if err != nil {
			return
		}
		again, err := second.request(clean, "/messages")
		if !json.Valid([]byte(clean)) || err != nil || again != clean || len(second.fetches) != len(first.fetches) {
			t.Fatalf("%s became %s, and then %s (%v)", body, clean, again, err)
		}
	})
}

type pieces struct {
	rest   []byte
	random *rand.Rand
}

func (p *pieces) Read(into []byte) (int, error) {
	if len(p.rest) == 0 {
		return 0, io.EOF
	}
	n := copy(into, p.rest[:1+p.random.IntN(len(p.rest))])
	p.rest = p.rest[n:]
	return n, nil
}

func TestScrubbingDoesNotDependOnThePieces(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	secrets := [][]byte{[]byte("sk-sk-secret")}
	for range 2000 {
		var text []byte
		for range random.IntN(12) {
			text = append(text, []string{"sk-", "sk-sk-secret", "secret", "s", " "}[random.IntN(5)]...)
		}
		got, err := io.ReadAll(&scrubber{ReadCloser: io.NopCloser(&pieces{text, random}), secrets: secrets})
		if err != nil || !bytes.Equal(got, hide(text, secrets)) {
			t.Fatalf("%q became %q (%v)", text, got, err)
		}
	}
}

func BenchmarkInspection(b *testing.B) {
	turn := `{"role":"user","content":[{"type":"tool_result","tool_use_id":"a","content":"` + strings.Repeat(`A line of \"code\".\n`, 200) + `"}]}`
	body := `{"model":"m","messages":[` + strings.Repeat(turn+",", 240) + turn + "]}"
	b.SetBytes(int64(len(body)))
	for b.Loop() {
		in := inspection{accepts: acceptsNothing}
		if _, err := in.request(body, "/messages"); err != nil {
			b.Fatal(err)
		}
	}
}
