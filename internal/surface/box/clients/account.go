package clients

import (
	"errors"
	"net/http"
	"net/url"
)

// The providers that a box reaches under their own hosts. Any other is reached at [ModelURL]/via/NAME.
const (
	OpenAI    = "openai"
	Anthropic = "anthropic"
	ChatGPT   = "chatgpt"
)

// The stand-ins. Clients tell the kinds of credential apart by their prefixes.
const (
	standInKey          = "sk-argfence-stand-in"
	standInAnthropicKey = "sk-ant-api03-argfence-stand-in"
	standInClaudeToken  = "sk-ant-oat01-argfence-stand-in"
)

// An Account is the user's access to one provider. None of it enters the box.
type Account struct {
	// Base is the base URL that the client's settings give, or nil. The credential goes to no other origin.
	Base *url.URL
	// Header holds the key, and whatever else the user's settings add to each request.
	Header http.Header
	// Helper is the user's shell command that prints a key.
	Helper string
	// Login is the client's real file of tokens, which must be refreshed.
	Login string
}

func bearer(token string) Account {
	return Account{Header: http.Header{"Authorization": {"Bearer " + token}}}
}

func anthropicKey(key string) Account { return Account{Header: http.Header{"X-Api-Key": {key}}} }

func (h Host) openAIAccount(key string) Account {
	account := bearer(key)
	account.add("Openai-Organization", h.Getenv("OPENAI_ORG_ID"))
	account.add("Openai-Project", h.Getenv("OPENAI_PROJECT_ID"))
	return account
}

// add sets a header, unless the value is empty.
func (a *Account) add(name, value string) {
	if value == "" {
		return
	}
	if a.Header == nil {
		a.Header = http.Header{}
	}
	a.Header.Set(name, value)
}

// setBase sets the base URL, unless it is empty. The error does not quote it, since it may hold a key.
func (a *Account) setBase(address string) error {
	if address == "" {
		return nil
	}
	base, err := url.Parse(address)
	if err != nil || base.Host == "" || base.Scheme != "https" && base.Scheme != "http" {
		return errors.New("a base URL in its settings does not start with https:// or http://")
	}
	a.Base = base
	return nil
}

// via returns the base URL at which the box reaches a provider.
func via(name string) string { return ModelURL + "/via/" + url.PathEscape(name) + "/v1" }
