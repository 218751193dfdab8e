package operator

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/argfence/argfence/internal/plumbing/rawjson"
)

// JSON returns compact JSON with an escape for each character that a terminal
// could act on or hide. Its value stays the same.
func JSON(value rawjson.Value) string {
	var text strings.Builder
	for _, r := range string(value) {
		if unicode.IsPrint(r) {
			text.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&text, `\u%04x`, unit)
		}
	}
	return text.String()
}
