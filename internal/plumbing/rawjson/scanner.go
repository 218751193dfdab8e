package rawjson

import (
	"slices"
	"strings"
)

// A scanner checks all of a document in one pass, as fast as it can, and does not say what is wrong.
// Each method takes the offset at which something starts, and returns the one at which it ends, or invalid.
type scanner struct {
	doc  string
	runs []run // see [Outline]

	comparesKeys bool
	keys         []Value     // of the objects that are open
	distinct     [32][]Value // some lists of keys that have no repeat, since records repeat their keys
	repeated     Value       // a key that its object has twice, if there is one
}

// invalid is an offset at which no byte stands, so whatever is read next fails too.
const invalid = -1

// isValid reports whether the document is one JSON value, within [MaxDepth].
func (s *scanner) isValid() bool { return s.space(s.value(s.space(0), 0)) == len(s.doc) }

func (s *scanner) byteAt(at int) byte {
	if uint(at) < uint(len(s.doc)) {
		return s.doc[at]
	}
	return 0
}

var isSpace = [256]bool{' ': true, '\n': true, '\t': true, '\r': true}

func (s *scanner) space(at int) int {
	for isSpace[s.byteAt(at)] {
		at++
	}
	return at
}

func (s *scanner) value(at, depth int) int {
	switch first := s.byteAt(at); {
	case first == '"':
		return s.string(at)
	case first == '{' && depth < MaxDepth:
		return s.object(at, depth+1)
	case first == '[' && depth < MaxDepth:
		return s.array(at, depth+1)
	case first == 't':
		return s.word(at, "true")
	case first == 'f':
		return s.word(at, "false")
	case first == 'n':
		return s.word(at, "null")
	case at == invalid:
		return invalid
	}
	if n := NumberLen(s.doc[at:]); n > 0 {
		return at + n
	}
	return invalid
}

func (s *scanner) word(at int, word string) int {
	if !strings.HasPrefix(s.doc[at:], word) {
		return invalid
	}
	return at + len(word)
}

func (s *scanner) string(at int) int {
	for at++; ; {
		at = nextStop(s.doc, at)
		switch s.byteAt(at) {
		case '"':
			return at + 1
		case '\\':
			_, n := EscapeAt(s.doc[at:])
			if n == 1 {
				return invalid
			}
			at += n
		default:
			return invalid
		}
	}
}

func (s *scanner) array(at, depth int) int {
	at = s.space(at + 1)
	if s.byteAt(at) == ']' {
		return at + 1
	}
	var open openRun
	for {
		end := s.value(at, depth)
		if end == invalid {
			return invalid
		}
		s.noteElement(&open, at, end)
		at = s.space(end)
		if s.byteAt(at) != ',' {
			return s.word(at, "]")
		}
		at = s.space(at + 1)
	}
}

func (s *scanner) object(at, depth int) int {
	at = s.space(at + 1)
	if s.byteAt(at) == '}' {
		return at + 1
	}
	firstKey := len(s.keys)
	for s.byteAt(at) == '"' {
		keyEnd := s.string(at)
		colon := s.space(keyEnd)
		if s.byteAt(colon) != ':' {
			break
		}
		if s.comparesKeys {
			s.keys = append(s.keys, Value(s.doc[at:keyEnd]))
		}
		at = s.space(s.value(s.space(colon+1), depth))
		if s.byteAt(at) == '}' {
			s.compareKeys(s.keys[firstKey:])
			s.keys = s.keys[:firstKey]
			return at + 1
		}
		if s.byteAt(at) != ',' {
			break
		}
		at = s.space(at + 1)
	}
	return invalid
}

// compareKeys notes if two of an object's keys are equal apart from letter case.
func (s *scanner) compareKeys(keys []Value) {
	if len(keys) < 2 || s.repeated != "" {
		return
	}
	known := &s.distinct[(len(keys)+3*len(keys[0])+7*len(keys[len(keys)-1]))%len(s.distinct)]
	if slices.Equal(*known, keys) {
		return
	}
	var seen keySet
	for _, key := range keys {
		if !seen.add(Fold(key.Text())) {
			s.repeated = key
			return
		}
	}
	*known = append((*known)[:0], keys...)
}
