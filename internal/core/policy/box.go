package policy

import (
	"cmp"
	"strconv"
)

// A Box says what a sandbox opens beyond its defaults.
type Box struct {
	Share   []string `json:"share,omitempty"`   // host paths, each perhaps ending in ":rw"
	Publish []int    `json:"publish,omitempty"` // the box's ports that the host may connect to
	Reach   []int    `json:"reach,omitempty"`   // the host's ports that the box may connect to
	Env     []string `json:"env,omitempty"`     // the names of variables that enter
}

func (b *Box) read(n node) {
	n.Fields(fields{
		"share":   func(n node) { b.Share = readList(n) },
		"publish": func(n node) { b.Publish = readPorts(n) },
		"reach":   func(n node) { b.Reach = readPorts(n) },
		"env":     func(n node) { b.Env = readList(n) },
	})
}

func readPorts(n node) (ports []int) {
	for _, item := range n.List() {
		port, err := strconv.ParseUint(item.Text(), 10, 16)
		if err != nil || port == 0 {
			item.Fail("%q is not a port; write numbers from 1 to 65535, as in [3000, 5432]", item.Text())
		}
		ports = append(ports, int(port))
	}
	return ports
}

// WithDestinationsOf returns a copy of p that grants another policy's destinations, and
// goes by its hash. Nothing else of that policy, which may be nil, loosens the copy.
func (p *Policy) WithDestinationsOf(other *Policy) *Policy {
	other = cmp.Or(other, None)
	copied := *p
	copied.Destinations = other.Destinations
	copied.hash = other.hash
	return &copied
}
