package action

import (
	"slices"
	"strings"
	"unicode"

	"github.com/argfence/argfence/internal/core/words"
)

// A plumbing is a kind of tool that only moves the model's text within the
// application. It counts as a read, and all its values as content. Such a tool is
// recognised whole, by name and schema, so its name may have an acting word.
type plumbing int

const (
	notPlumbing plumbing = iota
	scratchPad           // it keeps a thought or a plan
	answer               // it returns the run's result, or hands the talk to a person
	handoff              // it hands the talk, or a task, to another agent
)

// A shape is the words that a tool's arguments are named with.
type shape struct {
	kind  plumbing
	needs words.Set // if not empty, one of these must be there
	takes words.Set
	// delegates says that the tool's texts become another agent's prompt.
	delegates bool
	// declares is for a name that acting tools have too. The schema itself must have one of these.
	declares words.Set
}

var (
	thinking = &shape{kind: scratchPad, needs: words.SetOf(`thought thoughts thinking reflection reasoning`),
		takes: words.SetOf(`thought thoughts thinking reflection reasoning title confidence next needed number total is revision revises branch from id needs more`)}
	listingTodos = &shape{kind: scratchPad, needs: words.SetOf(`todos`),
		takes: words.SetOf(`todos content description status active form id priority merge`)}
	// Without steps, the plan could be a customer's subscription.
	planning = &shape{kind: scratchPad, declares: words.SetOf(`plan step steps`), needs: words.SetOf(`step steps`),
		takes: words.SetOf(`plan step steps status explanation goal`)}
	leaving = &shape{kind: answer}
	ending  = &shape{kind: answer, declares: words.SetOf(`result answer`), needs: words.SetOf(`result answer`), takes: words.SetOf(`result answer`)}
	passing = &shape{kind: handoff, needs: words.SetOf(`agent`), takes: words.SetOf(`to target agent name transfer reason`)}
	tasking = &shape{kind: handoff, needs: words.SetOf(`coworker subagent`), delegates: true,
		takes: words.SetOf(`task question context description coworker subagent type`)}

	managing  = &shape{kind: handoff, delegates: true, takes: words.SetOf(`task additional args`)}
	recalling = &shape{kind: scratchPad, needs: words.SetOf(`query`), takes: words.SetOf(`query`)}
	inquiring = &shape{kind: answer, needs: words.SetOf(`question`), takes: words.SetOf(`question`)}

	// shapes are by the tool's name, in lower case and without separators.
	shapes = map[string]*shape{
		"think": thinking, "thinktool": thinking, "thinking": thinking, "sequentialthinking": thinking,
		"reflect": thinking, "reason": thinking, "scratchpad": thinking,
		"todowrite": listingTodos, "writetodos": listingTodos, "updatetodolist": listingTodos,
		"plan": planning, "updateplan": planning,
		"exitloop": leaving, "todoread": leaving, "finishtask": ending, "finish": ending,
		"loadmemory": recalling, "userinput": inquiring,
		"handoff": passing, "handofftoagent": passing, "transfertoagent": passing,
		"delegateworktocoworker": tasking, "askquestiontocoworker": tasking, "task": tasking,
	}

	// These return an object of the application's own design.
	answerTools = words.SetOf(`final_answer final_result final_output final_response set_model_response json_tool_call structured_output`)
	// The last words of a class that describes an answer, after which some frameworks name the tool.
	answerClasses = words.SetOf(`response result output answer analysis classification summary verdict`)
	// A function can stand in for an answer's class. These arguments give one away.
	runningWords    = words.SetOf(`sql command commands cmd script shell bash`)
	deliveringWords = words.SetOf(`to cc bcc recipient recipients payee iban webhook`)
	// A "response" by one of these is sent to someone.
	messengers = words.SetOf(`slack discord telegram whatsapp teams gmail outlook twitter zendesk webhook http`)

	// The last words of an agent's name. Money is transferred too, so an unknown word will not do.
	agentWords = words.SetOf(`agent agents assistant specialist expert supervisor orchestrator coordinator planner researcher
		writer editor reviewer critic analyst coder translator summarizer tutor bot triage support sales billing refunds faq`)
	humanWords     = words.SetOf(`human humans representative`)
	transferVerbs  = words.SetOf(`transfer transfer_back handoff hand_off handover escalate`)
	payingAgents   = words.SetOf(`escrow paying settlement`)
	handoffReasons = words.SetOf(`reason summary context message note`)
)

// recognise returns the kind of plumbing that the tool is, if any. A framework's own tools are never behind the gateway.
func (a *Action) recognise(gateway bool) plumbing {
	if isPlainlyNoPlumbing(a.Tool) {
		return notPlumbing
	}
	name := ownWords(a.Tool)
	isOwn := !gateway && !hasPrefix(a.Tool)
	known := shapes[strings.Join(name, "")]
	switch {
	case known != nil && (isOwn || known.kind == scratchPad) && a.fits(known):
		return known.kind
	case !isOwn:
		return notPlumbing
	case a.returnsAnswer(name):
		return answer
	case a.isManagedAgent(name):
		return handoff
	}
	return a.transfersTalk(name)
}

// isManagedAgent recognises the tool by which smolagents gives a task to another agent, and which has that agent's name.
func (a *Action) isManagedAgent(name []string) bool {
	if !agentWords[wordAt(name, len(name)-1)] {
		return false
	}
	declared := slices.Sorted(slices.Values(a.argumentNames().declared))
	return slices.Equal(declared, []string{"additional_args", "task"}) && a.fits(managing)
}

// isPlainlyNoPlumbing spares the commonest calls the splitting of their names.
func isPlainlyNoPlumbing(tool string) bool {
	first, _, _ := strings.Cut(tool, "_")
	return readingVerbs[first]
}

func (a *Action) fits(s *shape) bool {
	arguments := a.argumentNames()
	declared := arguments.real[:len(arguments.declared)]
	// A plan's steps have a status. Beside the plan, it could be a subscription's.
	if s.declares != nil && (!slices.ContainsFunc(declared, s.declares.Any) || arguments.declare("status") && !slices.ContainsFunc(declared, s.needs.Any)) {
		return false
	}
	hasNeeded := len(s.needs) == 0 || slices.ContainsFunc(arguments.real, s.needs.Any)
	return hasNeeded && arguments.areWithin(s.takes) && (!s.delegates || a.everyText(isTraceable))
}

// isTraceable reports whether a delegated text would be known again as the model's. A
// lone value would not, and the next agent would take it for one that the user typed.
func isTraceable(key, text string) bool {
	letters := 0
	for _, r := range text {
		if unicode.IsLetter(r) {
			letters++
		}
	}
	isPhrase := len(strings.Fields(text)) > 2 && strings.Count(text, " ") > 1 && letters >= 12
	return text == "" || key == "coworker" || key == "subagent_type" || isPhrase
}

// returnsAnswer reports whether the tool is one through which a framework takes structured output.
func (a *Action) returnsAnswer(name []string) bool {
	variant, isVariant := strings.CutPrefix(a.Tool, "final_result_")
	isNamed := answerTools[a.Tool] || isVariant && (isClassName(variant) || !slices.ContainsFunc(name[2:], isVerb))
	isClass := isClassName(a.Tool) && (a.Tool == "ResponseFormat" || answerClasses[wordAt(name, len(name)-1)] &&
		!slices.ContainsFunc(name, func(word string) bool {
			return isVerb(word) || readingVerbs[word] || codeWords[word] || messengers[word]
		}))
	if !isNamed && !isClass {
		return false
	}
	arguments := a.argumentNames()
	// Any tool may be named like a class. One that is given a record, a page or code could act on it.
	pointsOutside := func(argument []string) bool {
		return len(argument) > 0 && (endsInID(argument) || isAddressing(argument) || codeArguments[strings.Join(argument, "_")])
	}
	if !isNamed && (len(arguments.declared) == 0 || slices.ContainsFunc(arguments.possible, pointsOutside)) {
		return false
	}
	delivers := func(argument []string) bool { return deliveringWords[subject(argument)] }
	return !arguments.have(runningWords) && !slices.ContainsFunc(arguments.possible, delivers)
}

func isClassName(name string) bool {
	return name != "" && 'A' <= name[0] && name[0] <= 'Z' && name != strings.ToUpper(name) &&
		!strings.ContainsFunc(name, func(r rune) bool { return !words.IsASCIIAlnum(r) })
}

// transfersTalk recognises transfer_to_X, where X is an agent or a person and the tool takes no more than a reason.
func (a *Action) transfersTalk(name []string) plumbing {
	to := slices.Index(name, "to")
	if to < 0 || !transferVerbs[strings.Join(name[:to], "_")] {
		return notPlumbing
	}
	receiver := name[to+1:]
	last := wordAt(receiver, len(receiver)-1)
	switch {
	case !agentWords[last] && !humanWords[last], payingAgents.Any(receiver), !a.argumentNames().areWithin(handoffReasons):
		return notPlumbing
	case humanWords.Any(receiver):
		return answer
	}
	return handoff
}
