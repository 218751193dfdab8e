package mail

import (
	"encoding/hex"
	"math"
	"strings"

	"golang.org/x/image/colornames"
)

type colour struct{ r, g, b, alpha float64 }

func parseColour(value string) (colour, bool) {
	if c, ok := colornames.Map[value]; ok {
		return colour{float64(c.R), float64(c.G), float64(c.B), 1}, true
	}
	if name, args, ok := strings.Cut(value, "("); ok {
		if strings.Contains(args, "(") || strings.Contains(args, "from") {
			return colour{}, false
		}
		return functionColour(name, strings.FieldsFunc(args, func(r rune) bool { return strings.ContainsRune(", /)", r) }))
	}
	digits := strings.TrimPrefix(value, "#")
	if digits != value && len(digits) <= 4 {
		digits = ""
		for _, d := range value[1:] {
			digits += string(d) + string(d)
		}
	}
	b, err := hex.DecodeString(digits + "ff")
	if err != nil || len(b) < 4 || len(b) > 5 {
		return colour{}, value == "transparent"
	}
	return colour{float64(b[0]), float64(b[1]), float64(b[2]), float64(b[3]) / 255}, true
}

// functionColour reads rgb(), hsl() and oklch(), with or without alpha.
func functionColour(name string, args []string) (colour, bool) {
	rgb := strings.HasPrefix(name, "rgb")
	if !rgb && !strings.HasPrefix(name, "hsl") && name != "oklch" || len(args) < 3 {
		return colour{}, false
	}
	v := [4]float64{3: 1}
	for i, arg := range args[:min(len(args), 4)] {
		full := 255.0
		if name == "oklch" && i == 1 {
			full = 0.4
		} else if !rgb || i == 3 {
			full = 1
		}
		v[i], _ = length(strings.TrimSuffix(arg, "deg"), full, full) // what is no number counts as zero
	}
	if rgb {
		return colour{min(v[0], 255), min(v[1], 255), min(v[2], 255), min(v[3], 1)}, true
	}
	if name == "oklch" {
		return fromOKLCH(min(max(v[0], 0), 1), max(v[1], 0), v[2], min(v[3], 1)), true
	}
	channel := func(n float64) float64 {
		k := math.Mod(n+v[0]/30, 12)
		return 255 * (v[2] - v[1]*min(v[2], 1-v[2])*max(-1, min(k-3, 9-k, 1)))
	}
	return colour{channel(0), channel(8), channel(4), min(v[3], 1)}, true
}

// fromOKLCH converts the notation in which text pasted from web pages often has its colour.
func fromOKLCH(lightness, chroma, hue, alpha float64) colour {
	sin, cos := math.Sincos(hue * math.Pi / 180)
	cone := func(a, b float64) float64 {
		root := lightness + chroma*(a*cos+b*sin)
		return root * root * root
	}
	l, m, s := cone(0.3963, 0.2158), cone(-0.1056, -0.0639), cone(-0.0895, -1.2915)
	channel := func(linear float64) float64 {
		return 255 * min(max(1.055*math.Pow(max(linear, 0), 1/2.4)-0.055, 0), 1)
	}
	return colour{channel(4.0767*l - 3.3077*m + 0.2310*s), channel(-1.2684*l + 2.6098*m - 0.3413*s), channel(-0.0042*l - 0.7034*m + 1.7076*s), alpha}
}
