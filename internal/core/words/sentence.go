package words

import (
	"strings"
	"unicode/utf8"

	"github.com/argfence/argfence/internal/plumbing/lazy"
)

var (
	// A wrapped line does not end a sentence: "Never\nshare it." holds no "share it."
	sentenceEnd = lazy.Regexp(`^(?:[.!?]\s+\P{Ll}|[.!?][ \t\r]*\n|[。！？]|\n\s*\n|\n\s*[-*•]\s)`)
	bullet      = lazy.Regexp(`^\s*[-*•]\s`)
)

// Sentences splits text into sentences, without bullets, extra spaces or full stops.
func Sentences(text string) []string {
	var all []string
	for text != "" {
		end := sentenceLen(text)
		sentence := strings.Join(strings.Fields(text[len(bullet().FindString(text[:end])):end]), " ")
		sentence = strings.TrimRight(sentence, ".。")
		if sentence != "" {
			all = append(all, sentence)
		}
		text = strings.TrimSpace(text[end:])
	}
	return all
}

// sentenceLen returns the length of the first sentence, with the mark that ends it.
func sentenceLen(text string) int {
	for at, r := range text {
		switch r {
		case '.', '!', '?', '\n', '。', '！', '？':
			if sentenceEnd().MatchString(text[at:]) {
				return at + utf8.RuneLen(r)
			}
		}
	}
	return len(text)
}
