package ollama

import (
	"slices"
	"strconv"

	"github.com/argfence/argfence/internal/core"
)

// A round is some calls, and the results that may answer them. It lasts until there are as many results as calls.
type round struct {
	messages       []core.Message
	calls, results []int        // These are indexes of messages.
	guessed        map[int]bool // These results, of any round, were tied by their order alone.
}

// tieResults says which call each result answers. A result may have the call's id, its tool's name, or
// neither, and the Python SDK drops every id. Order proves nothing, since an application may run calls at once.
func tieResults(messages []core.Message, byOrder bool) []core.Message {
	r := round{messages: messages, guessed: map[int]bool{}}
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
	if len(r.guessed) == 0 || byOrder {
		return messages
	}
	// A call's second result is never trusted, but its secrets stay secret. So an empty result goes before each guess.
	tied := make([]core.Message, 0, len(messages)+len(r.guessed))
	for i, m := range messages {
		if r.guessed[i] {
			tied = append(tied, core.Result(m.ID, ""))
		}
		tied = append(tied, m)
	}
	return tied
}

// end ties the round's results, and starts another round.
func (r *round) end() {
	if len(r.calls) == 1 && len(r.results) == 1 && agree(&r.messages[r.calls[0]], &r.messages[r.results[0]]) {
		r.pair(r.calls[0], r.results[0])
	} else if len(r.results) > 0 {
		r.tieSeveral()
	}
	r.calls = r.calls[:0]
	r.results = r.results[:0]
}

// agree reports whether nothing says that a result answers another call.
func agree(call, result *core.Message) bool {
	return (result.ID == "" || call.ID == "" || result.ID == call.ID) && (result.Tool == "" || result.Tool == call.Tool)
}

// pair gives a result its call's id, and the call an id if it has none.
func (r *round) pair(call, result int) {
	if r.messages[call].ID == "" {
		r.messages[call].ID = "#" + strconv.Itoa(call)
	}
	r.messages[result].ID = r.messages[call].ID
}

func (r *round) tieSeveral() {
	byID, byTool := map[string]int{}, map[string][]int{}
	for _, i := range r.calls {
		call := &r.messages[i]
		byTool[call.Tool] = append(byTool[call.Tool], i)
		if call.ID != "" {
			byID[call.ID] = i
		}
	}
	var loose []int // These results have no id that says which call they answer.
	for _, i := range r.results {
		result := &r.messages[i]
		call, found := byID[result.ID]
		switch {
		case found && !agree(&r.messages[call], result):
			r.guessed[i] = true
		case result.ID == "" || len(byID) == 0 && len(r.calls) > 0:
			result.ID = ""
			if result.Tool == "" && len(byTool) == 1 && len(r.results) == len(r.calls) {
				result.Tool = r.messages[r.calls[0]].Tool
			}
			loose = append(loose, i)
		}
	}
	if slices.ContainsFunc(loose, func(i int) bool { return byTool[r.messages[i].Tool] == nil }) {
		r.guess()
		return
	}
	for _, i := range loose {
		calls := byTool[r.messages[i].Tool]
		if len(calls) == 1 {
			r.pair(calls[0], i)
			continue
		}
		// The tool is certain and the call is not. Without ids, the core ties a result to the tool alone.
		for _, call := range calls {
			r.messages[call].ID = ""
		}
		delete(byTool, r.messages[i].Tool)
	}
}

// guess ties the results that have no id by their order, as untrusted.
func (r *round) guess() {
	for n, i := range r.results {
		if r.messages[i].ID != "" {
			continue
		}
		r.messages[i].Tool = ""
		if len(r.calls) > 0 {
			r.pair(r.calls[min(n, len(r.calls)-1)], i)
			r.guessed[i] = true
		}
	}
}
