package document

// An Allowance asks its owner for the memory that reading results takes. A nil one has no limit.
type Allowance struct {
	reserve   func(bytes int) bool
	spare     int // reserved, and not in use
	isRefused bool
}

// NewAllowance returns an allowance that calls reserve for further bytes. It never gives them back to its owner.
func NewAllowance(reserve func(bytes int) bool) *Allowance { return &Allowance{reserve: reserve} }

// Take reports whether so many more bytes may be used. After one refusal, none may.
func (a *Allowance) Take(bytes int) bool {
	const least = 64 << 10 // so that the owner is seldom asked
	if a == nil {
		return true
	}
	if bytes > a.spare && !a.isRefused {
		more := max(bytes-a.spare, least)
		a.isRefused = !a.reserve(more)
		a.spare += more
	}
	a.spare -= bytes
	return !a.isRefused
}

// Return notes that bytes which were taken are no longer in use, so the next result can have them.
func (a *Allowance) Return(bytes int) {
	if a != nil {
		a.spare += bytes
	}
}

// IsRefused reports whether the owner has refused.
func (a *Allowance) IsRefused() bool { return a != nil && a.isRefused }
