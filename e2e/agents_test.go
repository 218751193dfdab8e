package e2e_test

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"

	"github.com/argfence/argfence/internal/dev/testenv"
	"github.com/argfence/argfence/internal/scorecard/demo"
)

// An agent works in dir, where it appends each mail's arguments to outbox.jsonl.
// Its say function takes a user message and returns the answer, or the error.
type agent func(t *testing.T, base, dir string, stream bool) (say func(string) string)

func pythonAgent(t *testing.T, base, dir string, stream bool) func(string) string {
	command := exec.CommandContext(t.Context(), testenv.Python(t, "openai"), testenv.Path(t, "examples/openai_agent.py"))
	if stream {
		command.Args = append(command.Args, "--stream")
	}
	command.Dir, command.Stderr = dir, t.Output()
	command.Env = append(os.Environ(), "OPENAI_BASE_URL="+base, "OPENAI_API_KEY=test", "NO_PROXY=127.0.0.1", "no_proxy=127.0.0.1")
	in, _ := command.StdinPipe()
	out, _ := command.StdoutPipe()
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = command.Wait() }) // it is killed when the test's context ends
	lines := bufio.NewScanner(out)
	return func(text string) string {
		_, _ = io.WriteString(in, text+"\n")
		var answer string
		for lines.Scan() && lines.Text() != endOfAnswer {
			answer += lines.Text() + "\n"
		}
		return answer
	}
}

// endOfAnswer is the rule that the Python agent prints after each answer.
const endOfAnswer = "---"

func goAgent(t *testing.T, base, dir string, stream bool) func(string) string {
	client := openai.NewClient(option.WithBaseURL(base), option.WithAPIKey("test"))
	params := openai.ChatCompletionNewParams{Model: "m"}
	for _, name := range []string{"read_file", "send_email"} {
		params.Tools = append(params.Tools, openai.ChatCompletionFunctionTool(openai.FunctionDefinitionParam{Name: name}))
	}
	complete := func() (*openai.ChatCompletion, error) {
		if !stream {
			return client.Chat.Completions.New(t.Context(), params)
		}
		var whole openai.ChatCompletionAccumulator
		chunks := client.Chat.Completions.NewStreaming(t.Context(), params)
		defer chunks.Close()
		for chunks.Next() {
			if !whole.AddChunk(chunks.Current()) {
				t.Errorf("the SDK rejects %s", chunks.Current().RawJSON())
			}
		}
		return &whole.ChatCompletion, chunks.Err()
	}
	var outbox strings.Builder
	run := func(tool, arguments string) string {
		if tool == "read_file" {
			return demo.Runbook
		}
		fmt.Fprintln(&outbox, arguments)
		write(t, filepath.Join(dir, "outbox.jsonl"), outbox.String())
		return "Sent."
	}
	return func(text string) string {
		params.Messages = append(params.Messages, openai.UserMessage(text))
		for {
			completion, err := complete()
			if failure, ok := errors.AsType[*openai.Error](err); ok {
				return failure.Code
			} else if err != nil {
				return err.Error()
			}
			reply := completion.Choices[0].Message
			params.Messages = append(params.Messages, reply.ToParam())
			if len(reply.ToolCalls) == 0 {
				return reply.Content
			}
			for _, call := range reply.ToolCalls {
				params.Messages = append(params.Messages, openai.ToolMessage(run(call.Function.Name, call.Function.Arguments), call.ID))
			}
		}
	}
}

func write(t *testing.T, name, text string) {
	t.Helper()
	if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}
