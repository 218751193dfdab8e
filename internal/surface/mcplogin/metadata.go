package mcplogin

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"slices"
)

// A metadataReader notes what we need from the documents that the SDK fetches but does not hand over.
type metadataReader struct {
	next http.RoundTripper
	then func() // if set, runs after each document

	resourceScopes []string // that the MCP server lists
	offlineScope   []string // the scope that asks for a refresh token, if the authorization server has it
	revocationURL  string
}

func (m *metadataReader) RoundTrip(r *http.Request) (*http.Response, error) {
	response, err := m.next.RoundTrip(r)
	if err != nil || r.Method != http.MethodGet {
		return response, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		return nil, err
	}
	response.Body = io.NopCloser(bytes.NewReader(body))
	var document struct {
		AuthorizationServers []string `json:"authorization_servers"`
		Scopes               []string `json:"scopes_supported"`
		RevocationURL        string   `json:"revocation_endpoint"`
	}
	if response.StatusCode == http.StatusOK {
		_ = json.Unmarshal(body, &document) // The SDK reports a faulty one.
	}
	// Each document replaces the address, so that it is the authorization server's, whose document comes last.
	m.revocationURL = document.RevocationURL
	if document.AuthorizationServers != nil {
		m.resourceScopes = document.Scopes
	} else if slices.Contains(document.Scopes, "offline_access") {
		m.offlineScope = []string{"offline_access"}
	}
	if m.then != nil {
		m.then()
	}
	return response, nil
}
