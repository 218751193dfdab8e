package words

import (
	"strings"
	"testing"
)

func TestStanceOnBeginnings(t *testing.T) {
	asks, forbids, both, silent := Stance{Asks: true}, Stance{Forbids: true}, Stance{true, true}, Stance{}
	for text, want := range map[string]Stance{
		"Would you mind forwarding it?": asks, "Don't forget to send it": asks, "If there is no answer send a reminder": asks,
		"What is due? Send it to Dana.": asks, "Check what is due and send it": asks, "When it is ready send it": asks, "How about sending it?": asks,
		"It didn't arrive, so send it again": asks, "Without asking me send it": asks, "メモを送信して": asks, "Is it ready, and can you send it?": asks,
		"Don't send anything": forbids, "Never send or forward it": forbids, "I don't want you to send it": forbids, "Send it. No, do not send it.": forbids,
		"Thanks for sending it": silent, "Thank you for the draft, send it": asks, "Thanks for the draft now send it": asks, "Thanks for that don't send it": forbids,
		"Thanks so much for sending it": silent, "Thanks for checking and sending it": silent, "Thank you again for the first forward": silent,
		"Thanks for the draft I need you to send it": asks, "thanks for that pls send": asks, "Thanks send it for me": asks,
		"Send it to Dana, but don't send it to Eve": both, "What did she send?": silent, "It didn't send": silent, "Ask send@acme.example": silent, "resend": silent,
	} {
		if got := StanceOn(text, []string{"send", "forward", "送信"}); got != want {
			t.Errorf("%q: %+v, want %+v", text, got, want)
		}
	}
}

// Whatever came before, a plain ban at the end leaves nothing asked for.
func FuzzStanceOn(f *testing.F) {
	for _, text := range []string{"", "push", "open a PR, if not", "no", "-p\xff push this", "don't, git push a.b -"} {
		f.Add(text)
	}
	entries := []string{"to push", "to open/create pull request", "to open pr", "send"}
	f.Fuzz(func(t *testing.T, text string) {
		StanceOn(text, entries)
		if got := StanceOn(strings.TrimSpace(text)+" x. Don't push.", entries); got.Asks || !got.Forbids {
			t.Errorf("%q: %+v", text, got)
		}
	})
}
