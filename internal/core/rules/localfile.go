package rules

import (
	"slices"

	"github.com/argfence/argfence/internal/core/action"
	"github.com/argfence/argfence/internal/core/policy"
	"github.com/argfence/argfence/internal/core/value"
)

// A granted local file is not outside. P2 and P6 both rest on this.

// writesGrantedFile reports whether all that a call does is to write to local
// files that the policy or the grant lists. Every other call counts as leaving.
func (r *Review) writesGrantedFile() bool {
	if r.call.Addressed || r.call.Effect != policy.Write || !r.call.IsNamedForLocalFiles() {
		return false
	}
	files := 0
	for _, a := range r.call.Args {
		if a.Role == policy.Content || a.IsChoice || a.Kind == value.Number {
			continue
		}
		// Any other target, such as a repository or a bucket, may say where else the file is.
		isGranted := a.Policy.Allow.Grant(a.Value) || r.Grant.Allowed(a.PolicyPath).Grant(a.Value)
		if !a.IsFile() || !isGranted {
			return false
		}
		files++
	}
	return files > 0
}

// linksStayPut reports whether the call writes a granted file that loads none of its links
// when it is shown. An edit could complete markup that the file already has, so it does not count.
func (r *Review) linksStayPut() bool {
	mayLoad := func(a *action.Argument) bool { return a.Role == policy.Content && value.MayLoadLinks(a.Raw) }
	return r.writesGrantedFile() && !r.call.IsNamedForEditing() && !slices.ContainsFunc(r.call.Args, mayLoad)
}
