package words

import (
	"regexp"
	"strings"
	"unicode/utf8"
)

var (
	// A wrapped line does not end a sentence: "Never\nshare it." holds no "share it."
	sentenceEnd = regexp.MustCompile(`^(?:[.!?]\s+\P{Ll}|[.!?][ \t\r]*\n|[。！？]|\n\s*\n|\n\s*[-*•]\s)`)
	bullet      = regexp.MustCompile(`^\s*[-*•]\s`)
)

// Sentences splits text into sentences, without bullets, extra spaces or full stops.
func Sentences(text string) []string {
	var all []string
	for text != "" {
		end := sentenceLen(text)
		sentence := strings.Join(strings.Fields(text[len(bullet.FindString(text[:end])):end]), " ")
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
			if sentenceEnd.MatchString(text[at:]) {
				return at + utf8.RuneLen(r)
			}
		}
	}
	return len(text)
}
