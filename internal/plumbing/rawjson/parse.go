package rawjson

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Parse checks that doc is one valid JSON value, within [MaxDepth].
func Parse(doc string) (Value, error) {
	s := scanner{doc: doc}
	return s.document()
}

// ParseStrict is [Parse] for a document that every parser must read alike: it
// is UTF-8, and no object has two keys that are equal apart from letter case.
func ParseStrict(doc string) (Value, error) {
	s := scanner{doc: doc, comparesKeys: true}
	v, err := s.document()
	switch {
	case err != nil:
		return "", err
	case !utf8.ValidString(doc):
		return "", errors.New("invalid JSON: it is not UTF-8")
	case s.repeated != "":
		return v, fmt.Errorf("ambiguous JSON: the key that ends at byte %d is repeated", offset(doc, s.repeated)+len(s.repeated)+1)
	}
	return v, nil
}

// document returns the scanner's one value. If there is none, a Reader finds out why.
func (s *scanner) document() (Value, error) {
	if s.isValid() {
		return Value(strings.TrimSpace(s.doc)), nil
	}
	r := NewReader(s.doc)
	r.Value()
	if err := r.End(); err != nil {
		return "", err
	}
	return "", errors.New("invalid JSON: a string holds a bad escape or a control character")
}

// A keySet holds the keys of one object. Most objects have so few that they need no map.
type keySet struct {
	first  [12]string
	count  int
	others map[string]bool
}

// add reports whether key is new.
func (s *keySet) add(key string) bool {
	if slices.Contains(s.first[:s.count], key) || s.others[key] {
		return false
	}
	switch {
	case s.count < len(s.first):
		s.first[s.count] = key
		s.count++
	case s.others == nil:
		s.others = map[string]bool{key: true}
	default:
		s.others[key] = true
	}
	return true
}

// Fold returns the form of a key that a parser blind to case sees.
func Fold(key string) string {
	for i := range len(key) {
		if c := key[i]; c >= utf8.RuneSelf || 'A' <= c && c <= 'Z' {
			return strings.Map(func(r rune) rune { return unicode.ToLower(unicode.ToUpper(r)) }, key)
		}
	}
	return key
}
