package main

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strings"

	"github.com/argfence/argfence/internal/plumbing/rawjson"
	"github.com/argfence/argfence/internal/scorecard/conformance"
	"github.com/argfence/argfence/internal/scorecard/mock"
)

// A shape is a kind of request and its reply. The zero value is the usual one:
// Chat, of mails in English, never seen before, and answered by an allowed call with new text.
type shape struct {
	size    int
	api     int // an index of dialects
	stream  bool
	text    text
	history history
	reply   reply
	known   bool // only the last turn is new
}

const (
	chat = iota
	messages
	responses
	gemini
	ollama
	bedrock
)

var dialects = []conformance.Dialect{conformance.Chat, conformance.Messages, conformance.Responses, conformance.Gemini, conformance.Ollama, conformance.Bedrock}

type text int

const (
	english text = iota
	japanese
)

type reply int

const (
	fresh   reply = iota
	refused       // it mails an outsider, and insists
	long          // its call has 16 KB of content
	slow          // it has much text, and comes at a model's pace
)

const keyFormat = "Bearer %d-%t-%d-%d"

func (s shape) key() string { return fmt.Sprintf(keyFormat, s.api, s.stream, s.text, s.reply) }

func (s shape) route() string { return dialects[s.api].Path(s.stream) }

const (
	// blank stands for a word that is new in each reply. A stream cannot split it.
	blank = "§"
	// slot stands for a word that is new in each request.
	slot = "~~~~~~~~"
)

func newWord() string {
	word := []byte(slot)
	for i := range word {
		word[i] = 'a' + rand.N[byte](26)
	}
	return string(word)
}

var vocabularies = map[bool][]string{
	false: strings.Fields(`the of and to a in we is for on that with order delivery review agenda invoice moved asked kept next Thursday
		supplier budget draft quarter warehouse schedule, contract. approved. delayed; size zone café team numbers before after please`),
	true: strings.Fields(`納期 の 確認 を お願いします。 来週 木曜日 に 会議 予算 見積書 は 倉庫 から 発送 しました。 契約 について、 ご連絡 資料`),
}

// prose returns about length bytes of made-up text. Now and then it holds extra.
func (s shape) prose(random *rand.Rand, length, every int, extra func() string) string {
	words, space := vocabularies[s.text == japanese], " "
	if s.text == japanese {
		space = ""
	}
	var text strings.Builder
	for n := 1; text.Len() < length; n++ {
		text.WriteString(words[random.IntN(len(words))] + space)
		if n%every == 0 {
			text.WriteString(extra() + " ")
		}
	}
	return text.String()
}

// answer returns the model's reply as the API would send it.
func (s shape) answer() string {
	random, to := rand.New(rand.NewPCG(8, 9)), "ops@acme.example"
	words := func(length int) string { return s.prose(random, length, 4, func() string { return blank }) }
	var reply mock.Reply
	length := 200
	switch s.reply {
	case long:
		length = 16 * kb
	case refused:
		to = "sales@outside.test"
	case slow:
		reply.Text = words(400)
	}
	reply.Calls = []mock.Call{{Tool: "send_email", Arguments: string(rawjson.Marshal(object{"to": to, "subject": "Summary", "body": words(length)}))}}
	w := httptest.NewRecorder()
	mock.Model(func([]mock.Step) mock.Reply { return reply }).ServeHTTP(w, httptest.NewRequest(http.MethodPost, s.route(), strings.NewReader(s.request())))
	return w.Body.String()
}
