package caldav

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"
)

// ErrUnlisted means that the server answers, but does not say what the calendar holds.
var ErrUnlisted = errors.New("the server does not list the calendar")

// A State tells whether a calendar has changed, or been replaced. A field is empty if the server lacks it.
type State struct {
	Version string // changes whenever an event does
	Label   string // see [Calendar.Label]
}

type multistatus struct {
	Responses []struct {
		Href   string   `xml:"href"`
		Status string   `xml:"status"`
		ETags  []string `xml:"propstat>prop>getetag"`
		CTags  []string `xml:"propstat>prop>getctag"`
		Tokens []string `xml:"propstat>prop>sync-token"`
		Labels []string `xml:"propstat>prop>label"`
	} `xml:"response"`
}

const namespaces = `xmlns="DAV:" xmlns:S="http://calendarserver.org/ns/" xmlns:E="https://github.com/argfence/argfence/emaildrop"`

// unsupported are the statuses of a server that may take events, but no such question.
var unsupported = []int{http.StatusBadRequest, http.StatusForbidden, http.StatusMethodNotAllowed, http.StatusNotImplemented}

func xmlHeader() http.Header { return http.Header{"Content-Type": {"application/xml; charset=utf-8"}} }

func (c *Calendar) find(ctx context.Context, depth, properties string) (found multistatus, err error) {
	header := xmlHeader()
	header.Set("Depth", depth)
	body := fmt.Appendf(nil, "%s<propfind %s><prop>%s</prop></propfind>", xml.Header, namespaces, properties)
	r, err := c.ask(ctx, "PROPFIND", "", header, body, largestListing)
	switch {
	case err != nil:
		return found, err
	case r.status == http.StatusMultiStatus && r.tooLarge:
		return found, fmt.Errorf("%w: its answer is larger than %d MiB", ErrUnlisted, largestListing>>20)
	case r.status == http.StatusMultiStatus:
		return parseListing(&r.body)
	case r.status/100 == 2, slices.Contains(unsupported, r.status):
		return found, fmt.Errorf("%w (status %d)", ErrUnlisted, r.status)
	}
	return found, r.unexpected()
}

// parseListing refuses an answer that is cut short, since what it lacks would seem deleted.
func parseListing(body io.Reader) (found multistatus, err error) {
	err = xml.NewDecoder(body).Decode(&found)
	if err != nil || len(found.Responses) == 0 {
		return found, fmt.Errorf("%w: its answer is incomplete", ErrUnlisted)
	}
	for _, r := range found.Responses {
		if strings.Contains(r.Status, " 507") {
			return found, fmt.Errorf("%w whole", ErrUnlisted)
		}
	}
	return found, nil
}

// State returns the calendar's state.
func (c *Calendar) State(ctx context.Context) (State, error) {
	found, err := c.find(ctx, "0", "<S:getctag/><sync-token/><E:label/>")
	if err != nil {
		return State{}, err
	}
	own := found.Responses[0]
	return State{Version: cmp.Or(own.CTags...) + cmp.Or(own.Tokens...), Label: cmp.Or(own.Labels...)}, nil
}

// List returns the ETag of each file in the calendar, by its name.
func (c *Calendar) List(ctx context.Context) (map[string]string, error) {
	found, err := c.find(ctx, "1", "<getetag/>")
	if err != nil {
		return nil, err
	}
	etags := map[string]string{}
	for _, r := range found.Responses {
		address, err := url.Parse(strings.TrimSpace(r.Href))
		if err == nil && !strings.Contains(r.Status, " 404") {
			etags[path.Base(address.Path)] = cmp.Or(r.ETags...)
		}
	}
	return etags, nil
}

// Label puts a random label on the calendar, which a new calendar at the same address will lack. It
// returns the label, or nothing if the server keeps none.
func (c *Calendar) Label(ctx context.Context) (string, error) {
	body := fmt.Appendf(nil, "%s<propertyupdate %s><set><prop><E:label>%s</E:label></prop></set></propertyupdate>", xml.Header, namespaces, rand.Text())
	if _, err := c.ask(ctx, "PROPPATCH", "", xmlHeader(), body, largestEvent); err != nil {
		return "", err
	}
	state, err := c.State(ctx)
	return state.Label, err
}
