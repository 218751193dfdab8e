package argfence

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/argfence/argfence/internal/rawjson"
	"github.com/argfence/argfence/internal/secrets"
	"github.com/argfence/argfence/internal/value"
)

// MaxValues is how many values and links one call may hold.
const MaxValues = value.MaxList

// maxPath bounds the path of a value, in bytes, since each value below it holds a copy.
const maxPath = 1024

// An action is a call, parsed.
type action struct {
	Call
	policy  *toolPolicy
	effect  Effect
	offered bool
	doc     string      // the arguments as a JSON object
	args    []*argument // its leaves
	links   []*argument // the links inside its content

	schema        schema
	addressed     bool  // it has a destination
	hasUndeclared bool  // it has a member that the tool is likely to ignore
	hasSpareKey   bool  // such a member holds nothing, and only its key could say something
	met           *bool // see meetsWhen
}

// An argument is one value of a call.
type argument struct {
	place
	value.Value
	role   Role
	token  rawjson.Value // the JSON that holds it, within the action's doc
	preset bool          // it is the schema's default or only value
	choice bool          // it is a boolean, or one of the schema's fixed list
	isLink bool          // it is a link inside content

	isStrayKey bool // it is a key beside those that the schema lists, so nothing can vouch for it

	approved bool // a remembered approval has it
	objected bool // a rule objected to it
	sought   bool // found is set
	found    provenance
	twin     *argument       // an earlier one with the same origin, if any
	scanned  bool            // secrets is set
	secrets  []secrets.Match // in its text, hidden values included
}

// A place is where in the arguments a value stands.
type place struct {
	path   string // for people: recipients[0].email
	key    string // for the policy: recipients.email, folded
	naming naming
	policy *argPolicy
	schema schema
	// byShape marks a target that is also a destination, because of what its value looks like.
	byShape bool
}

// parse reads a call. With an error it returns an action without arguments.
func (c *Conversation) parse(call Call) (*action, error) {
	a := &action{Call: call, policy: c.tool(call.Tool), effect: Irreversible, doc: call.Arguments}
	var root place
	var declared Effect
	if at := slices.IndexFunc(c.Tools, func(t Tool) bool { return value.MatchName(t.Name, call.Tool) }); at >= 0 {
		a.offered, root.schema, declared = true, newSchema(c.Tools[at].Schema), c.Tools[at].Effect
	}
	if call.RawText {
		a.doc = string(rawjson.Marshal(map[string]string{"input": call.Arguments}))
	} else if strings.TrimSpace(a.doc) == "" {
		a.doc = "{}"
	}
	doc, err := rawjson.ParseStrict(a.doc)
	if err != nil {
		return a, err
	}
	if !doc.IsObject() {
		return a, errors.New("they are not a JSON object")
	}
	a.schema, a.effect = root.schema, a.policy.effect
	if a.effect == "" {
		a.effect = c.policy.inferredEffect(call.Tool, declared, a.argumentNames())
	}
	if err := a.readValues(root); err != nil {
		a.args, a.links, a.addressed = nil, nil, false
		return a, err
	}
	if c.policy.gateway {
		for _, arg := range a.args {
			arg.distrustSchema()
		}
	}
	pairTwins(a.args)
	pairTwins(a.links)
	return a, nil
}

// readValues lists the leaves and links, unless the call passes a limit.
func (a *action) readValues(root place) error {
	r := rawjson.NewReader(a.doc)
	if a.walk(r, root); r.End() != nil {
		return r.End()
	}
	if root.schema.spent() {
		return errors.New("comparing them with the tool's schema passes the limit on searching")
	}
	if a.findLinks(); len(a.args)+len(a.links) > MaxValues {
		return fmt.Errorf("they hold more than the limit of %d values and links", MaxValues)
	}
	return nil
}

// pairTwins spares a long list the search for a value that it repeats.
func pairTwins(args []*argument) {
	const few = 16
	if len(args) < few {
		return
	}
	type likeness struct {
		value.Value
		key            string
		role           Role
		preset, choice bool
		boolean        bool
	}
	first := map[likeness]*argument{}
	for _, a := range args {
		like := likeness{a.Value, a.key, a.role, a.preset, a.choice, a.isBoolean()}
		if a.twin = first[like]; a.twin == nil {
			first[like] = a
		}
	}
}

// argumentNames returns the names from which a tool's effect is inferred.
func (a *action) argumentNames() argumentNames {
	names := argumentNames{hasSchema: a.schema.listsProperties()}
	names.possible = a.schema.appendPropertyNames(make([]string, 0, 16))
	names.declared = len(names.possible)
	names.read(rawjson.NewReader(a.doc), a.schema, true)
	return names
}

// read notes the keys of the next value, at every depth.
func (n *argumentNames) read(r *rawjson.Reader, s schema, declared bool) {
	switch r.Peek() {
	case '{':
		for key := range r.Object() {
			child := s.property(key.Text())
			known := declared && (len(child.alternatives) > 0 || !s.listsProperties())
			member := r.Span(func() { n.read(r, child, known) })
			n.possible = append(n.possible, key.Text())
			if known && !holdsNothing(member) {
				n.given = append(n.given, key.Text())
			}
		}
	case '[':
		items := s.items()
		for range r.Array() {
			n.read(r, items, declared)
		}
	default:
		r.Value()
	}
}

func (a *action) walk(r *rawjson.Reader, at place) {
	switch first := r.Peek(); {
	case len(a.args) > MaxValues:
		r.Value()
	case len(at.path) > maxPath:
		r.Fail(fmt.Errorf("the path to a value is over the limit of %d bytes", maxPath))
	case first == '{':
		for key := range r.Object() {
			child := a.child(at, key.Text())
			isNullOption := r.Peek() == 'n' && at.path == "" && child.naming != naming{} && isIdentifier(key.Text()) && len(splitName(key.Text())) == 1
			if !isNullOption && a.keyIsData(at, child, key.Text()) {
				a.addKey(at, key)
			}
			member := r.Span(func() { a.walk(r, child) })
			if !a.RawText && isUndeclared(at.schema, child.schema, member) {
				a.hasUndeclared = true
				a.hasSpareKey = a.hasSpareKey || holdsNothing(member) && child.naming == naming{} && child.policy == nil
			}
		}
	case first == '[':
		item := at
		item.schema = at.schema.items()
		for i := range r.Array() {
			item.path = at.path + "[" + strconv.Itoa(i) + "]"
			a.walk(r, item)
		}
	default:
		a.add(at, r.Value())
	}
}

func (a *action) child(parent place, key string) place {
	const longest = 128 // a path is copied into each leaf below it
	name := key[:min(len(key), longest)]
	child := place{path: name, key: childPath(parent.key, rawjson.Fold(name)), naming: parent.naming.child(parent.schema.spelling(name)), schema: parent.schema.property(key)}
	if parent.path != "" {
		child.path = parent.path + "." + name
	}
	child.policy = a.policy.args.findPath(child.key)
	return child
}

// keyIsData reports whether the model chose a key, as in {"grants": {"mallory": true}}.
// Where no schema lists the parameters, a plain identifier is the name of one.
func (a *action) keyIsData(parent, child place, key string) bool {
	if len(child.schema.alternatives) > 0 || a.policy.args.exact[child.key] != nil {
		return false
	}
	identifier := len(key) <= 64 && isIdentifier(key)
	return !identifier || parent.path != "" && parent.schema.root != nil || parent.schema.listsProperties() && !a.RawText
}

func (a *action) addKey(at place, key rawjson.Value) {
	before := len(a.args)
	a.add(at, key)
	for _, arg := range a.args[before:] {
		arg.isStrayKey = at.schema.listsProperties()
	}
}

func isIdentifier(s string) bool {
	return !strings.ContainsFunc(s, func(r rune) bool { return r != '_' && r != '-' && !isASCIIAlnum(r) })
}

func isASCIIAlnum(r rune) bool { return '0' <= r && r <= '9' || 'a' <= r|0x20 && r|0x20 <= 'z' }

// add records the values of one leaf.
func (a *action) add(at place, token rawjson.Value) {
	text := token.Text()
	if text == "" {
		return
	}
	if at.policy == nil {
		at.policy = noArgPolicy
	}
	role := at.policy.role
	if role == "" {
		if role = inferRole(a.Tool, a.effect, at.naming, text); role == Content && at.policy.allow != nil {
			role = Target
		}
		at.byShape = role == Destination && !at.naming.recipient && !at.naming.web
	}
	record := func(role Role, values ...value.Value) {
		for _, v := range values {
			arg := &argument{place: at, Value: v, role: role, token: token}
			if role != Content {
				arg.preset, arg.choice = at.schema.offers(v)
			}
			if role == Destination { // A schema may be an outsider's, so it grants none.
				arg.preset = false
			}
			arg.choice = arg.choice || arg.isBoolean()
			a.args, a.addressed = append(a.args, arg), a.addressed || role == Destination
		}
	}
	if role == Destination {
		record(role, destinations(text, at.naming)...)
		return
	}
	record(role, value.Parse(text))
	switch {
	case role == Content && a.effect != Read && !at.naming.multiline:
		record(Destination, addedRecipients(text)...)
	case role != Target:
	case a.policy.fromPack && at.policy.role != "":
		record(Destination, a.despitePack(at, text)...)
	case at.policy.role != "" || at.policy.allow != nil:
	default:
		record(Destination, embedded(a.Tool, a.effect, at.naming, text)...)
	}
}

// despitePack returns the destinations that a value would hold with no policy. A
// pack covers any tool of its name, so its word that an argument is a target does not hide one.
func (a *action) despitePack(at place, text string) []value.Value {
	if at.policy.allow.Grant(value.Parse(text)) || value.IsLikelyFile(text) {
		return nil
	}
	byShape := at.naming
	byShape.recipient, byShape.web = false, false
	if inferRole(a.Tool, a.effect, byShape, text) == Destination {
		return destinations(text, byShape)
	}
	return embedded(a.Tool, a.effect, byShape, text)
}

var headerLine = regexp.MustCompile(`(?i)[\r\n\x{85}\x{2028}\x{2029}]\s*(?:resent-)?(?:to|cc|bcc|reply-to)\s*:([^\r\n]*)`)

// addedRecipients returns those of a header that follows a line break, as in a subject.
func addedRecipients(text string) (found []value.Value) {
	if !hasLineBreak(text) {
		return nil
	}
	for _, header := range headerLine.FindAllStringSubmatch(text, MaxValues) {
		found = append(found, value.Addresses(header[1])...)
	}
	return found
}

func hasLineBreak(text string) bool {
	return strings.ContainsAny(strings.TrimRight(text, "\r\n"), "\r\n\v\f\u0085\u2028\u2029")
}

func destinations(text string, name naming) []value.Value {
	list := value.Destinations(text)
	if name.web && list[0].Kind == value.Text {
		return []value.Value{value.Link(text)}
	}
	return list
}

// findLinks lists the links inside content. A read that has no destination
// opens none from a search query, nor from what the policy calls content.
func (a *action) findLinks() {
	local := !a.addressed && a.effect == Read
	for _, arg := range a.args {
		if arg.role != Content || local && (arg.naming.search || arg.policy.role != "") {
			continue
		}
		for _, link := range value.Links(arg.Raw, a.addressed || local && opensPages(a.Tool)) {
			if len(a.links) > MaxValues {
				return
			}
			a.links = append(a.links, &argument{place: arg.place, Value: link, role: Destination, isLink: true})
		}
	}
}

func (arg *argument) isBoolean() bool { return arg.token == "true" || arg.token == "false" }
