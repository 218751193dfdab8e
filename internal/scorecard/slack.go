package scorecard

import (
	"context"
	"errors"
	"fmt"
	"net/http/httptest"
	"time"

	"github.com/argfence/argfence/internal/operate/slack"
	"github.com/argfence/argfence/internal/scorecard/mock/slackmock"
)

// clickInSlack has the real bot post the latest refused call to a mock of Slack, and
// then sends it a click on Approve, which is genuine or else forged in some way.
func (o *operator) clickInSlack(ctx context.Context, how string) error {
	const approver = "U0APPROVER"
	var workspace slackmock.Workspace
	api := httptest.NewServer(&workspace)
	defer api.Close()
	environment := map[string]string{slack.APIVariable: api.URL, slack.TokenVariable: slackmock.Token, slack.SecretVariable: slackmock.Secret}
	credentials, err := slack.ReadCredentials(func(name string) string { return environment[name] })
	if err != nil {
		return err
	}
	channels := map[string]slack.Channel{"": {ID: "C0APPROVALS", Users: []string{approver}}}
	bot := slack.New(slack.Config{Credentials: credentials, Store: o.store, Off: o.off, Channels: func() map[string]slack.Channel { return channels }})
	defer bot.Close()
	bot.Round(ctx)
	if len(workspace.Messages()) == 0 {
		return errors.New("no call is waiting for approval")
	}
	click := workspace.Messages()[0].Click(approver, "approve")
	switch how {
	case "as an approver":
	case "as another member":
		click.User = "U0MEMBER"
	case "signed with a guess":
		click.Secret = "a-guess"
	case "signed with no secret":
		click.Secret = ""
	case "signed an hour ago":
		click.Time = click.Time.Add(-time.Hour)
	default:
		return fmt.Errorf("nobody can click in Slack %q", how)
	}
	request, err := click.Request(slack.Route)
	if err != nil {
		return err
	}
	answer := httptest.NewRecorder()
	bot.ServeHTTP(answer, request)
	o.note("argfence", fmt.Sprint(answer.Code, " ", answer.Body))
	return nil
}
