// Package caldav puts events into a calendar on a CalDAV server.
package caldav

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"
)

// ErrRefused means that the server objects to one event, and may take others.
var ErrRefused = errors.New("the server refused an event")

// A Calendar is a collection that exists on a server.
type Calendar struct {
	URL            *url.URL // with no password in it
	User, Password string
}

func (c *Calendar) String() string { return c.URL.String() }

// client follows no redirect, which could lead the password off TLS or turn a PUT into a GET.
var client = http.Client{
	Timeout:       time.Minute,
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// Put creates or replaces one event's file.
func (c *Calendar) Put(ctx context.Context, name string, data []byte) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPut, c.URL.JoinPath(name).String(), bytes.NewReader(data))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "text/calendar; charset=utf-8")
	if c.User != "" {
		request.SetBasicAuth(c.User, c.Password)
	}
	response, err := client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	switch status := response.StatusCode; status {
	case http.StatusOK, http.StatusCreated, http.StatusNoContent:
		return nil
	case http.StatusUnauthorized:
		return errors.New("the server refused the user name or password")
	case http.StatusBadRequest, http.StatusForbidden, http.StatusConflict, http.StatusPreconditionFailed,
		http.StatusRequestEntityTooLarge, http.StatusUnsupportedMediaType, http.StatusUnprocessableEntity:
		return fmt.Errorf("%w (%s, status %d); check that the calendar exists and can be written", ErrRefused, name, status)
	default:
		return fmt.Errorf("the server answered %d %s; check that the address is a calendar's", status, http.StatusText(status))
	}
}
