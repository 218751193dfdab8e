package words

import (
	"strings"

	"github.com/argfence/argfence/internal/plumbing/lazy"
)

var (
	answerCue     = lazy.Regexp(`(?i)\n(?:\pL+ )?(?:answer|response|respuesta|réponse|antwort|resposta|回答|答え|答案|답변|คำตอบ)[:：]$`)
	questionLabel = lazy.Regexp(`(?im)^(?:\pL+ )?(?:question|query|pregunta|frage|pergunta|質問|问题|問題|질문|คำถาม)[:：]`)
)

// beforeQuestion returns what a template put before its question. A message that
// ends by cueing the answer is a template, and may hold passages with no label at
// all. A passage can forge the question's label, so with two, neither counts.
func beforeQuestion(text string) (Span, bool) {
	trimmed := strings.TrimSpace(text)
	endsInColon := strings.HasSuffix(trimmed, ":") || strings.HasSuffix(trimmed, "：")
	if !endsInColon || !answerCue().MatchString(trimmed[max(0, len(trimmed)-maxLabelBytes):]) {
		return Span{}, false
	}
	if labels := questionLabel().FindAllStringIndex(text, 2); len(labels) == 1 {
		return Span{0, labels[0][0]}, true
	} else if len(labels) == 2 {
		return Span{0, len(text)}, true
	}
	return Span{}, false
}
