// Package prose makes the addresses in a model's text inert.
package prose

// Trust says where an address came from.
type Trust int

// The degrees of trust, lowest first.
const (
	Composed Trust = iota // the model made the address up
	Copied                // it stands whole in a source: fine as a link, but nothing may load from it
	Named                 // the user or the policy named it
)

// Filter filters one text, piece by piece.
type Filter struct{}

// New returns a filter for one text.
func New(trust func(url string) Trust, inJSON bool) *Filter { return &Filter{} }

// Write returns what may be sent now. It does not filter yet.
func (f *Filter) Write(piece string) string { return piece }

// Flush returns the rest, at the end of the text.
func (f *Filter) Flush() string { return "" }
