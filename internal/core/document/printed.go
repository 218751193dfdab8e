package document

import "github.com/argfence/argfence/internal/core/pyrepr"

const (
	maxPrintedValues = 1_000_000
	printedValueCost = 200 // the most memory that one of Python's values was measured to take while it is parsed
)

// readPrinted reads a result that Python printed.
func readPrinted(text string, memory *Allowance) (Document, bool) {
	values := 0
	defer func() { memory.Return(values * printedValueCost) }()
	root, ok := pyrepr.ParseWhile(text, func() bool {
		values++
		return memory.Take(printedValueCost) && values <= maxPrintedValues
	})
	if !ok {
		return Document{IsTooLarge: values > maxPrintedValues}, false
	}
	w := &writer{memory: memory, expected: len(text)}
	w.printed(root)
	doc, ok := w.finish()
	doc.IsPrinted = true
	return doc, ok
}

func (w *writer) printed(v pyrepr.Value) {
	switch v.Kind {
	case pyrepr.List:
		w.open('[')
		for _, item := range v.Content {
			w.printed(item)
		}
		w.close(']')
	case pyrepr.Mapping:
		w.open('{')
		for i := 0; i < len(v.Content); i += 2 {
			w.key(v.Content[i].Text, printedKind(v.Content[i]))
			w.printed(v.Content[i+1])
		}
		w.close('}')
	default:
		w.scalar(v.Text, printedKind(v))
	}
}

func printedKind(scalar pyrepr.Value) Kind {
	if scalar.Kind == pyrepr.Elided {
		return Reference
	}
	return Plain
}
