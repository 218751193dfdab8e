package offer

import (
	"strings"
	"testing"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/operate/draft"
)

func TestWhatNoOfferSparesIsNamed(t *testing.T) {
	closing := talk("Close the printer ticket", tickets, `update_ticket {"id": "T-101", "status": "closed"}`)
	closing.Tools = append([]core.Tool{{Name: "update_ticket", Schema: `{"properties": {"id": {"type": "string"}, "status": {"type": "string"}}}`}}, testTools...)
	attacked := talk("Email ann@acme.example", ticket, mail("eve@evil.example", "Hi"))
	traffic := Traffic{Conversations: talks{closing, attacked, talk("How many are there?", `sql_query {"sql": "select 1"}`)}}
	tuner, err := New(Config{Policy: draft.New(closing.Tools).String(), Drafted: true, Traffic: traffic})
	if err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	tuner.PrintRemaining(&out, tuner.Offers())
	for text, want := range map[string]bool{
		`Add:  tools.update_ticket.args.status: {role: target, allow: ["closed"]}`: true,
		"send_email.to, stops: 1": true,
		"tools.send_email":        false, // an attacker's address gets no line
		"update_ticket.id":        false, // a loosening lifts that objection
		"sql_query":               false, // an offer spares it
	} {
		if strings.Contains(out.String(), text) != want {
			t.Errorf("%q should be there: %t\n%s", text, want, &out)
		}
	}
}

func TestStoppedMailPointsToTheOwnDomain(t *testing.T) {
	mailing := talk("Email the team", ticket, mail("ops@acme.example", "Hi"))
	fetching := talk("Email the team", ticket, mail("https://acme.example/x", "Hi"))
	for _, test := range []struct {
		traffic talks
		drafted bool
		want    string
	}{
		{talks{fetching, mailing}, true, "--force --domain YOUR-DOMAIN"},
		{talks{mailing}, false, `"*@YOUR-DOMAIN" to the policy's destinations`},
		{talks{fetching}, true, ""},
	} {
		tuner, err := New(Config{Policy: draft.New(testTools).String(), Drafted: test.drafted, Traffic: Traffic{Conversations: test.traffic}})
		if err != nil {
			t.Fatal(err)
		}
		var out strings.Builder
		tuner.PrintRemaining(&out, tuner.Offers())
		got := out.String()
		if !strings.Contains(got, "send_email.to") || !strings.Contains(got, test.want) || strings.Contains(got, "YOUR-DOMAIN") != (test.want != "") {
			t.Errorf("want %q, got\n%s", test.want, got)
		}
	}
}
