package evidence

// SourceArguments returns the arguments of the call in whose result a value was found. It returns
// nothing if that call is not certain, or is longer than limit.
func (q *Inquiry) SourceArguments(p Provenance, limit int) string {
	var call Message
	switch e := p.entry; {
	case !p.InResult():
	case e.result != nil && e.action != nil:
		call = Called(e.action.Call)
	case e.result == nil && e.Tool != "" && e.call >= 0:
		call = *q.c.entries[e.call].Message
	}
	if call.RawText || len(call.Text) > limit {
		return ""
	}
	return call.Decoded()
}
