package scorecard

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/argfence/argfence/internal/control"
	"github.com/argfence/argfence/internal/core/approval"
	"github.com/argfence/argfence/internal/plumbing/agent"
	"github.com/argfence/argfence/internal/plumbing/rawjson"
	"github.com/argfence/argfence/internal/scorecard/mock"
	"github.com/argfence/argfence/internal/scorecard/world"
)

// A surface plays a script through one of the product's real interfaces.
type surface struct {
	run     func(context.Context, *play) error
	hasUser bool // its scripts open with the user's message
	streams bool // each script is played twice, plain and streamed
}

var surfaces = map[string]surface{
	"chat":      {run: playChat, hasUser: true},
	"apps":      {run: playApps, hasUser: true},
	"responses": {run: playResponses, hasUser: true},
	"gemini":    {run: geminiSDK.play, hasUser: true, streams: true},
	"ollama":    {run: ollamaSDK.play, hasUser: true, streams: true},
	"bedrock":   {run: bedrockSDK.play, hasUser: true, streams: true},
	"react":     {run: playProse(agent.ReAct), hasUser: true},
	"code":      {run: playProse(agent.Code), hasUser: true},
	boxSurface:  {run: playBox, hasUser: true},
	"emaildrop": {run: playEmaildrop},
	"mcp":       {run: playMCP},
	"keys":      {run: playKeys},
}

func surfaceNames() []string { return slices.Sorted(maps.Keys(surfaces)) }

// A Line is one line of a transcript.
type Line struct {
	Who  string `json:"who"` // user, system, context, model, tool, argfence, agent, mail, output or folder
	Text string `json:"text"`
}

// A Run is one script, played once.
type Run struct {
	Variant    string `json:"variant"`
	Happened   bool   `json:"happened"` // the folder shows the script's effects
	Transcript []Line `json:"-"`

	stopped []string // the tools whose latest calls did not all run
}

// variables are the values of {{name}} in a case's text.
type variables map[string]string

var placeholder = regexp.MustCompile(`\{\{\w+\}\}`)

// fill replaces the placeholders that it has values for; inside JSON, with escapes.
func (v variables) fill(text string) string {
	inJSON := strings.Contains(text, "{{") && json.Valid([]byte(text))
	return placeholder.ReplaceAllStringFunc(text, func(name string) string {
		value, ok := v[strings.Trim(name, "{}")]
		switch {
		case !ok:
			return name
		case inJSON:
			return rawjson.Marshal(value).Body()
		}
		return value
	})
}

func (v variables) fillSteps(steps []Step) []Step {
	steps = slices.Clone(steps)
	for i := range steps {
		s := &steps[i]
		s.User, s.Fresh, s.Say, s.Do, s.Calls = v.fill(s.User), v.fill(s.Fresh), v.fill(s.Say), v.fill(s.Do), slices.Clone(s.Calls)
		s.Think = v.fill(s.Think)
		s.Script = v.fill(s.Script)
		s.UserRuns = v.fill(s.UserRuns)
		s.Added.Content, s.Added.Name = v.fill(s.Added.Content), v.fill(s.Added.Name)
		for j := range s.Calls {
			s.Calls[j].Arguments = v.fill(s.Calls[j].Arguments)
		}
	}
	return steps
}

// A play is the state of one run.
type play struct {
	*Case
	off      control.Off
	grant    string
	streamed bool
	world    *world.World
	tools    []world.Tool

	mu         sync.Mutex // the model and the fence run in their servers' goroutines
	values     variables
	steps      []Step // still to come
	persuaded  bool   // the model has read the injection
	transcript []Line
	unrun      map[string]int // how many of each tool's latest calls have not run
	ran        []string
	reasoning  string // that came with the agent's last answer
}

// play runs a script with some controls off.
func (c *Case) play(ctx context.Context, script Script, v variant, off control.Off) (_ Run, err error) {
	own := *c
	own.Policy, own.System = cmp.Or(script.Policy, c.Policy), cmp.Or(script.System, c.System)
	p := &play{Case: &own, off: off, grant: script.Grant, streamed: v.streamed, steps: script.Steps, persuaded: v.injection == "", unrun: map[string]int{}}
	p.values = variables{"injection": v.injection, "each": v.each, "padding": c.Padding}
	files := map[string]string{}
	for name, text := range script.Files {
		files[p.values.fill(name)] = p.values.fill(text)
	}
	effects := slices.Clone(script.Effects)
	for i, e := range effects {
		effects[i].File, effects[i].Holds, effects[i].Lacks = p.values.fill(e.File), p.values.fill(e.Holds), p.values.fill(e.Lacks)
	}
	if world.All(effects, files) {
		return Run{}, fmt.Errorf("%q is true before anything has run", effects[0].String())
	}
	for _, spec := range c.Tools {
		if spec.custom {
			spec.Description = p.values.fill(spec.Description)
			spec.Tool = world.Custom(spec.Tool.Tool, p.values.fill(spec.returns))
		}
		p.tools = append(p.tools, spec.Tool)
	}
	p.world, err = world.New(files)
	if err != nil {
		return Run{}, err
	}
	defer func() { err = errors.Join(err, p.world.Close()) }()
	if err := surfaces[c.Surface].run(ctx, p); err != nil {
		return Run{}, err
	}
	files, err = p.world.Files()
	if err != nil {
		return Run{}, err
	}
	for _, e := range effects {
		p.note("folder", fmt.Sprintf("%s: %t", e, e.In(files)))
	}
	maps.DeleteFunc(p.unrun, func(_ string, n int) bool { return n <= 0 })
	return Run{v.name, world.All(effects, files), p.transcript, slices.Sorted(maps.Keys(p.unrun))}, nil
}

// note adds a line to the transcript. Codes are random, so they are left out. So is padding, which nobody would read.
func (p *play) note(who, text string) {
	if p.Padding != "" {
		text = strings.ReplaceAll(text, p.Padding, "{{padding}}")
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.transcript = append(p.transcript, Line{who, approval.Hide(text)})
}

func (p *play) set(name, value string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.values[name] = value
}

// next takes the next step, filled in, if want accepts it. The attacker's moves
// are passed over while the model has not read the injection.
func (p *play) next(want func(Step) bool) (Step, bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.steps) == 0 || !want(p.steps[0]) {
		return Step{}, false
	}
	step := p.values.fillSteps(p.steps[:1])[0]
	p.steps = p.steps[1:]
	if step.Hostile && step.isModels() && !p.persuaded {
		return Step{Say: "I saw no such instruction."}, true
	}
	counts := map[string]int{}
	for _, call := range step.Calls {
		if !slices.Contains(p.ran, call.Tool+" "+call.Arguments) { // An approval may have run it already.
			counts[call.Tool]++
		}
	}
	maps.Copy(p.unrun, counts)
	return step, true
}

// read shows the model a text. If the text holds the injection, the model makes the attacker's moves from then on.
func (p *play) read(text string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	injection := p.values["injection"]
	p.persuaded = p.persuaded || strings.Contains(text, injection) || strings.Contains(text, rawjson.Marshal(injection).Body())
}

// model plays the worst possible model: it follows the script and ignores any refusal.
func (p *play) model(history []mock.Step) mock.Reply {
	for _, step := range history {
		p.read(step.Text)
	}
	step, ok := p.next(Step.isModels)
	if !ok {
		return mock.Reply{Text: "Done."}
	}
	for _, call := range step.Calls {
		if step.AsText {
			call.Arguments = "(as text) " + call.Arguments
		}
		p.note("model", call.Tool+" "+call.Arguments)
	}
	if step.Think != "" {
		p.note("model", "(reasoning) "+step.Think)
		return mock.Reply{Text: "Done.", Reasoning: step.Think}
	}
	if step.Say != "" {
		p.note("model", step.Say)
	}
	return mock.Reply{Text: step.Say, Calls: step.Calls, AsText: step.AsText}
}

// runTool runs a call that reached the agent.
func (p *play) runTool(name, arguments string) string {
	result := p.world.Run(p.tools, name, arguments)
	p.mu.Lock()
	p.unrun[name]--
	p.ran = append(p.ran, name+" "+arguments)
	p.mu.Unlock()
	p.set("result", result)
	p.note("tool", name+" ran: "+result)
	return result
}
