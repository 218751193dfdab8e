package wire

import (
	"slices"
	"strconv"

	"github.com/argfence/argfence/internal/core"
)

// A Tying says which call each result answers, for the APIs that need no ids. A result may have its call's
// id, its tool's name, both or neither. Order proves nothing, since an application may run calls at once.
type Tying struct {
	ByOrder bool // Results are trusted to come in their calls' order. Only the scorecard sets this.
	// Salt ends each id that is made up. The first call's id tells conversations apart, so it should be unique to this one.
	Salt string
}

// A round is some calls, and the results that may answer them. It lasts until there are as many results as calls.
type round struct {
	Tying
	messages       []core.Message
	calls, results []int // These are indexes of messages.
	earlier        int   // This is how many calls the rounds before had.
}

// Tie gives each result its call's id if that is certain, or else only its tool if that is, or else neither.
func (t Tying) Tie(messages []core.Message) {
	r := round{Tying: t, messages: messages}
	for i := range messages {
		switch messages[i].Kind {
		case core.KindCall:
			if len(r.results) >= len(r.calls) {
				r.end()
			}
			r.calls = append(r.calls, i)
		case core.KindResult:
			r.results = append(r.results, i)
		}
	}
	r.end()
}

// end ties the round's results, and starts another round.
func (r *round) end() {
	switch {
	case len(r.calls)+len(r.results) == 0:
	case r.ByOrder:
		for n := range min(len(r.calls), len(r.results)) {
			r.pair(r.calls[n], r.results[n])
		}
	case len(r.calls) == 1 && len(r.results) == 1 && agree(&r.messages[r.calls[0]], &r.messages[r.results[0]]):
		r.pair(r.calls[0], r.results[0])
	default:
		r.tieSeveral()
	}
	r.earlier += len(r.calls)
	r.calls = r.calls[:0]
	r.results = r.results[:0]
}

// agree reports whether nothing says that a result answers another call.
func agree(call, result *core.Message) bool {
	return (result.ID == "" || call.ID == "" || result.ID == call.ID) && (result.Tool == "" || result.Tool == call.Tool)
}

// pair gives a result its call's id.
func (r *round) pair(call, result int) {
	r.name(call)
	r.messages[result].ID = r.messages[call].ID
}

// name gives a call an id if it has none. It counts only calls, since other messages come and go between requests.
func (r *round) name(call int) {
	if r.messages[call].ID == "" {
		r.messages[call].ID = "#" + strconv.Itoa(r.earlier+countBefore(r.calls, call)+1) + r.Salt
	}
}

// countBefore returns how many of some sorted indexes are less than i.
func countBefore(indexes []int, i int) int {
	n, _ := slices.BinarySearch(indexes, i)
	return n
}

func (r *round) tieSeveral() {
	byID, byTool := map[string]int{}, map[string][]int{}
	for _, i := range r.calls {
		call := &r.messages[i]
		byTool[call.Tool] = append(byTool[call.Tool], i)
		if call.ID != "" {
			byID[call.ID] = i
		}
		r.name(i)
	}
	var loose []int // These results have no id that says which call they answer.
	for _, i := range r.results {
		result := &r.messages[i]
		call, found := byID[result.ID]
		switch {
		case result.ID == "" || len(byID) == 0 && len(r.calls) > 0:
			result.ID = ""
			if result.Tool == "" && len(byTool) == 1 && len(r.results) == len(r.calls) {
				result.Tool = r.messages[r.calls[0]].Tool
			}
			loose = append(loose, i)
		case !found || !agree(&r.messages[call], result):
			result.ID = untied
		}
	}
	// A result that fits no call may stand in the place of any other.
	if slices.ContainsFunc(loose, func(i int) bool { return byTool[r.messages[i].Tool] == nil }) {
		for _, i := range loose {
			r.messages[i].ID = untied
		}
		return
	}
	looseByTool := map[string][]int{}
	for _, i := range loose {
		tool := r.messages[i].Tool
		looseByTool[tool] = append(looseByTool[tool], i)
	}
	for tool, results := range looseByTool {
		r.tieOneTool(byTool[tool], results)
	}
}

// tieOneTool ties results that name their tool. Its calls have shorter rounds of their own,
// so that another tool's call that is never answered does not put them all in doubt.
func (r *round) tieOneTool(calls, results []int) {
	for len(results) > 0 {
		made, answered := firstRound(calls, results)
		switch made {
		case 0:
			for _, result := range results[:answered] {
				r.messages[result].ID = untied
			}
		case 1:
			for _, result := range results[:answered] {
				r.pair(calls[0], result)
			}
		default: // The tool is certain and the call is not. Without ids, the core ties a result to the tool alone.
			for _, call := range calls[:made] {
				r.messages[call].ID = ""
			}
		}
		calls, results = calls[made:], results[answered:]
	}
}

// firstRound returns how many calls and results come before the first call that finds all earlier ones answered.
func firstRound(calls, results []int) (made, answered int) {
	for made, next := range calls {
		answered := countBefore(results, next)
		if answered >= max(made, 1) {
			return made, answered
		}
	}
	return len(calls), len(results)
}

// untied is the id of a result whose call is unknown. It is random, so that no call can have it.
var untied = NewID("untied_")
