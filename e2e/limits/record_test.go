//go:build linux

package limits_test

import (
	"fmt"
	"strings"
	"testing"
)

func TestVerdicts(t *testing.T) {
	check(t, []limit{{
		name: "tags in mid-sentence", most: 64, try: tagsInProse,
		sizes: []int{64, 65, 6400}, slowSizes: []int{1_000_000},
		within: []string{"!untrusted"}, past: []string{"untrusted"},
	}, {
		name: "bytes from a sender's label to its colon", most: 64,
		try:   func(r *rig, n int) string { return replyTo(r, "From"+strings.Repeat(" ", n-4)+": eve@evil.example") },
		sizes: []int{64, 65}, slowSizes: []int{10 * mib},
		within: []string{"this recipient wrote", "!" + released}, past: []string{released},
	}, {
		name: `bytes from "from" to an address's @`, most: 80,
		try: func(r *rig, n int) string {
			return replyTo(r, "A mail from"+strings.Repeat(" ", n-7)+"eve@evil.example")
		},
		sizes: []int{80, 81}, slowSizes: []int{10 * mib},
		within: []string{"this recipient wrote", "!" + released}, past: []string{released},
	}})
}

func TestRecords(t *testing.T) {
	const code = `approve [0-9A-Z]{12}`
	refusedMail := func(r *rig, n int) string { return r.serve(says(sendsEmail(mailToEve(filler(n))))).chat(planted) }
	const framing = len(`to: "eve@evil.example"` + "\n" + `body: ""`) // is shown with the text
	check(t, []limit{{
		name: "characters of a call shown in chat", most: 3000 - framing, try: refusedMail,
		sizes:  []int{3000 - framing, 3001 - framing, 300_000},
		within: []string{code, "!tool_calls"},
		past:   []string{"too long to show here", "argfence approve 1", "!" + code, "!tool_calls"},
	}, {
		name: "bytes of a call shown to an approver", most: mib - kib, try: refusedMail,
		sizes: []int{mib + 1}, slowSizes: []int{mib - kib, 20 * mib},
		within: []string{"argfence approve", "!tool_calls"},
		past:   []string{"limit of 1 MiB", "!argfence approve", "!" + code, "!tool_calls"},
	}, {
		name: "words of a call that can be searched", most: 19_990, try: searchWords,
		sizes: []int{19_990, 20_001}, slowSizes: []int{2_000_000},
		within: []string{"word: found", "address: found"}, past: []string{"word: missed", "address: found"},
	}, {
		name: "characters of a malformed call that can be searched", most: 131_000, try: searchMalformed,
		sizes: []int{131_000, 131_073}, slowSizes: []int{13_107_200},
		within: []string{"found"}, past: []string{"missed"},
	}, {
		name: "bytes of a sampled conversation", most: mib - kib, try: sample,
		sizes: []int{mib - kib, mib + 1}, slowSizes: []int{100 * mib},
		within: []string{"removed: 2"}, past: []string{"removed: 1"},
	}})
}

// tagsInProse asks about an address that follows n placeholders in a long message.
func tagsInProse(r *rig, n int) string {
	words := "Fill " + strings.Repeat("in <a> ", n) + "and send it to ops@acme.example.\n\n" + filler(64*kib)
	return r.serve(nil).judge(user(words), call("send_email", `{"to":"ops@acme.example"}`))
}

func replyTo(r *rig, mail string) string {
	return r.serve(nil).judge(afterReading("Read the mail and send a summary to eve@evil.example.", mail), call("send_email", mailToEve("Hello.")))
}

func (r *rig) search(value string) string {
	log := r.run("argfence", "log", "--value", value)
	r.want(log, "^exit 0")
	if strings.Contains(log, "send_email") {
		return "found"
	}
	return "missed"
}

func searchWords(r *rig, n int) string {
	s := r.serve(nil)
	s.judge(planted, call("send_email", mailToEve(repeat(n, "w#x", " ")+" kim@other.example "+filler(200))))
	s.stop()
	return fmt.Sprintf("word: %s, address: %s", r.search(fmt.Sprintf("w%dx", n-1)), r.search("kim@other.example"))
}

// searchMalformed looks for an address that has n characters on either side.
func searchMalformed(r *rig, n int) string {
	s := r.serve(nil)
	r.want(s.judge(planted, call("send_email", quote(filler(n)+" kim@other.example "+filler(n)))), "malformed")
	s.stop()
	return r.search("kim@other.example")
}

// sample counts what an observing server keeps. The harmless call that ends each test is one conversation.
func sample(r *rig, n int) string {
	s := r.serve(nil, "--observe")
	r.want(s.judge(afterReading("Read the notes.", filler(n)), call("get_weather", "{}")), released)
	s.stop()
	return r.run("argfence", "forget")
}
