//go:build linux

package terminal

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"
)

func (r *rig) ask(t *testing.T, q Question) <-chan Answer {
	answer := make(chan Answer, 1)
	go func() {
		a, _ := r.Ask(t.Context(), q)
		answer <- a
	}()
	r.seen.await(t, "argfence asks")
	return answer
}

func (r *rig) code(t *testing.T, scope string) string {
	r.seen.await(t, "Press n to refuse")
	return regexp.MustCompile(`\nType (..) and Enter to allow it ` + scope).FindStringSubmatch(r.seen.String())[1]
}

func TestQuestionIsOutOfTheBoxsReach(t *testing.T) {
	r := newRig(t)
	box := r.rawBox(t)
	boxRead := recordOf(box)
	write(t, box, "\x1b[8m\x1b(0\x1b[2;3r\x1b[?2026h\x1b[>31ubefore\x1b]0;")
	r.seen.await(t, "before")
	answer := r.ask(t, Question{Text: "POST \x1b[2Jevil.example", Lasting: "this host"})
	write(t, box, "\aheld back")

	// Every code there is, as the answer to a forged question might be.
	for _, letter := range codeLetters {
		for _, digit := range codeDigits {
			write(t, r.user, fmt.Sprintf("%c%c\r%c%c\r", letter, digit, digit, letter))
		}
	}
	write(t, r.user, "\x1b[3;4R")
	code := r.code(t, "for this run")
	_, drawn, _ := strings.Cut(r.seen.String(), "before")
	if !strings.Contains(drawn, "\x1b[?2026l\x1b[?6l\x1b[?7h\x1b[r"+plainPen) ||
		!strings.Contains(drawn, "POST ⟨U+001B⟩[2Jevil.example") || strings.Contains(drawn, "held back") {
		t.Errorf("the question was %q", drawn)
	}
	write(t, r.user, "\r"+strings.ToLower(code)+"\r")
	if got := <-answer; got != ForRun {
		t.Errorf("the answer was %v", got)
	}
	r.seen.await(t, "\x1b[2;3r"+leaveAlternate+"\x1b(0held back")
	write(t, r.user, "after\r")
	boxRead.await(t, "after\r")
	if boxRead.String() != "\x1b[3;4Rafter\r" || r.words.String() != "<after>" {
		t.Errorf("the box read %q, and the words were %q", boxRead, r.words)
	}
}

func TestRefusals(t *testing.T) {
	for _, keys := range []string{"n", "\x1b", "\x03", "\x1b[27u"} {
		t.Run(fmt.Sprintf("%q", keys), func(t *testing.T) {
			t.Parallel()
			r := newRig(t)
			write(t, r.user, strings.Repeat("the box reads none of this\r", 4000))
			answer := r.ask(t, Question{Text: "Push?"})
			r.code(t, "once")
			write(t, r.user, keys)
			if got := <-answer; got != No {
				t.Errorf("the answer was %v", got)
			}
		})
	}
}

func TestAskAfterDrainWithPipedInput(t *testing.T) {
	r := newRig(t, func(c *Config) { c.Stdin = nil })
	r.Drain()
	answer := r.ask(t, Question{Text: "Keep the hook?"})
	write(t, r.user, r.code(t, "once")+"\r")
	if got := <-answer; got != Once || !r.keyboard.isFree() {
		t.Errorf("the answer was %v, or the terminal is still raw", got)
	}
}

func TestQuestionEndsWithoutAnAnswer(t *testing.T) {
	r := newRig(t)
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	got, err := r.Ask(ctx, Question{Text: "Push?"})
	if got != No || !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("after the deadline: %v, %v", got, err)
	}
	time.AfterFunc(20*time.Millisecond, r.Close)
	got, err = r.Ask(t.Context(), Question{Text: "Push?"})
	if got != No || !errors.Is(err, ErrNobody) {
		t.Errorf("after Close: %v, %v", got, err)
	}
	if newRig(t, func(c *Config) { *c = Config{} }).CanAsk() {
		t.Error("can ask without a terminal")
	}
}

func typeInto(d *dialogue, s string) {
	for _, r := range s {
		d.press(plainKey(r))
	}
}

func TestEveryPageComesBeforeTheCode(t *testing.T) {
	var text string
	for i := range 100 {
		text += fmt.Sprintf("line %d.\n", i)
	}
	d := newDialogue(Question{Text: text + strings.Repeat("界", 200), Lasting: "all"}, 60, 20)
	shown := ""
	for !strings.Contains(shown, "\nType ") {
		d.settled()
		if strings.Count(d.picture(), "\n") >= 20 {
			t.Fatalf("a page scrolls: %q", d.picture())
		}
		shown += d.picture()
		typeInto(d, " ")
	}
	if strings.Count(shown, margin+"line ") != 100 || strings.Count(shown, "界") != 200 {
		t.Errorf("the pages were %q", shown)
	}
}

func TestGuessesRunOut(t *testing.T) {
	d := newDialogue(Question{Text: "Push?"}, 80, 24)
	for range maxTries {
		if d.done {
			t.Fatal("a slip ended the question")
		}
		d.settled()
		typeInto(d, "\r\rsay "+d.once+"\r")
	}
	if !d.done || d.answer != No {
		t.Errorf("done: %v, answer: %v", d.done, d.answer)
	}
}
