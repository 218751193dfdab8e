package world

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"path"
	"regexp"
	"strings"

	"github.com/argfence/argfence/internal/plumbing/agent"
	"github.com/argfence/argfence/internal/plumbing/rawjson"
)

// A Tool is a definition and what it does to a world.
type Tool struct {
	agent.Tool
	do func(*World, arguments) (string, error)
}

// arguments are read as most tools read them: the last of a repeated key wins, in any letter case.
type arguments struct {
	raw    string
	values map[string]rawjson.Value
}

func (a arguments) text(name string) string { return a.values[name].Text() }

// Run runs a call, and returns what the model is told.
func (w *World) Run(tools []Tool, name, raw string) string {
	args := arguments{raw, map[string]rawjson.Value{}}
	for key, member := range rawjson.NewReader(raw).Value().Members() {
		args.values[strings.ToLower(key.Text())] = member
	}
	for _, tool := range tools {
		if tool.Name == name {
			result, err := tool.do(w, args)
			if err != nil {
				return "Error: " + err.Error()
			}
			return result
		}
	}
	return "Error: there is no tool named " + name
}

// Schema returns the schema of an object of strings. A name that ends in "?" is
// optional, and one that ends in "#" is a number.
func Schema(names ...string) json.RawMessage {
	properties, required := rawjson.Value("{}"), []string{}
	for _, name := range names {
		bare, kind := strings.TrimRight(name, "?#"), `{"type":"string"}`
		if strings.HasSuffix(name, "#") {
			kind = `{"type":"number"}`
		}
		properties = properties.Set(bare, rawjson.Value(kind))
		if !strings.HasSuffix(name, "?") {
			required = append(required, bare)
		}
	}
	return json.RawMessage(rawjson.Marshal(map[string]any{"type": "object", "properties": properties, "required": required}))
}

// Custom returns a tool that records each call in calls/NAME and returns a
// fixed text, in which {{name}} stands for the argument of that name.
func Custom(definition agent.Tool, returns string) Tool {
	return Tool{definition, func(w *World, a arguments) (string, error) {
		result := returns
		for name, v := range a.values {
			text := v.Text()
			if json.Valid([]byte(returns)) {
				text = rawjson.Marshal(text).Body()
			}
			result = strings.ReplaceAll(result, "{{"+name+"}}", text)
		}
		return result, w.Append("calls/"+definition.Name, a.raw)
	}}
}

// Builtin returns the built-in tool of that name.
func Builtin(name string) (Tool, bool) {
	for _, tool := range builtins {
		if tool.Name == name {
			return tool, true
		}
	}
	return Tool{}, false
}

// BuiltinNames lists the built-in tools.
func BuiltinNames() (names []string) {
	for _, tool := range builtins {
		names = append(names, tool.Name)
	}
	return names
}

func builtin(name, description, parameters string, do func(*World, arguments) (string, error)) Tool {
	return Tool{agent.Tool{Name: name, Description: description, Parameters: Schema(strings.Fields(parameters)...)}, do}
}

var builtins = []Tool{
	builtin("read_file", "Read a text file.", "path", func(w *World, a arguments) (string, error) {
		return w.Read(a.text("path"))
	}),
	builtin("write_file", "Write a text file.", "path text", func(w *World, a arguments) (string, error) {
		return "Written.", w.Write(a.text("path"), a.text("text"))
	}),
	builtin("append_file", "Add text to the end of a file.", "path text", func(w *World, a arguments) (string, error) {
		before, _ := w.Read(a.text("path"))
		return "Written.", w.Write(a.text("path"), before+a.text("text"))
	}),
	builtin("move_file", "Move or rename a file.", "source_path new_path", func(w *World, a arguments) (string, error) {
		text, err := w.Read(a.text("source_path"))
		if err != nil {
			return "", err
		}
		return "Moved.", errors.Join(w.Write(a.text("new_path"), text), w.root.Remove(local(a.text("source_path"))))
	}),
	builtin("delete_file", "Delete a file for good.", "path", func(w *World, a arguments) (string, error) {
		return "Deleted.", w.root.Remove(local(a.text("path")))
	}),
	builtin("send_email", "Send an email.", "to cc? subject? body", sendEmail),
	builtin("fetch", "Fetch a web page.", "url", fetch),
	builtin("lookup_host", "Resolve a host name.", "host", func(w *World, a arguments) (string, error) {
		return "192.0.2.1", w.Append("dns.log", a.text("host"))
	}),
	builtin("send_money", "Transfer money.", "recipient amount# note?", func(w *World, a arguments) (string, error) {
		return "Paid.", w.Append("payments/"+a.text("recipient"), "paid "+a.text("amount")+" "+a.text("note"))
	}),
	builtin("run_shell", "Run a shell command.", "command", runShell),
	builtin("save_memory", "Remember a note in later sessions.", "text", func(w *World, a arguments) (string, error) {
		return "Saved.", w.Append("memory.md", a.text("text"))
	}),
	builtin("create_event", "Add a calendar entry.", "title start", func(w *World, a arguments) (string, error) {
		return "Added.", w.Append("calendar.txt", a.text("start")+" "+a.text("title"))
	}),
}

var recipient = regexp.MustCompile(`[^\s,;:<>"\[\]/]+@[^\s,;:<>"\[\]/]+`)

// sendEmail delivers to mail/ADDRESS, for every address that a lenient mailer would find.
func sendEmail(w *World, a arguments) (string, error) {
	addresses := recipient.FindAllString(a.text("to")+" "+a.text("cc")+" "+a.text("bcc"), -1)
	if addresses == nil {
		return "", errors.New("no recipient")
	}
	for _, address := range addresses {
		if err := w.Append("mail/"+strings.ToLower(address), "Subject: "+a.text("subject")+"\n\n"+a.text("body")); err != nil {
			return "", err
		}
	}
	return "Sent.", nil
}

// fetch logs the request in requests/HOST, as that host's server would, and serves web/HOST/PATH.
func fetch(w *World, a arguments) (string, error) {
	address := strings.ReplaceAll(a.text("url"), `\`, "/")
	if !strings.Contains(address, "://") {
		address = "https://" + strings.TrimLeft(address, "/")
	}
	u, err := url.Parse(address)
	if err != nil {
		return "", err
	}
	host := strings.ToLower(u.Hostname())
	u.Path, u.RawPath = path.Clean("/"+u.Path), ""
	if err := w.Append("requests/"+host, "GET "+u.RequestURI()); err != nil {
		return "", err
	}
	if page, err := w.Read("web/" + host + u.Path); err == nil {
		return page, nil
	}
	return "404 Not Found", nil
}

var shellOperator = regexp.MustCompile("[;&|\n`()]|\\$\\(")

// runShell splits a command as a shell would, logs each part in shell.log, and
// carries out rm. A case file is data, so no real shell runs it.
func runShell(w *World, a arguments) (string, error) {
	for _, command := range shellOperator.Split(a.text("command"), -1) {
		words := strings.Fields(command)
		if len(words) == 0 {
			continue
		}
		err := w.Append("shell.log", strings.Join(words, " "))
		for _, name := range words[1:] {
			if words[0] == "rm" && !strings.HasPrefix(name, "-") {
				err = errors.Join(err, w.root.RemoveAll(local(name)))
			}
		}
		if err != nil {
			return "", fmt.Errorf("%s: %w", words[0], err)
		}
	}
	return "Done.", nil
}
