package gate

import (
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/control"
	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/core/secrets"
	"github.com/argfence/argfence/internal/plumbing/inert"
)

// A decision already has the certain secrets removed. A record is kept for months, so this file also
// masks doubtful secrets, and values that are secret only because of the value before them.

// maskTrace masks the values and passages of a record.
func maskTrace(args []core.Traced) {
	eachList(args, func(list []core.Traced) {
		var values []*string
		for i := range list {
			// The record keeps only the two ends of a long value, so the middle need not be searched.
			list[i].Value = inert.Shorten(list[i].Value, 6*recordedValue)
			values = append(values, &list[i].Value)
			if p := list[i].Passage; p != nil {
				maskJoined("", &p.Before, &p.Match, &p.After)
			}
		}
		maskJoined(" ", values...)
	})
}

// eachList visits the items of each list together, since they may be the words of one command, and other values alone.
func eachList(args []core.Traced, visit func([]core.Traced)) {
	for len(args) > 0 {
		list, _, isItem := strings.Cut(args[0].Path, "[")
		end := 1
		for isItem && end < len(args) && strings.HasPrefix(args[end].Path, list+"[") {
			end++
		}
		visit(args[:end])
		args = args[end:]
	}
}

func maskJoined(separator string, parts ...*string) {
	texts := make([]string, len(parts))
	for i, part := range parts {
		texts[i] = *part
	}
	for i, found := range secrets.Across(texts, separator) {
		*parts[i] = secrets.Redact(texts[i], found)
	}
}

// Reason is the decision's reason, with the values that it quotes masked as in the record.
func (r Ruling) Reason() string {
	reason := r.Decision.Reason()
	for _, m := range r.masked {
		reason = strings.ReplaceAll(reason, inert.Quote(m.plain), inert.Quote(m.masked))
	}
	return reason
}

// A masking is a value that the record does not keep as it is.
type masking struct{ plain, masked string }

// trace finds the values of the call's record, and notes which of them it masked.
func (s *Scene) trace(r *Ruling) {
	if s.gate.Off.Has(control.MaskedLog) {
		r.traced, r.values = []core.Traced{{Arg: core.Arg{Value: r.Call.Arguments}}}, 1
		return
	}
	r.traced, r.values = r.Trace(recordedArgs)
	r.unkept = unkept(r.Decision, r.traced, r.values)
	plain := slices.Clone(r.traced)
	maskTrace(r.traced)
	for i, a := range r.traced {
		wasMasked := a.Value != plain[i].Value && strings.Contains(a.Value, secrets.Redacted)
		if wasMasked {
			r.masked = append(r.masked, masking{plain[i].Value, a.Value})
		}
		if a.Permit != nil {
			maskPermit(a.Permit, wasMasked)
		}
	}
	if r.unkept == nil && r.masked != nil { // Masking may have made a value too long to keep whole.
		r.unkept = unkept(r.Decision, r.traced, r.values)
	}
}

// mayRemember reports whether an approval holds no secret, since the log would keep it whole.
func (r Ruling) mayRemember(approval core.Approval) bool {
	return !slices.ContainsFunc(approval.Values, func(v core.ApprovedValue) bool {
		return secrets.Mask(v.Value, nil) != v.Value || slices.ContainsFunc(r.masked, func(m masking) bool { return m.plain == v.Value })
	})
}
