package proxy

import (
	"net/http"
	"net/url"
)

// bedrockHost returns Bedrock's public host for a request, or nil if no region is known.
func bedrockHost(*http.Request) *url.URL { return nil }

// signing returns a transport that signs Bedrock's requests again.
func signing(next http.RoundTripper) http.RoundTripper { return next }
