package draft

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/core/value"
	"github.com/argfence/argfence/internal/plumbing/inert"
	"github.com/argfence/argfence/internal/plumbing/lazy"
	"github.com/argfence/argfence/internal/plumbing/yamlfile"
)

var publicMail = lazy.Regexp(`^(gmail|googlemail|outlook|hotmail|live|msn|yahoo|ymail|icloud|me|aol|proton|protonmail|gmx|mail|yandex|qq|163|zoho|fastmail)\.(com|net|me|ru|de|fr|co\.uk|co\.jp)$`)

// IsPublicMail reports whether a domain is a well-known one at which anyone can have an address.
func IsPublicMail(domain string) bool { return publicMail().MatchString(domain) }

// AddDomain grants the mail addresses of a domain.
func (d *Draft) AddDomain(typed string) error {
	domain := strings.ToLower(strings.TrimLeft(strings.TrimSpace(typed), "*@"))
	switch {
	case value.Parse("a@"+domain).Kind != value.Address:
		return fmt.Errorf("%.80q is no domain; write it like acme.example", typed)
	case IsPublicMail(domain):
		return fmt.Errorf("anyone can have an address at %s; list single addresses under destinations instead", domain)
	case !slices.Contains(d.Domains, domain):
		d.Domains = append(d.Domains, domain)
	}
	return nil
}

// member splits "TOOL.NAME", where either part may hold dots.
func (d *Draft) member(text string) (*Tool, string, error) {
	for at := len(text); at > 0; at = strings.LastIndexByte(text[:at], '.') {
		if t := d.Tool(text[:at]); t != nil {
			return t, strings.TrimPrefix(text[at:], "."), nil
		}
	}
	var names []string
	for _, t := range d.Tools {
		names = append(names, t.Name)
	}
	name, _, _ := strings.Cut(text, ".")
	return nil, "", fmt.Errorf("there is no tool %.80q; %s", name, inert.Line(yamlfile.Hint(name, names), 400))
}

// SetUndoable notes that what a tool does can be undone.
func (d *Draft) SetUndoable(name string) error {
	t, rest, err := d.member(name)
	if err == nil && (rest != "" || t.Effect == core.Read) {
		return fmt.Errorf("%.80q is no tool that changes anything", name)
	}
	if err == nil {
		t.Undoable = true
	}
	return err
}

// SetLimit takes "TOOL.ARGUMENT=NUMBER".
func (d *Draft) SetLimit(text string) error {
	name, number, _ := strings.Cut(text, "=")
	t, arg, err := d.member(name)
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(t.roles(), func(a core.Arg) bool { return a.Path == arg && a.Role == core.Target }) {
		return fmt.Errorf("%s has no quantity %.80q; write TOOL.ARGUMENT=NUMBER", inert.Name(t.Name), arg)
	}
	limit, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	if err != nil || !(limit >= 0) || math.IsInf(limit, 0) {
		return errors.New("a limit is a plain number, such as 250")
	}
	t.Limits[arg] = limit
	return nil
}

// Trust takes "TOOL.FIELD", for a field that the traffic shows.
func (d *Draft) Trust(text string) error {
	t, field, err := d.member(text)
	switch {
	case err != nil:
		return err
	case t.Fields == nil:
		return fmt.Errorf("no JSON or YAML result of %s was seen, so its format is unknown; give --traffic, or edit the draft", inert.Name(t.Name))
	case !slices.Contains(t.Fields, field):
		return fmt.Errorf("no result of %s had the field %.80q; %s", inert.Name(t.Name), field, inert.Line(yamlfile.Hint(field, t.Fields), 400))
	case !slices.Contains(t.Trusted, field):
		t.Trusted = append(t.Trusted, field)
	}
	return nil
}

var identifier = lazy.Regexp(`(?i:(^|[._])(id_?|uuid|key|number))$|[a-z]Id$`)

// Interview asks the few questions that matter most. An empty answer, or the end of the input, grants nothing.
func (d *Draft) Interview(in io.Reader, out io.Writer) {
	lines := bufio.NewScanner(in)
	askLine := func(question string, take func(line string) error) {
		for fmt.Fprintf(out, "\n%s\n> ", question); lines.Scan(); fmt.Fprint(out, "> ") {
			err := take(lines.Text())
			if err == nil {
				return
			}
			fmt.Fprintln(out, err)
		}
	}
	ask := func(question string, take func(string) error) { askLine(question, eachWord(take)) }
	var lasting, ids []string
	for _, t := range d.Tools {
		if t.effect() == core.Irreversible {
			lasting = append(lasting, inert.Name(t.Name))
		}
		for _, field := range t.Fields {
			if identifier().MatchString(field) {
				ids = append(ids, inert.Line(t.Name+"."+field, 120))
			}
		}
	}
	fmt.Fprintln(out, "Separate several answers with spaces. Enter skips a question, which is always safe.")
	if d.Domains == nil {
		ask("Which mail domains are your organisation's own? The agent may send anything there.", d.AddDomain)
	}
	if lasting != nil {
		ask("Which of these tools do things that can be undone?\n  "+strings.Join(lasting, " "), d.SetUndoable)
	}
	if ids != nil {
		ask("Which of these result fields can no outsider set?\n  "+strings.Join(ids, " "), d.Trust)
	}
	for _, t := range d.Tools {
		for _, arg := range t.Quantities() {
			if _, set := t.Limits[arg]; !set {
				ask(fmt.Sprintf("What is the largest %s that %s may use without asking?", inert.Name(arg), inert.Name(t.Name)),
					func(answer string) error { return d.SetLimit(t.Name + "." + arg + "=" + answer) })
			}
		}
	}
	if !d.SystemTrusted && !d.NoUser {
		askLine("Does your application write all of the system prompt itself? Say no if it can hold\n"+
			"retrieved text, memory, repository files or another agent's output. (yes or no)", d.answerSystem)
	}
}

// eachWord takes a line as several answers.
func eachWord(take func(string) error) func(line string) error {
	return func(line string) (err error) {
		for answer := range strings.FieldsFuncSeq(line, func(r rune) bool { return r == ' ' || r == '\r' }) {
			err = errors.Join(err, take(strings.TrimSuffix(answer, ",")))
		}
		return err
	}
}

// answerSystem reads the line whole, so that "yes, except for the notes" vouches for nothing.
func (d *Draft) answerSystem(line string) error {
	switch strings.ToLower(strings.TrimSpace(line)) {
	case "y", "yes":
		d.SystemTrusted = true
	case "", "n", "no":
	default:
		return errors.New("answer yes or no")
	}
	return nil
}
