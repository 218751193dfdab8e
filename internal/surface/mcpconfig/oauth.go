package mcpconfig

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tailscale/hujson"
)

// OAuth is what an entry says about logging in. With no client id, the gateway registers itself.
type OAuth struct {
	ClientID, ClientSecret string
	Scopes                 []string
	CallbackPort           int // 0 is any
}

// cursorPort is the port of the address that Cursor has its users register.
const cursorPort = 8787

// oauthKeys are Claude Code's and VS Code's, which stand under "oauth", and Cursor's, under "auth".
var oauthKeys = []string{"clientId", "clientSecret", "callbackPort", "scopes", "CLIENT_ID", "CLIENT_SECRET"}

// checkOAuth refuses settings that the gateway would not follow, so that install leaves their
// server with the client.
func (r *entryReader) checkOAuth(key string, settings *hujson.Value) {
	if object(settings) == nil && !slices.Contains([]string{"null", "false", "true"}, minimal(*settings)) {
		r.fail(settings, "%q must be an object", key)
	}
	for _, field := range members(settings) {
		key, value := name(field), &field.Value
		switch kind := value.Value.Kind(); {
		case !slices.Contains(oauthKeys, key):
			r.fail(value, "the gateway does not support %q", key)
		case kind == 'n', key == "scopes" && kind == '[' && !isNested(value):
		case key == "callbackPort":
			if _, err := strconv.ParseUint(text(value), 10, 16); err != nil {
				r.fail(value, "%q must be a port's number", key)
			}
		case kind != '"':
			r.fail(value, "%q must be a string", key)
		}
	}
}

func (r *entryReader) oauth(vars scope) (o OAuth) {
	get := func(key string) *hujson.Value { return cmp.Or(find(r.entry, "oauth", key), find(r.entry, "auth", key)) }
	o.ClientID = r.fill(cmp.Or(get("clientId"), get("CLIENT_ID")), vars)
	o.ClientSecret = r.fill(cmp.Or(get("clientSecret"), get("CLIENT_SECRET")), vars)
	o.CallbackPort, _ = strconv.Atoi(text(get("callbackPort"))) // It was checked, and is 0 if absent.
	if o.CallbackPort == 0 && get("CLIENT_ID") != nil {
		o.CallbackPort = cursorPort
	}
	o.Scopes = append(texts(get("scopes")), strings.Fields(text(get("scopes")))...)
	return o
}

// Find returns the server with a name, from a file or else from the gateways that install has set up.
func Find(name, path string) (Server, error) {
	paths := []string{path}
	if path == "" {
		paths = installedFiles()
	}
	var found []Server
	var names []string
	for _, file := range paths {
		servers, err := Load(file)
		if err != nil && path != "" {
			return Server{}, err
		}
		for _, s := range servers {
			names = append(names, s.Name)
		}
		found = append(found, slices.DeleteFunc(servers, func(s Server) bool { return s.Name != name })...)
	}
	switch {
	case len(found) == 0 && path != "":
		return Server{}, fmt.Errorf("found no server named %q; %s lists %q", name, path, names)
	case len(found) == 0:
		return Server{}, fmt.Errorf("found no server named %q; --config names the file that lists it", name)
	case slices.ContainsFunc(found, func(s Server) bool { return s.URL != found[0].URL }):
		return Server{}, fmt.Errorf("several servers are named %q; choose a file with --config", name)
	}
	return found[0], found[0].Err
}

func installedFiles() (paths []string) {
	places, _ := Places() // Without a home folder, nothing is installed.
	for _, place := range places {
		if d, err := readDocument(place.Path); err == nil && d.installed() != "" {
			paths = append(paths, d.installed())
		}
	}
	return paths
}
