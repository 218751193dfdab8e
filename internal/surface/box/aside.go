//go:build linux

package box

import (
	"fmt"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/argfence/argfence/internal/plumbing/inert"
	"github.com/argfence/argfence/internal/surface/box/airlock"
)

// Asides returns a sentence on what boxes have set aside in a workspace, or nothing if there is none.
func Asides(c Config) string {
	p, err := placeOf(c.Workspace, c.Home, c.State, nil)
	if err != nil {
		return ""
	}
	amount := describeAsides(airlock.Asides(p.airlock()))
	if amount == "" {
		return ""
	}
	return "Apart from these points, argfence has set aside " + amount + "."
}

// tidyAsides returns the exit message's lines on what earlier runs set aside.
func (r *run) tidyAsides() (lines []string) {
	repeats, earlier := r.files.TidyAsides()
	if repeats > 0 {
		lines = append(lines, "removed "+english.Plural(repeats, "folder", "")+" in which earlier runs had set aside exactly the same")
	}
	if amount := describeAsides(earlier); amount != "" {
		lines = append(lines, "earlier runs set aside "+amount)
	}
	return lines
}

func describeAsides(total airlock.AsideTotal) string {
	amount := fmt.Sprintf("%s (%s)", english.Plural(total.Files, "file", ""), humanize.IBytes(uint64(total.Bytes)))
	switch {
	case total.IsPartial:
		amount = "at least " + amount
	case total.Files == 0:
		return ""
	}
	return amount + " in " + inert.Line(total.Dir, 1000) + "; delete what you no longer need"
}
