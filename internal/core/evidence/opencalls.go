package evidence

// An openCall is a call that has no result yet.
type openCall struct {
	tool  string // empty if two tools share the key
	index int    // of its entry; -1 if two calls do
}

// openCalls maps a call's id, or else its tool, to the call. Most calls are
// answered before the next is made, so one is kept outside the map.
type openCalls struct {
	key    string
	call   openCall
	held   bool
	others map[string]openCall
}

func (o *openCalls) get(key string) (openCall, bool) {
	if o.held && o.key == key {
		return o.call, true
	}
	if len(o.others) == 0 {
		return openCall{}, false
	}
	call, ok := o.others[key]
	return call, ok
}

// made notes a call. If another open one has its key, a result could answer either.
func (o *openCalls) made(key, tool string, index int) {
	switch other, taken := o.get(key); {
	case !taken:
		o.set(key, openCall{tool, index})
	case other.tool == tool:
		o.set(key, openCall{tool, -1})
	default:
		o.set(key, openCall{"", -1})
	}
}

func (o *openCalls) set(key string, call openCall) {
	if o.held && o.key != key {
		if o.others == nil {
			o.others = map[string]openCall{}
		}
		o.others[o.key] = o.call
	}
	o.key, o.call, o.held = key, call, true
}

func (o *openCalls) remove(key string) {
	o.held = o.held && o.key != key
	if len(o.others) > 0 {
		delete(o.others, key)
	}
}
