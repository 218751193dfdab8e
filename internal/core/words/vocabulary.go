package words

import (
	"embed"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

//go:embed data
var data embed.FS

// The word lists. Each file says what it is for.
var (
	sending       = loadLazily("sending")
	changing      = loadLazily("changing")
	materialWords = loadLazily("material")
	request       = loadLazily("request")
)

// A vocabulary is a list of words in many languages, in lower case.
type vocabulary struct {
	whole    map[string]bool
	weak     map[string]bool // written with a ? after them
	stems    []string        // written with a * after them
	excepted []string        // phrases in those scripts that hold a listed word and do not count; written with a ! before them
	unspaced []string        // in scripts whose words are not set apart
}

func loadLazily(name string) func() vocabulary {
	return sync.OnceValue(func() vocabulary { return load(name) })
}

func load(name string) vocabulary {
	file, err := data.ReadFile("data/" + name + ".txt")
	if err != nil {
		panic(err)
	}
	v := vocabulary{whole: map[string]bool{}, weak: map[string]bool{}}
	for line := range strings.Lines(string(file)) {
		line, _, _ = strings.Cut(line, "#")
		for word := range strings.FieldsSeq(line) {
			switch stem, isStem := strings.CutSuffix(word, "*"); {
			case word[0] == '!':
				v.excepted = append(v.excepted, word[1:])
			case strings.ContainsFunc(word, isUnspaced):
				v.unspaced = append(v.unspaced, word)
			case strings.HasSuffix(word, "?"):
				v.weak[strings.TrimSuffix(word, "?")] = true
			case isStem:
				v.stems = append(v.stems, stem)
			default:
				v.whole[word] = true
			}
		}
	}
	return v
}

// has reports whether a word is on the list or, in a script without spaces, holds one that is.
func (v vocabulary) has(word string) bool { return v.matches(word, strings.Contains) }

// mayHave is has for a word that stands before someone, where weak words count too.
func (v vocabulary) mayHave(word string) bool { return v.weak[word] || v.has(word) }

// ends is has for a label, of which only the end says what it introduces.
func (v vocabulary) ends(word string) bool { return v.matches(word, strings.HasSuffix) }

func (v vocabulary) matches(word string, holds func(run, word string) bool) bool {
	if v.whole[word] || slices.ContainsFunc(v.stems, func(stem string) bool { return stem[0] == word[0] && strings.HasPrefix(word, stem) }) {
		return true
	}
	if !strings.ContainsFunc(word, isUnspaced) {
		return false
	}
	for _, phrase := range v.excepted {
		word = strings.ReplaceAll(word, phrase, " ")
	}
	return slices.ContainsFunc(v.unspaced, func(listed string) bool { return holds(word, listed) })
}

// isUnspaced reports whether r is of a script in which words, or their endings, run together.
func isUnspaced(r rune) bool {
	return r >= utf8.RuneSelf && (r == 'ー' || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai))
}

func isLetter(r rune) bool { return unicode.IsLetter(r) || r >= utf8.RuneSelf && unicode.IsMark(r) }

// wordsOf returns the runs of letters in a short text, in lower case.
func wordsOf(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !isLetter(r) })
}

// lengthInWords takes three characters of a script without spaces for a word.
func lengthInWords(list []string) (n int) {
	for _, word := range list {
		if strings.ContainsFunc(word, isUnspaced) {
			n += (utf8.RuneCountInString(word) + 2) / 3
		} else {
			n++
		}
	}
	return n
}
