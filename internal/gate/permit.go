package gate

import (
	"fmt"
	"strings"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/core/approval"
	"github.com/argfence/argfence/internal/core/secrets"
	"github.com/argfence/argfence/internal/plumbing/inert"
)

// Permits returns a decision's permits, masked as the record masks them: the call's
// own, and one for each of its Args. Both are nil unless the verdict lets the call run.
func Permits(d core.Decision) (call *core.Permit, values []core.Permit) {
	all := d.Permits()
	if all == nil {
		return nil, nil
	}
	for i := range all {
		p := &all[i]
		p.Path, p.Value = "", "" // the argument beside it has them
		p.Words = approval.Hide(p.Words)
		maskPermit(p, false)
	}
	return &all[0], all[1:]
}

// maskPermit masks the entry of a grant or policy that a reason quotes. If the value
// was masked, the entry goes whole, because it may be a copy of that value.
func maskPermit(p *core.Permit, valueWasMasked bool) {
	start, end := strings.IndexByte(p.Reason, '`')+1, strings.LastIndexByte(p.Reason, '`')
	if end < start {
		return
	}
	entry := secrets.Redacted
	if !valueWasMasked {
		entry = approval.Hide(secrets.Mask(p.Reason[start:end], nil))
	}
	p.Reason = p.Reason[:start] + entry + p.Reason[end:]
}

// PermitLine returns a permit as one line that is safe on a terminal.
func PermitLine(p core.Permit) string {
	basis := string(p.By)
	if p.Approval > 0 {
		basis = fmt.Sprintf("%s %d", basis, p.Approval)
	}
	if p.Line > 0 {
		basis = fmt.Sprintf("%s, line %d of the policy", basis, p.Line)
	}
	return inert.Line(fmt.Sprintf("permit (%s): %s", basis, p.Reason), longestValue)
}
