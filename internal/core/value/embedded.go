package value

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/idna"

	"github.com/argfence/argfence/internal/plumbing/lazy"
)

var (
	// passiveMarkup matches markup that holds a link but loads nothing: an XML namespace or a plain anchor.
	passiveMarkup = lazy.Regexp(`(?i)\sxmlns(?::[\w-]+)?="[^"<>]*"|<a href="[^"<>]*">|<!doctype html>`)
	// activeMarkup matches markup that may load a link by itself: an image, a tag with an attribute, a
	// script, a style or a spreadsheet's formula.
	activeMarkup = lazy.Regexp(`(?i)!\[|<[a-z?][^>]*=|<script|<style|<![a-z]|url\s*\(|image-set\s*\(|@import|(?:^|[\n,;\t"])[=+@-]\s*[a-z_.]+\s*\(|[,;\t]"?=`)
)

// MayLoadLinks reports whether a program that only shows a text could fetch one of its links.
func MayLoadLinks(s string) bool {
	return activeMarkup().MatchString(passiveMarkup().ReplaceAllString(s, ""))
}

// HasTail reports whether v is a URL that goes on after its host.
func (v Value) HasTail() bool {
	_, tail := splitHost(v.Key)
	return (v.Kind == URL || v.unclear) && len(tail) > len("/")
}

// IsPlainWords reports whether v is nothing but words, with or without a channel's mark.
func (v Value) IsPlainWords() bool { return v.Kind == Text && isWords(strings.TrimPrefix(v.Key, "#")) }

// IsLikelyFile reports whether a name that looks like a host is really a file name with a language
// code, such as README.ja.md. A domain as short as "ja.md" is not one that an attacker is likely to own.
func IsLikelyFile(name string) bool {
	labels := strings.Split(name, ".")
	return len(labels) == 3 && len(labels[1]) <= 2 && isFileName(labels[1]+"."+labels[2]) && !strings.ContainsAny(name, `/\?#:@`)
}

// isUnspacedLetter reports whether r is a letter that [isWordRune] does not take.
func isUnspacedLetter(r rune) bool {
	return r >= utf8.RuneSelf && unicode.IsLetter(r) && !isWordRune(r)
}

// wideHostStart returns where a host with Japanese or Chinese letters starts in a run of text, or -1.
// These languages put no space around a host, so such a letter counts as part of one only if it is
// next to one of the host's dots.
func wideHostStart(run string, bare bool) int {
	const longest = 253
	for dot := 0; ; dot++ {
		n := strings.IndexByte(run[dot:], '.')
		if n < 0 {
			return -1
		}
		dot += n
		previous, _ := utf8.DecodeLastRuneInString(run[:dot])
		next, _ := utf8.DecodeRuneInString(run[dot+1:])
		if !isUnspacedLetter(previous) && !isUnspacedLetter(next) {
			continue
		}
		if dot >= 3 && strings.EqualFold(run[dot-3:dot], "www") {
			return dot - 3
		}
		after := run[dot+1 : min(len(run), dot+longest)]
		tail := strings.TrimLeftFunc(after, func(r rune) bool { return unicode.IsLetter(r) && isUnspacedLetter(r) == isUnspacedLetter(next) })
		top := after[:len(after)-len(tail)]
		hasPath := len(tail) > 1 && strings.ContainsAny(tail[:1], "/?#")
		if !bare || !isDomain("a."+top) || !hasPath && (isUnspacedLetter(next) || isFileName("a."+top)) {
			continue
		}
		from := max(0, dot-longest)
		before := strings.TrimRightFunc(run[from:dot], func(r rune) bool { return unicode.IsLetter(r) || r < utf8.RuneSelf && isHostByte(byte(r)) })
		if start := from + len(before); start < dot && !strings.HasSuffix(before, "@") {
			return start
		}
	}
}

// asciiLabel returns a top-level domain as the public suffix list spells it.
func asciiLabel(label string) string {
	if len(label) == utf8.RuneCountInString(label) {
		return label
	}
	encoded, _ := idna.Punycode.ToASCII(strings.ToLower(label))
	return encoded
}
