// Package bedrock speaks its provider's own API.
package bedrock

import (
	"net/url"

	"github.com/argfence/argfence/internal/wire"
)

// Route returns what becomes of a request, and reports whether its path belongs to this API.
func Route(string, *url.URL) (wire.Route, bool) { return wire.Route{}, false }

// Recognises reports whether a request's body is this API's, where there is no route to go by.
func Recognises(string) (wire.API, bool) { return nil, false }
