package mail

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var pixelsPer = map[string]float64{
	"": 1, "px": 1, "pt": 4.0 / 3, "pc": 16, "in": 96, "cm": 38, "mm": 3.8, "q": 0.95, "rem": 16, "vw": 10, "vh": 10, "vmin": 10, "vmax": 10,
	"ex": 8, "ch": 8, "lh": 19,
}

// length reads a CSS length in pixels. em is the size of 1em, and whole the size of 100%. A function
// that cannot be worked out gives NaN.
func length(value string, em, whole float64) (float64, bool) {
	if strings.Contains(value, "(") {
		const longest = 100 // tokens
		c := calculation{mathToken.FindAllString(value, longest), em, whole}
		if v := c.operand(); len(c.tokens) == 0 {
			return v, true
		}
		return math.NaN(), true
	}
	number := strings.TrimRight(value, "abcdefghijklmnopqrstuvwxyz%")
	if number == "" {
		return 0, false
	}
	scale, ok := pixelsPer[value[len(number):]]
	switch value[len(number):] {
	case "em":
		scale, ok = em, true
	case "%":
		scale, ok = whole/100, true
	}
	v, err := strconv.ParseFloat(number, 64)
	return v * scale, ok && err == nil
}

var mathToken = regexp.MustCompile(`[a-z-]*\(|[+-]?[\d.]+[a-z%]*|\S`)

// A calculation works out calc(), min(), max() and clamp().
type calculation struct {
	tokens    []string
	em, whole float64
}

// take consumes the next token if it is one of these.
func (c *calculation) take(tokens ...string) (taken string) {
	if len(c.tokens) > 0 && slices.Contains(tokens, c.tokens[0]) {
		taken = c.tokens[0]
		c.tokens = c.tokens[1:]
	}
	return taken
}

func (c *calculation) sum() float64 {
	for v := c.product(); ; {
		switch c.take("+", "-") {
		case "+":
			v += c.product()
		case "-":
			v -= c.product()
		default:
			return v
		}
	}
}

func (c *calculation) product() float64 {
	for v := c.operand(); ; {
		switch c.take("*", "/") {
		case "*":
			v *= c.operand()
		case "/":
			v /= c.operand()
		default:
			return v
		}
	}
}

func (c *calculation) operand() float64 {
	function := c.take("(", "calc(", "min(", "max(", "clamp(")
	if function == "" {
		return c.number()
	}
	args := []float64{c.sum()}
	for c.take(",") != "" {
		args = append(args, c.sum())
	}
	switch {
	case c.take(")") == "":
	case function == "min(":
		return slices.Min(args)
	case function == "max(":
		return slices.Max(args)
	case function == "clamp(" && len(args) == 3:
		return max(args[0], min(args[1], args[2]))
	case len(args) == 1:
		return args[0]
	}
	return math.NaN()
}

func (c *calculation) number() float64 {
	if len(c.tokens) > 0 && !strings.Contains(c.tokens[0], "(") {
		if v, ok := length(c.take(c.tokens[0]), c.em, c.whole); ok {
			return v
		}
	}
	return math.NaN()
}
