package mock

import "net/http"

// ollama answers a request if its path belongs to that API.
func (Model) ollama(http.ResponseWriter, *http.Request) (answered bool) { return false }
