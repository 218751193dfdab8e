// Package caldav reads and writes the events of a calendar on a CalDAV server. Every write is
// conditional, so none can replace a version that has not been read.
package caldav

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"time"
)

var (
	// ErrRefused means that the server objects to one event, and may take others.
	ErrRefused = errors.New("the server refused an event")
	// ErrChanged is an ErrRefused for an event that is not as it was when it was last read.
	ErrChanged = fmt.Errorf("%w, which has just changed there", ErrRefused)
	// ErrMissing is an ErrRefused for an event that is not there.
	ErrMissing = fmt.Errorf("%w, which it no longer has", ErrRefused)
)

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

const (
	largestEvent   = 10 << 20
	largestListing = 100 << 20
)

// A reply is a server's answer.
type reply struct {
	status   int
	etag     string
	body     net.Buffers // in pieces, since growing one buffer would take more than twice its size
	tooLarge bool        // the body is cut at the limit that was asked for
}

// ask sends a request about the file with that name, or about the calendar if the name is empty.
func (c *Calendar) ask(ctx context.Context, method, name string, header http.Header, body []byte, limit int64) (reply, error) {
	request, err := http.NewRequestWithContext(ctx, method, c.URL.JoinPath(cmp.Or(name, "/")).String(), bytes.NewReader(body))
	if err != nil {
		return reply{}, err
	}
	request.Header = header
	request.Header.Set("Accept-Encoding", "identity") // A proxy that compresses an answer alters its ETag.
	if c.User != "" {
		request.SetBasicAuth(c.User, c.Password)
	}
	response, err := client.Do(request)
	if err != nil {
		return reply{}, err
	}
	defer response.Body.Close()
	if response.StatusCode == http.StatusUnauthorized {
		return reply{}, errors.New("the server refused the user name or password")
	}
	r := reply{status: response.StatusCode, etag: response.Header.Get("ETag")}
	size, err := io.Copy(&r, io.LimitReader(response.Body, limit+1))
	r.tooLarge = size > limit
	return r, err
}

// Write adds a piece to the body.
func (r *reply) Write(piece []byte) (int, error) {
	r.body = append(r.body, bytes.Clone(piece))
	return len(piece), nil
}

// fault explains the answer to a request about one event. It is nil for a success.
func (r reply) fault(name string) error {
	switch r.status {
	case http.StatusOK, http.StatusCreated, http.StatusNoContent:
		return nil
	case http.StatusPreconditionFailed:
		return fmt.Errorf("%w (%s)", ErrChanged, name)
	case http.StatusBadRequest, http.StatusForbidden, http.StatusConflict,
		http.StatusRequestEntityTooLarge, http.StatusUnsupportedMediaType, http.StatusUnprocessableEntity:
		return fmt.Errorf("%w (%s, status %d); check that the calendar exists and can be written", ErrRefused, name, r.status)
	}
	return r.unexpected()
}

func (r reply) unexpected() error {
	return fmt.Errorf("the server answered %d %s; check that the address is a calendar's", r.status, http.StatusText(r.status))
}

func (r reply) missing() bool { return r.status == http.StatusNotFound || r.status == http.StatusGone }

// Get returns an event's file, and the ETag under which it can be replaced or deleted.
func (c *Calendar) Get(ctx context.Context, name string) (data []byte, etag string, err error) {
	r, err := c.ask(ctx, http.MethodGet, name, http.Header{}, nil, largestEvent)
	switch {
	case err != nil:
		return nil, "", err
	case r.missing():
		return nil, "", fmt.Errorf("%w (%s)", ErrMissing, name)
	case r.tooLarge:
		return nil, "", fmt.Errorf("%w: %s is larger than %d MiB there", ErrRefused, name, largestEvent>>20)
	}
	return bytes.Join(r.body, nil), cmp.Or(r.etag, "*"), r.fault(name)
}

// Put replaces the version of a file that has an ETag or, given none, creates a file that is not there.
// It returns the new ETag, or none if the server altered the file.
func (c *Calendar) Put(ctx context.Context, name, etag string, data []byte) (string, error) {
	header := http.Header{"Content-Type": {"text/calendar; charset=utf-8"}}
	if etag == "" {
		header.Set("If-None-Match", "*")
	} else {
		header.Set("If-Match", etag)
	}
	r, err := c.ask(ctx, http.MethodPut, name, header, data, largestEvent)
	if err != nil {
		return "", err
	}
	return r.etag, r.fault(name)
}

// Delete removes the version of a file that has an ETag.
func (c *Calendar) Delete(ctx context.Context, name, etag string) error {
	r, err := c.ask(ctx, http.MethodDelete, name, http.Header{"If-Match": {etag}}, nil, largestEvent)
	if err != nil || r.missing() {
		return err
	}
	return r.fault(name)
}
