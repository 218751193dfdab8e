// Package awssign replaces a request's AWS signature with one by this process's own credentials.
package awssign

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"io"
	"maps"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	"github.com/aws/aws-sdk-go-v2/config"

	"github.com/argfence/argfence/internal/plumbing/lazy"
)

// RegionOf reports whether a request is signed, and returns the region that its
// signature names. It verifies nothing, so check the region with [Domain].
func RegionOf(header http.Header) (region string, signed bool) {
	rest, signed := strings.CutPrefix(header.Get("Authorization"), "AWS4-HMAC-SHA256 ")
	_, credential, _ := strings.Cut(rest, "Credential=")
	if scope := strings.SplitN(credential, "/", 4); signed && len(scope) == 4 {
		region = scope[2]
	}
	return region, signed
}

// regionName admits no digit before its end, so it cannot name a host such as s3-us-west-2, whose subdomains are anyone's.
var regionName = lazy.Regexp(`^([a-z]{2}|eusc-[a-z]{2}|[a-z]{2}-(?:gov|iso[a-z]?))-[a-z]{1,20}-\d{1,2}$`)

// domains has the partitions that are not under amazonaws.com.
var domains = map[string]string{
	"cn": "amazonaws.com.cn", "eusc-de": "amazonaws.eu",
	"us-iso": "c2s.ic.gov", "us-isob": "sc2s.sgov.gov", "us-isof": "csp.hci.ic.gov", "eu-isoe": "cloud.adc-e.uk",
}

// Domain returns the domain of a region's hosts, or "" if the name is not that of a region in a known partition.
func Domain(region string) string {
	match := regionName().FindStringSubmatch(region)
	switch {
	case match == nil:
		return ""
	case match[1] == "us-gov", len(match[1]) == 2 && match[1] != "cn":
		return "amazonaws.com"
	}
	return domains[match[1]]
}

// An Identity is what the AWS SDK's default chain finds. Its zero value is ready, and reads nothing until it is used.
type Identity struct {
	mu     sync.Mutex
	config *aws.Config
	signer *v4.Signer
}

// load reads the configuration. It does not keep a failure, so a repaired file needs no restart.
func (id *Identity) load(ctx context.Context) (*aws.Config, error) {
	id.mu.Lock()
	defer id.mu.Unlock()
	if id.config == nil {
		loaded, err := config.LoadDefaultConfig(ctx)
		if err != nil {
			return nil, err
		}
		id.config = &loaded
		id.signer = v4.NewSigner()
	}
	return id.config, nil
}

// Region returns the configured region, if there is one.
func (id *Identity) Region(ctx context.Context) string {
	loaded, err := id.load(ctx)
	if err != nil {
		return ""
	}
	return loaded.Region
}

// Digest returns the hash of a request's body, which it reads through GetBody.
func Digest(r *http.Request) (string, error) {
	body, err := r.GetBody()
	if err != nil {
		return "", err
	}
	defer body.Close()
	hash := sha256.New()
	// The wrapper hides WriteTo, with which a string would be copied whole.
	_, err = io.CopyBuffer(hash, struct{ io.Reader }{body}, make([]byte, 4<<10))
	return hex.EncodeToString(hash.Sum(nil)), err
}

// Sign drops a request's signature and session token, and signs it with its body's [Digest].
func (id *Identity) Sign(r *http.Request, digest, service, region string) error {
	loaded, err := id.load(r.Context())
	if err != nil {
		return err
	}
	credentials, err := loaded.Credentials.Retrieve(r.Context())
	if err != nil {
		return err
	}
	maps.DeleteFunc(r.Header, func(name string, _ []string) bool { return strings.HasPrefix(name, "X-Amz-") })
	// The transport may add or drop other headers, so only those that the service reads are signed.
	covered := r.Clone(r.Context())
	maps.DeleteFunc(covered.Header, func(name string, _ []string) bool {
		return name != "Content-Type" && !strings.HasPrefix(name, "X-Amzn-")
	})
	if err := id.signer.SignHTTP(r.Context(), credentials, covered, digest, service, region, time.Now()); err != nil {
		return err
	}
	maps.Copy(r.Header, covered.Header)
	r.Host = covered.Host // The signer leaves out a default port.
	return nil
}
