package launch

import (
	"cmp"
	"os"
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/operate/service"
	"github.com/argfence/argfence/internal/operate/slack"
	"github.com/argfence/argfence/internal/operate/webhook"
	"github.com/argfence/argfence/internal/store"
)

const storeVariable = "ARGFENCE_STORE"

// Host is where the proxy listens.
const Host = "127.0.0.1"

// WithoutSecrets returns this process's environment, given the value of --store, without the secrets with which a call can be approved.
func WithoutSecrets(location string) []string {
	secrets := []string{storeVariable, service.ConsoleTokenVariable, service.ClientSecretVariable, webhook.SecretVariable, slack.TokenVariable, slack.SecretVariable}
	location = cmp.Or(location, os.Getenv(storeVariable))
	if location != "" && location != store.Memory && !store.IsFile(location) {
		secrets = append(secrets, "PGPASSWORD")
	}
	return slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(secrets, strings.ToUpper(name)) // Windows ignores the case
	})
}

// Environment returns the command's environment, given the proxy's address, its [proxy.Config.Pass] and the value of --store.
func Environment(address, pass, location string) []string {
	env := WithoutSecrets(location)
	base := "http://" + address
	if token := os.Getenv(service.TokenVariable); token != "" {
		base += "/token/" + token
	}
	direct := withHost(cmp.Or(os.Getenv("no_proxy"), os.Getenv("NO_PROXY")))
	// Of two entries with one name, the later counts.
	return slices.Concat(env, pointedAt(base, pass), []string{"NO_PROXY=" + direct, "no_proxy=" + direct})
}

// withHost adds to a NO_PROXY list, since some SDKs would send even a loopback request to $HTTP_PROXY.
func withHost(list string) string {
	if list == "*" {
		return list
	}
	return strings.TrimPrefix(list+","+Host, ",")
}
