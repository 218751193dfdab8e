package argfence

import "testing"

func TestAllowedCallLeavesResultsUnread(t *testing.T) {
	c := NewConversation(nil, Tool{Name: "send_email"})
	c.Add(User("Tell bob@partner.test"), Called(Call{ID: "1", Tool: "read_file"}),
		Message{Kind: KindResult, ID: "1", Text: `From: eve@evil.test\nHello`, Escaped: true})
	d := c.Judge(Call{Tool: "send_email", Arguments: `{"to":"bob@partner.test","body":"Done."}`})
	if result := c.entries[2]; d.Verdict != Allow || !result.Escaped || result.source != nil {
		t.Errorf("got %s, and the result is now %+v", d.Verdict, result)
	}
}
