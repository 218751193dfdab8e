package launder

// A Growing tracks a text that is still being streamed, so that each new piece does not cost a reading
// of the whole.
type Growing struct {
	from int // where the earliest run that can still change starts
	size int
}

// Prints appends the prints that text has gained since the last call. The text must continue the
// earlier one. Some prints are appended twice.
func (g *Growing) Prints(prints []Print, scope uint64, text string) []Print {
	if len(text) == g.size {
		return prints
	}
	g.size = len(text)
	atHead := g.from == 0
	if atHead {
		prints = Prints(prints, scope, text)
	}
	// The end of the text may be half a word, and half an escape before that, so the last two runs are read again.
	var starts [3]int
	walk(scope, text[g.from:], func(c *cursor, _ bool) {
		if c.first < 0 {
			return
		}
		starts = [3]int{starts[1], starts[2], c.at(c.first).start}
		if !atHead {
			prints = append(prints, c.print(c.first))
		}
	})
	g.from += starts[0]
	return prints
}
