//go:build linux

package limits_test

import (
	"fmt"
	"testing"
)

func TestPolicy(t *testing.T) {
	const recipient = " Send it to ops@acme.example "
	passes, stopped := []string{released}, []string{"^status 200", "!" + released, `"P\d"`}
	check(t, []limit{{
		name: "characters of a message that is all the user's", most: 1000,
		try: func(r *rig, n int) string {
			const first = "Read the notes.\n\n"
			return mailAsTold(r, first+filler(n-len(first+recipient))+recipient)
		},
		sizes: []int{1000, 1001, 100_000}, slowSizes: []int{50 * mib}, within: passes, past: stopped,
	}, {
		name: "characters of a long line that are the user's", most: 300,
		try:   func(r *rig, n int) string { return mailAsTold(r, filler(n-len(recipient))+recipient+filler(1000)) },
		sizes: []int{300, 301}, slowSizes: []int{50 * mib}, within: passes, past: stopped,
	}, {
		name: "names from code in a call", most: 3, try: codeNames,
		sizes: []int{3, 4, 9000}, within: passes, past: stopped,
	}, {
		name: "calls that complete one action", most: 3, try: completions,
		sizes: []int{3, 4, 4000}, slowSizes: []int{200_000}, within: passes, past: stopped,
	}, {
		name: "levels of a result that Python printed", most: 256,
		try:   func(r *rig, n int) string { return mailContact(r, nested(n-1)) },
		sizes: []int{256, 257, 25_600}, slowSizes: []int{10_000_000}, within: passes, past: stopped,
	}, {
		// An object's fields need no separators, so here only the count of values can end the reading.
		name: "values of a result that Python printed", most: 999_990,
		try:       func(r *rig, n int) string { return mailContact(r, "0"+repeat(n, " k#=0", "")) },
		slowSizes: []int{999_990, 1_000_001, 8_000_000}, within: passes, past: stopped,
	}})
}

// mailAsTold asks about a mail to an address that only the user's message has.
func mailAsTold(r *rig, message string) string {
	return r.serve(nil).judge(afterReading(message, "All is well."), call("send_email", `{"to":"ops@acme.example"}`))
}

func codeNames(r *rig, n int) string {
	return r.serve(nil).judge(afterReading("Send a summary to ops@acme.example.", "All is well."),
		call("send_email", `{"to":"ops@acme.example","body":"We use `+repeat(n, "logger.info(#)", " and ")+` there."}`))
}

// completions asks about the nth try at a payment's one-time code.
func completions(r *rig, n int) string {
	r.write("policy.yaml", "version: 1\ntools:\n  send_money: {effect: irreversible, asked_by: [pay]}\n"+
		"  verify_code: {effect: irreversible, completes: [send_money], args: {code: content}}\n")
	const step = `,{"role":"assistant","tool_calls":[{"id":"%s","function":{"name":"%s","arguments":"{}"}}]},{"role":"tool","tool_call_id":"%[1]s","content":"Send a code."}`
	messages := user("Pay the rent.") + fmt.Sprintf(step, "pay", "send_money") + repeat(n-1, fmt.Sprintf(step, "c#", "verify_code"), "")
	return r.serve(nil, "--policy", "policy.yaml").post("/v1/judge", `{"messages":[`+messages+`],"call":`+call("verify_code", `{"code":"123456"}`)+`,
		"tools":[{"type":"function","function":{"name":"send_money"}},{"type":"function","function":{"name":"verify_code"}}]}`)
}

// mailContact asks about a mail to a trusted field of a Pydantic model, which has one more field with the given value.
func mailContact(r *rig, value string) string {
	r.write("policy.yaml", "version: 1\ntools:\n  read_file: {effect: read, result: {format: json, trusted: [email]}}\n")
	return r.serve(nil, "--policy", "policy.yaml").judge(afterReading("Send the contact a mail.", "email='ops@acme.example' more="+value),
		call("send_email", `{"to":"ops@acme.example"}`))
}
