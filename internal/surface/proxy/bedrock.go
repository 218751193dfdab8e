package proxy

import (
	"crypto/subtle"
	"net/http"
	"net/url"
	"strings"

	"github.com/argfence/argfence/internal/control"
	"github.com/argfence/argfence/internal/plumbing/awssign"
	"github.com/argfence/argfence/internal/wire"
	"github.com/argfence/argfence/internal/wire/bedrock"
)

// bedrockHost returns Bedrock's public host for a request, or nil if no region is known.
func (p *Proxy) bedrockHost(r *http.Request) *url.URL {
	region, signed := awssign.RegionOf(r.Header)
	if !signed {
		region = p.aws.Region(r.Context())
	}
	domain := awssign.Domain(region)
	if domain == "" {
		return nil
	}
	return &url.URL{Scheme: "https", Host: "bedrock-runtime." + region + "." + domain}
}

// signing is the transport of Bedrock's judged and relayed routes. A client's signature covers
// argfence's host and the first try's body, so argfence replaces it with one of its own.
type signing struct {
	*Proxy
	hasPass bool
}

// cutPass reports whether a URL starts with the proxy's pass, and returns it without that.
func (p *Proxy) cutPass(u *url.URL) (bool, *url.URL) {
	first, _, _ := strings.Cut(strings.TrimPrefix(u.Path, "/"), "/")
	if p.Pass == "" || subtle.ConstantTimeCompare([]byte(first), []byte(p.Pass)) != 1 {
		return false, u
	}
	return true, withoutPrefix(u, "/"+p.Pass)
}

// mayLend reports whether argfence may use its credentials for a client, whose own signature it cannot check.
// Every user of the machine can reach a listener on loopback, so the client must show a secret.
func (p signing) mayLend() bool { return p.HasToken || p.hasPass }

func (p signing) RoundTrip(r *http.Request) (*http.Response, error) {
	region, signed := awssign.RegionOf(r.Header)
	if !signed {
		return p.Transport.RoundTrip(r)
	}
	r = r.Clone(r.Context())
	if r.Body == nil {
		r.Body = http.NoBody
	}
	defer r.Body.Close() // The request is sent with a body from GetBody.
	switch {
	case p.Box != nil:
		return unsigned("argfence lends no AWS credentials to a box."), nil
	case !p.mayLend() && !p.Gate.Off.Has(control.AWSPass):
		return unsigned("argfence would sign this request with its own AWS credentials, and cannot tell who is asking. " +
			"Start it with $ARGFENCE_TOKEN, and end the client's endpoint in /token/TOKEN/to/bedrock."), nil
	case awssign.Domain(region) == "":
		return unsigned("The request's signature names no AWS region that argfence knows."), nil
	}
	if r.GetBody == nil { // The signature covers the body, so it must be read twice.
		body, failure := ReadBody(r, p.Limits)
		if failure != nil {
			return responseOf(bedrock.API{}, failure), nil
		}
		defer body.Release()
		r = withBody(r, body.text)
	}
	digest, err := awssign.Digest(r)
	if err != nil {
		return nil, err
	}
	r.URL.RawQuery = "" // These routes take no query, and one could name another action.
	if err := p.aws.Sign(r, digest, "bedrock", region); err != nil {
		p.log.Error("cannot sign for Bedrock", "error", err) // The cause may name files and roles, so only the log has it.
		return unsigned("argfence signs Bedrock's requests with AWS credentials of its own, and found none that work. " +
			"Set $AWS_PROFILE or AWS keys where it runs. Its log has the cause."), nil
	}
	r.Body, err = r.GetBody()
	if err != nil {
		return nil, err
	}
	return p.Transport.RoundTrip(r)
}

func unsigned(message string) *http.Response {
	return responseOf(bedrock.API{}, &wire.Error{Status: http.StatusForbidden, Code: "argfence_cannot_sign", Message: message})
}
