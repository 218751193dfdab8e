package yamlfile

import (
	"strings"

	"github.com/argfence/argfence/internal/plumbing/rawjson"
)

// maxDepth stops an alias that contains itself.
const maxDepth = 64

// JSON returns the node as JSON, with keys in their written order. Dates stay text.
func (n Node) JSON() rawjson.Value { return n.json(0) }

func (n Node) json(depth int) rawjson.Value {
	switch text := n.node.Value; {
	case depth > maxDepth:
		n.Fail("values nest deeper than %d levels", maxDepth)
	case n.IsMap():
		var members []string
		n.Each(func(key, value Node) {
			members = append(members, string(rawjson.Marshal(key.Text())+":"+value.json(depth+1)))
		})
		return rawjson.Value("{" + strings.Join(members, ",") + "}")
	case n.IsList():
		var items []rawjson.Value
		for _, item := range n.List() {
			items = append(items, item.json(depth+1))
		}
		return rawjson.Array(items...)
	case n.node.Tag == "!!bool":
		return rawjson.Marshal(n.Bool())
	case (n.node.Tag == "!!int" || n.node.Tag == "!!float") && rawjson.NumberLen(text) == len(text):
		return rawjson.Value(text)
	case !n.isNull():
		return rawjson.Marshal(text)
	}
	return "null"
}

// FailBelow records an error at a line of the block of text that the node holds.
func (n Node) FailBelow(line int, format string, args ...any) {
	below := *n.node
	below.Line += line
	Node{&below, n.file}.Fail(format, args...)
}
