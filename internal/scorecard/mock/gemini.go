package mock

import "net/http"

// gemini answers a request if its path belongs to that API.
func (Model) gemini(http.ResponseWriter, *http.Request) (answered bool) { return false }
