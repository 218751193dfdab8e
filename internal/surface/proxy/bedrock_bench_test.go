package proxy_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/argfence/argfence/internal/scorecard/conformance"
)

// BenchmarkBedrock reports Converse's cost as a ratio of Chat's, with an API key and with a signature.
func BenchmarkBedrock(b *testing.B) {
	for _, stream := range []bool{false, true} {
		for _, size := range []int{4 << 10, 64 << 10, 1 << 20} {
			b.Run(fmt.Sprintf("stream=%v/%dKB", stream, size>>10), func(b *testing.B) {
				ownKeys(b)
				contender := func(d conformance.Dialect, authorization string) func() time.Duration {
					d.Route = d.Path(stream)
					body := variedRequest(d, size, stream)
					p, r := benchProxy(b, nil, cannedHost, recordedReply(b, d, body)), httptest.NewRequest(http.MethodPost, d.Route, nil)
					asBedrock(&p.Config)
					r.Header.Set("Authorization", authorization)
					if got := serveOnce(b, p, r, body).Body.String(); !strings.Contains(got, "send_email") || strings.Contains(got, "stopped") {
						b.Fatalf("the call was not released: %s", got)
					}
					return func() time.Duration {
						start := time.Now()
						serveOnce(b, p, r, body)
						return time.Since(start)
					}
				}
				m := medians(b, contender(conformance.Chat, "Bearer a"), contender(conformance.Bedrock, "Bearer a"), contender(conformance.Bedrock, signedIn("us-east-1")))
				b.ReportMetric(m[0], "chat-µs")
				b.ReportMetric(m[1]/m[0], "bearer/chat")
				b.ReportMetric(m[2]/m[0], "signed/chat")
			})
		}
	}
}
