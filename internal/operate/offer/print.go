package offer

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strings"
)

// Print lists offers for a person. A loosening that several share is explained once.
func (t *Tuner) Print(out io.Writer, offers []Offer) {
	explained := map[*Loosening]bool{}
	for _, o := range offers {
		o.print(out, explained)
		fmt.Fprintf(out, "  To take it: --accept %s\n", strings.Join(o.Names(), ","))
	}
	if len(offers) > 1 {
		fmt.Fprintln(out, "\nEach offer is counted alone, so two may spare the same stop.")
	}
	for _, note := range t.Notes {
		fmt.Fprintf(out, "\n%s\n", note)
	}
}

// maxOthers is how many spared calls are printed beside the first.
const maxOthers = 5

func (o Offer) print(out io.Writer, explained map[*Loosening]bool) {
	fmt.Fprintf(out, "\nStops spared: %d", o.Spares)
	if o.Adds > 0 {
		fmt.Fprintf(out, "; new stops: %d", o.Adds)
	}
	if o.Estimate {
		fmt.Fprint(out, " (an estimate)")
	}
	fmt.Fprintf(out, ". One is %s\n", o.Example)
	for _, other := range o.Others[:min(len(o.Others), maxOthers)] {
		fmt.Fprintf(out, "  Also %s\n", other)
	}
	if len(o.Others) > maxOthers {
		fmt.Fprintf(out, "  Also %d more, which --json lists. Any may be an attacker's.\n", len(o.Others)-maxOthers)
	}
	if len(o.Loosenings) > 1 {
		fmt.Fprintf(out, "  To let the first call run, all %d of these loosenings are needed.\n", len(o.Loosenings))
	}
	for _, l := range o.Loosenings {
		if explained[l] {
			fmt.Fprintf(out, "  %s, as above\n", l.Name)
			continue
		}
		explained[l] = true
		fmt.Fprintf(out, "  %s\n    If:   %s\n    Risk: %s\n    Sets: %s\n", l.Name, l.Claim, l.Risk, strings.Join(l.Lines, "\n          "))
	}
	for _, hole := range o.Holes {
		fmt.Fprintf(out, "  A generated attack then passes: %s\n", hole)
	}
}

// Interview puts each offer before a person, and counts the rest again after each that they take.
// Only "yes" accepts anything, and the end of the input ends the questions.
func (t *Tuner) Interview(lines *bufio.Scanner, out io.Writer) {
	var refused []string
	offers := t.Offers()
	for len(offers) > 0 {
		o := offers[0]
		offers = offers[1:]
		key := strings.Join(o.Names(), ",")
		if slices.Contains(refused, key) {
			continue
		}
		o.print(out, map[*Loosening]bool{})
		if len(o.Loosenings) == 1 {
			fmt.Fprint(out, "Take it? (yes, or Enter for no)\n> ")
		} else {
			fmt.Fprint(out, "Take it? (yes, Enter for no, or the name of one that is not true)\n> ")
		}
		if !lines.Scan() {
			return
		}
		answer := strings.TrimSpace(lines.Text())
		switch {
		case strings.EqualFold(answer, "y") || strings.EqualFold(answer, "yes"):
			t.take(o.Loosenings...)
			offers = t.Offers()
		case slices.Contains(o.Names(), answer):
			t.declined = append(t.declined, t.candidate(answer))
			offers = t.Offers()
		case len(o.Loosenings) == 1:
			t.declined = append(t.declined, o.Loosenings...)
			offers = t.Offers()
		default:
			refused = append(refused, key)
		}
	}
}
