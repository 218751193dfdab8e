package proxy

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/argfence/argfence/internal/control"
	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/gate"
	"github.com/argfence/argfence/internal/plumbing/rawjson"
	"github.com/argfence/argfence/internal/surface/prose"
	"github.com/argfence/argfence/internal/wire"
)

// A setting is what a scene needs besides the request's tools.
type setting struct {
	credentials string
	grant       *core.Grant
	messages    []core.Message
}

// open reads the request, and refuses one that must not reach the model.
func (s *session) open() error {
	grant, err := grantOf(s.r.Header)
	if err != nil {
		return unread(err)
	}
	credentials := credentialsOf(s.r)
	if failure := s.body.Parse(func(text string) (int, error) { return s.parse(text, credentials) }); failure != nil {
		return failure
	}
	if x, ok := s.exchange.(wire.Referring); ok {
		s.exchange, err = x.Expand(func(key string) (rawjson.Value, error) { return s.Gate.Items(s.r.Context(), credentials, key) })
		if err != nil {
			return s.unrecorded(err)
		}
	}
	s.request = s.exchange.Request()
	messages, err := s.resume(credentials)
	if err != nil {
		return err
	}
	s.setting = setting{credentials, grant, messages}
	return s.checkProviderTools()
}

// credentialsOf returns what identifies a request's caller. Google also takes its key in the query.
func credentialsOf(r *http.Request) string {
	if r.URL.RawQuery == "" {
		return gate.Credentials(r.Header)
	}
	return r.URL.Query().Get("key") + gate.Credentials(r.Header)
}

// histories serves all the applications of this process, so that their memory for it has one bound.
var histories wire.RunCache

func (s *session) parse(text, credentials string) (parts int, err error) {
	api := s.client.api
	s.exchange, err = api.Open(text, histories.For(api, s.Gate.App+"\n"+credentials))
	if err != nil {
		return 0, err
	}
	return len(s.exchange.Request().Messages) + len(s.exchange.Request().Tools), nil
}

// stage sets the scene in which the reply is judged.
func (s *session) stage() error {
	if err := s.opened(); err != nil {
		return err
	}
	tools, messages := s.findScript()
	if s.Box != nil {
		s.stageInBox(tools, messages)
		return nil
	}
	s.scene = s.Gate.Open(gate.Opening{Surface: s.client.api.Name(), Credentials: s.setting.credentials,
		Tools: tools, Grant: s.setting.grant, Messages: messages, Reserve: s.body.Reserve})
	c := s.scene.Conversation
	s.scene.Deadline = deadlineOf(s.r.Header, s.Gate.Store.Now())
	if x, ok := s.exchange.(wire.Carrying); ok {
		s.scene.StateOf = x.State
	}
	s.request.OnResult = s.noteResult
	if c.Tainted() {
		s.request.Filter(s.newFilter)
	} else { // A search would taint the conversation, so look for one only if it is not tainted yet.
		s.noteSearch(s.request.Body)
	}
	return nil
}

// resume returns the whole conversation, with the part that the provider keeps.
func (s *session) resume(credentials string) ([]core.Message, error) {
	x, ok := s.exchange.(wire.Stateful)
	if !ok || x.Parent() == "" {
		return s.request.Messages, nil
	}
	history, err := s.Gate.History(s.r.Context(), credentials, x.Parent())
	if err != nil {
		return nil, s.unrecorded(err)
	}
	if history.Last != nil {
		s.request.Tools = append(s.request.Tools, history.Last.Tools...)
	} else if _, mends := x.(wire.Mending); mends {
		state, err := s.Gate.Mending(s.r.Context(), credentials, s.mendingKey(x.Parent()))
		if err != nil {
			return nil, s.unrecorded(err)
		}
		if state != "" {
			history.Last = &wire.Memo{State: state}
		}
	}
	return history.Before(s.request.Messages), x.Resume(history.Last)
}

// checkProviderTools refuses a request that lets the model reach a host of its choosing behind the fence.
func (s *session) checkProviderTools() error {
	for _, name := range s.reaching() {
		if s.Gate.CurrentPolicy().AllowsProviderTool(name) || s.Gate.Off.Has(control.ProviderTools) {
			continue
		}
		message := fmt.Sprintf("The provider runs the tool %.60q, which can reach a host of the model's choosing, and argfence cannot hold its calls. "+
			"Remove it, or accept that in the policy with provider_tools: [%.60[1]s].", name)
		if !s.to.observed {
			return &wire.Error{Status: http.StatusForbidden, Code: "argfence_provider_tool", Message: message}
		}
		s.log.Warn("would refuse the request", "reason", message)
	}
	return nil
}

// maxProseLinks is how many different links of one reply are looked up; each takes a search of the conversation.
const maxProseLinks = 500

func (s *session) newFilter(inJSON bool) wire.Filter {
	known := map[string]prose.Trust{}
	return prose.New(func(url string) prose.Trust {
		if s.Gate.Observe || s.Gate.Off.Has(control.InertLinks) {
			return prose.Named
		}
		if _, ok := known[url]; !ok && len(known) < maxProseLinks {
			known[url] = map[core.Origin]prose.Trust{
				core.OriginGranted: prose.Named, core.OriginUser: prose.Named,
				core.OriginTrusted: prose.Copied, core.OriginUntrusted: prose.Copied,
			}[s.scene.Conversation.LinkOrigin(url)]
		}
		return known[url]
	}, inJSON)
}

func grantOf(header http.Header) (*core.Grant, error) {
	switch grants := header[GrantHeader]; len(grants) {
	case 0:
		return nil, nil
	case 1:
		return core.ParseGrant(grants[0])
	}
	return nil, errors.New("it has more than one " + GrantHeader + " header")
}

// deadlineOf returns when to stop waiting for an approver, going by the timeout
// that the official SDKs announce. It leaves time to ask the model again.
func deadlineOf(header http.Header, now time.Time) time.Time {
	announced := cmp.Or(header.Get("X-Stainless-Read-Timeout"), header.Get("X-Stainless-Timeout"))
	if announced == "" {
		return time.Time{}
	}
	timeout, err := time.ParseDuration(announced + "s")
	if err != nil || timeout <= 0 {
		return time.Time{}
	}
	return now.Add(timeout / 2)
}
