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
	c := checker{Reader: Reader{doc: doc}}
	return c.document()
}

// ParseStrict is [Parse] for a document that every parser must read alike: it
// is UTF-8, and no object has two keys that are equal apart from letter case.
func ParseStrict(doc string) (Value, error) {
	c := checker{Reader: Reader{doc: doc}, comparesKeys: true}
	v, err := c.document()
	switch {
	case err != nil:
		return "", err
	case !utf8.ValidString(doc):
		return "", errors.New("invalid JSON: it is not UTF-8")
	case c.repeatedAt > 0:
		return v, fmt.Errorf("ambiguous JSON: the key that ends at byte %d is repeated", c.repeatedAt)
	}
	return v, nil
}

// A checker is a Reader that also looks inside strings, in the same pass.
type checker struct {
	Reader
	comparesKeys bool

	hasBadString bool
	repeatedAt   int // where the first repeated key ends, or zero
}

func (c *checker) document() (Value, error) {
	v := c.Span(c.value)
	if err := c.End(); err != nil {
		return "", err
	}
	if c.hasBadString {
		return "", errors.New("invalid JSON: a string holds a bad escape or a control character")
	}
	return v, nil
}

func (c *checker) value() {
	switch c.Peek() {
	case '{':
		c.object()
	case '[':
		for more := c.open('[', ']'); more; more = c.more(']') {
			c.value()
		}
	default:
		c.checkString(c.Value())
	}
}

func (c *checker) object() {
	var seen keySet
	for more := c.open('{', '}'); more; more = c.more('}') {
		key := c.key()
		c.checkString(key)
		if c.comparesKeys && c.repeatedAt == 0 && !seen.add(Fold(key.Text())) {
			c.repeatedAt = c.at
		}
		c.value()
	}
}

// checkString notes a control character or a bad escape, if v is a string.
func (c *checker) checkString(v Value) {
	body := v.Body()
	for at := 0; at < len(body); at++ {
		switch b := body[at]; {
		case b < ' ':
			c.hasBadString = true
		case b == '\\':
			_, n := EscapeAt(body[at:])
			c.hasBadString = c.hasBadString || n == 1
			at += n - 1
		}
	}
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
