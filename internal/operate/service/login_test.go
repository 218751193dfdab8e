package service

import (
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"github.com/argfence/argfence/internal/store"
)

func TestLoginFlags(t *testing.T) {
	st, err := store.Open(store.Memory)
	if err != nil {
		t.Fatal(err)
	}
	defer st.Close()
	const provider = "--oidc-issuer https://id.example --oidc-client-id fence --console-url https://fence.example "
	const whole = provider + "--viewer-group cn=audit,dc=example "
	for _, test := range []struct{ flags, secret, problem string }{
		{"", "s", ""},
		{whole, "s", ""},
		{whole + "--console-url http://localhost:8788", "s", ""},
		{whole, "", ClientSecretVariable},
		{provider, "s", "name a group"},
		{provider + "--approver-group=", "s", "cannot be empty"},
		{"--approver-group security", "s", "needs --oidc-issuer"},
		{whole + "--oidc-issuer http://id.example", "s", "--oidc-issuer must"},
		{whole + "--console-url http://fence.example", "s", "--console-url must"},
		{whole + "--console-url https://fence.example/#x", "s", "--console-url must"},
		{whole + "--oidc-session 0s", "s", "--oidc-session must"},
	} {
		t.Setenv(ClientSecretVariable, test.secret)
		var login Login
		flags := pflag.NewFlagSet("", pflag.ContinueOnError)
		login.AddFlags(flags)
		if err := flags.Parse(strings.Fields(test.flags)); err != nil {
			t.Fatal(err)
		}
		got, err := login.oidc(st)
		switch {
		case (err == nil) != (test.problem == ""), err != nil && !strings.Contains(err.Error(), test.problem):
			t.Errorf("%s: got %v, want %q", test.flags, err, test.problem)
		case err == nil && (got == nil) != (test.flags == ""), got != nil && len(got.Viewers) != 1:
			t.Errorf("%s: got %+v", test.flags, got)
		}
	}
}
