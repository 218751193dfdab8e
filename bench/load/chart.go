package main

import (
	"fmt"
	"html"
	"strings"
	"time"
)

// A panel is the costs of one kind of request.
type panel struct {
	name  string
	costs []cost
}

// chart draws a bar for each cost: latency on the left and CPU on the right, each panel to its own scale.
func chart(proxies []string, panels []panel) string {
	const line, bar, labels, column = 20, 210, 170, 290
	colours := []string{"#8c959f", "#0969da", "#bf8700", "#8250df"}
	var svg strings.Builder
	text := func(x, y int, weight, words string) {
		fmt.Fprintf(&svg, `<text x="%d" y="%d" font-weight="%s">%s</text>`+"\n", x, y+12, weight, html.EscapeString(words))
	}
	text(labels, 10, "bold", "Added median latency")
	text(labels+column, 10, "bold", "CPU for each request")
	y := 16 + line
	for _, p := range panels {
		text(12, y, "bold", p.name)
		for side, of := range []func(cost) time.Duration{func(c cost) time.Duration { return c.latency }, func(c cost) time.Duration { return c.cpu }} {
			longest := time.Duration(1)
			for _, c := range p.costs {
				longest = max(longest, of(c))
			}
			for i, c := range p.costs {
				x, width := labels+side*column, max(1, int(bar*of(c)/longest))
				fmt.Fprintf(&svg, `<rect x="%d" y="%d" width="%d" height="15" fill="%s"/>`+"\n", x, y+i*line, width, colours[i%len(colours)])
				text(x+width+6, y+i*line, "normal", fmt.Sprintf("%.2f ms", of(c).Seconds()*1e3))
			}
		}
		for i := range p.costs {
			text(66, y, "normal", proxies[i])
			y += line
		}
		y += line / 2
	}
	return fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" font-family="sans-serif" font-size="13" fill="#1f2328">`+
		"\n"+`<rect width="100%%" height="100%%" fill="#fff"/>`+"\n%s</svg>\n", labels+2*column, y, svg.String())
}
