package rawjson

// Around returns what stands before and after part, which must be a substring of doc itself, as for an [Edit].
func Around(doc string, part Value) (before, after string) {
	start := offset(doc, part)
	return doc[:start], doc[start+len(part):]
}
