package dates

import "strings"

// trie maps folded spellings to lexemes. Node 0 is the root.
type trie struct {
	nodes []node
	edges map[uint64]uint16 // for characters other than a to z
}

type node struct {
	lexeme
	letters [26]uint16
}

func edge(from uint16, r rune) uint64 { return uint64(from)<<32 | uint64(r) }

// next returns the node that r leads to, or 0.
func (t *trie) next(from uint16, r rune) uint16 {
	if 'a' <= r && r <= 'z' {
		return t.nodes[from].letters[r-'a']
	}
	return t.edges[edge(from, r)]
}

// grow returns the node that r leads to, and makes it if need be.
func (t *trie) grow(from uint16, r rune) uint16 {
	if to := t.next(from, r); to != 0 {
		return to
	}
	to := uint16(len(t.nodes))
	t.nodes = append(t.nodes, node{})
	if 'a' <= r && r <= 'z' {
		t.nodes[from].letters[r-'a'] = to
	} else {
		t.edges[edge(from, r)] = to
	}
	return to
}

// add enters synonyms, separated by "|".
func (t *trie) add(l lexeme, synonyms string) {
	if l.word == "" {
		l.word, _, _ = strings.Cut(synonyms, "|")
	}
	for spelling := range strings.SplitSeq(synonyms, "|") {
		var n uint16
		for _, r := range spelling {
			n = t.grow(n, r)
		}
		t.nodes[n].lexeme = l
	}
}

// series enters groups of synonyms, separated by ",", with values that count up from l.val.
func (t *trie) series(l lexeme, groups string) {
	for group := range strings.SplitSeq(groups, ",") {
		if group != "" {
			t.add(l, group)
		}
		l.val++
	}
}

// longest returns the longest entry at text[at:] that does not end inside a
// word, and its end. The end is 0 if there is none.
func (t *trie) longest(text string, at int) (l *lexeme, end int) {
	var n uint16
	for r, size := fold(text, at); size > 0; {
		n = t.next(n, r)
		if n == 0 {
			break
		}
		at += size
		last := r
		r, size = fold(text, at)
		if t.nodes[n].kind != kindBreak && (!isLetter(last) || !isLetter(r)) {
			l, end = &t.nodes[n].lexeme, at
		}
	}
	return l, end
}
