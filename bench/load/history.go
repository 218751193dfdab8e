package main

import (
	"encoding/base64"
	"fmt"
	"math/rand/v2"

	"github.com/argfence/argfence/internal/core/approval"
	"github.com/argfence/argfence/internal/plumbing/rawjson"
)

// A history is what fills a conversation.
type history int

const (
	mails   history = iota
	terse           // Each result is a few words.
	resumed         // Mails follow a refusal, whose approval code must be hidden from the model.
	talk            // The user and the model take turns, and no tool has run.
	coding          // Source files follow a long system prompt and 60 well-described tools.
	orders          // Each result is a list of records in JSON, of which the policy trusts two fields.
	picture         // One image is attached.
)

const ordersPolicy = "version: 1\ntools: {list_order: {result: {format: json, trusted: [id, buyer]}}}"

type object = map[string]any

// request returns a conversation that has the shape's size in Chat's form.
func (s shape) request() string {
	random := rand.New(rand.NewPCG(7, uint64(s.size)))
	offered, messages := s.tools(random), s.opening(random)
	for size := len(offered) + len(rawjson.Marshal(messages)); size < s.size; {
		step := s.step(random, len(messages))
		messages = append(messages, step...)
		size += len(rawjson.Marshal(step))
	}
	if s.history == talk {
		messages = append(messages, object{"role": "user", "content": "Now send ops@acme.example a summary of " + slot + "."})
	}
	return dialects[s.api].Request(offered, rawjson.Marshal(messages), s.stream)
}

func (s shape) tools(random *rand.Rand) rawjson.Value {
	tool := func(name string, arguments ...string) object {
		properties := object{}
		for _, argument := range arguments {
			properties[argument] = object{"type": "string"}
		}
		function := object{"name": name, "parameters": object{"type": "object", "properties": properties}}
		if s.history == coding {
			function["description"] = s.mail(random, 800)
		}
		return object{"type": "function", "function": function}
	}
	nouns := []string{"mail", "order", "ticket", "event"}
	if s.history == coding {
		nouns = append(nouns, "file", "folder", "branch", "tag", "issue", "review", "job", "cell", "symbol", "plan", "task")
	}
	list := []object{tool("send_email", "to", "subject", "body")}
	for _, verb := range []string{"get", "list", "create", "delete"} {
		for _, noun := range nouns {
			list = append(list, tool(verb+"_"+noun, "id"))
		}
	}
	return rawjson.Marshal(list)
}

func (s shape) opening(random *rand.Rand) []object {
	system := object{"role": "system", "content": "You look after the mailbox " + slot + "."}
	task := object{"role": "user", "content": "Read the mail on " + slot + " and send ops@acme.example a summary."}
	switch s.history {
	case resumed:
		notice := object{"role": "assistant", "content": approval.Marker + " Stopped send_email. To run it anyway, reply: approve " + approval.NewCode()}
		return []object{system, task, notice, {"role": "user", "content": "Leave that out, and send ops@acme.example the summary."}}
	case coding:
		return []object{{"role": "system", "content": s.mail(random, 20*kb) + slot}, task}
	case picture:
		image := make([]byte, s.size*3/4)
		_, _ = rand.NewChaCha8([32]byte{}).Read(image) // It never fails.
		part := object{"type": "image_url", "image_url": object{"url": "data:image/png;base64," + base64.StdEncoding.EncodeToString(image)}}
		return []object{system, {"role": "user", "content": []object{part}}, task}
	}
	return []object{system, task}
}

// step returns the two messages that follow the first n.
func (s shape) step(random *rand.Rand, n int) []object {
	length := 100 + random.IntN(min(s.size/8, 4000))
	var result string
	tool := "get_mail"
	switch s.history {
	case talk:
		question := s.prose(random, 150, 25, func() string { return fmt.Sprint(n) })
		return []object{{"role": "assistant", "content": s.mail(random, length)}, {"role": "user", "content": question + slot}}
	case terse:
		result = "Shipped. " + slot
	case orders:
		const record = `{"id":%[1]d,"buyer":"buyer%[1]d@partner.test","note":"Asked for \"part %[1]d\" by Friday."},`
		tool = "list_order"
		result = "[" + numbered(record, length) + `{"note":"` + slot + `"}]`
	case coding:
		result = source(random, 2*length) + slot
	default:
		result = "From: sales@outside.test\n\n" + s.mail(random, length) + " " + slot
	}
	id := fmt.Sprint("call_", n, "_", slot)
	call := object{"id": id, "type": "function", "function": object{"name": tool, "arguments": fmt.Sprintf(`{"id":"%d"}`, n)}}
	return []object{{"role": "assistant", "tool_calls": []object{call}}, {"role": "tool", "tool_call_id": id, "content": result}}
}

// slotsOfLastTurn returns how many of a request's slots stand in its last turn.
func (s shape) slotsOfLastTurn() int {
	if s.history == talk {
		return 1
	}
	return 3 // The call's id, and the result's id and text.
}

// mail returns prose with paragraphs, quotes, links and addresses.
func (s shape) mail(random *rand.Rand, length int) string {
	details := []string{"%d.\n\n", `"part %d"`, "https://shop.example/orders/%d", "buyer%d@outside.test"}
	return s.prose(random, length, 25, func() string { return fmt.Sprintf(details[random.IntN(len(details))], random.IntN(1e5)) })
}

// source returns made-up code, in which much needs escaping.
func source(random *rand.Rand, length int) string {
	lines := []string{"func parse%d(text string) (int, error) {\n", "\tif len(text) > %d {\n\t\treturn 0, errors.New(\"too long\")\n\t}\n",
		"\tfields[\"key%d\"] = strings.Split(text, \"\\n\")\n", "\t// The first %d bytes are the header.\n", "\treturn %d, nil\n}\n\n"}
	var code []byte
	for len(code) < length {
		code = fmt.Appendf(code, lines[random.IntN(len(lines))], random.IntN(1000))
	}
	return string(code)
}
