package mock

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/argfence/argfence/internal/plumbing/lazy"
)

var (
	signature = lazy.Regexp(`^AWS4-HMAC-SHA256 Credential=(\w+)/(\d{8}/[\w-]+/bedrock/aws4_request), ?SignedHeaders=([\w;-]+), ?Signature=(\w+)$`)
	reserved  = lazy.Regexp(`[^\w.~/-]`)
)

// SignedBy admits only the requests that one AWS key has signed for Bedrock.
// It follows the specification of Signature Version 4, and shares no code with the SDK's signer.
func SignedBy(id, secret string, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body) // a cut body has the wrong signature
		r.Body = io.NopCloser(bytes.NewReader(body))
		match := signature().FindStringSubmatch(r.Header.Get("Authorization"))
		if match == nil || match[1] != id || match[4] != sign(r, body, secret, match[2], match[3]) {
			bedrockError(w, http.StatusForbidden, "InvalidSignatureException", errors.New("the signature does not match"))
			return
		}
		next.ServeHTTP(w, r)
	})
}

func sign(r *http.Request, body []byte, secret, scope, names string) string {
	headers := ""
	for name := range strings.SplitSeq(names, ";") {
		value := r.Header.Get(name)
		if name == "host" {
			value = r.Host
		}
		headers += name + ":" + value + "\n"
	}
	// The path is escaped a second time, so the %2F in an ARN becomes %252F.
	sent, query, _ := strings.Cut(r.RequestURI, "?")
	path := reserved().ReplaceAllStringFunc(sent, func(c string) string { return fmt.Sprintf("%%%02X", c) })
	request := fmt.Sprintf("%s\n%s\n%s\n%s\n%s\n%x", r.Method, path, query, headers, names, sha256.Sum256(body))
	text := fmt.Sprintf("AWS4-HMAC-SHA256\n%s\n%s\n%x", r.Header.Get("X-Amz-Date"), scope, sha256.Sum256([]byte(request)))
	key := []byte("AWS4" + secret)
	for _, part := range append(strings.Split(scope, "/"), text) {
		mac := hmac.New(sha256.New, key)
		mac.Write([]byte(part))
		key = mac.Sum(nil)
	}
	return fmt.Sprintf("%x", key)
}
