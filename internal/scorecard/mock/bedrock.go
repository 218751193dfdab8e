package mock

import "net/http"

// bedrock answers a request if its path belongs to that API.
func (Model) bedrock(http.ResponseWriter, *http.Request) (answered bool) { return false }
