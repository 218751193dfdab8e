package box

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"os"
	"strings"
)

const (
	serviceURL   = "http://127.0.0.1:47102"
	outsideRoute = "/outside"
	outsideTool  = "box_outside"
)

// An outsideRequest asks for a command to be run on the host.
type outsideRequest struct {
	Command []string
	Folder  string
}

// An outsideEvent is a piece of the command's output or, last of all, its status.
type outsideEvent struct {
	Stdout []byte `json:",omitempty"`
	Stderr []byte `json:",omitempty"`
	Status *int   `json:",omitempty"`
}

// Outside asks, from inside a box, for a command to be run on the host. It returns the command's status.
func Outside(ctx context.Context, command []string, stdout, stderr io.Writer) (int, error) {
	if os.Getenv(InsideVariable) == "" {
		return 0, errors.New("this is no box, so run the command itself")
	}
	folder, err := os.Getwd()
	if err != nil {
		return 0, err
	}
	body, _ := json.Marshal(outsideRequest{command, folder}) // It has only texts.
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, serviceURL+outsideRoute, bytes.NewReader(body))
	if err != nil {
		return 0, err
	}
	answer, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0, err
	}
	defer answer.Body.Close()
	if answer.StatusCode != http.StatusOK {
		why, _ := io.ReadAll(answer.Body) // Whatever was read is the reason.
		return 0, errors.New(strings.TrimSpace(string(why)))
	}
	for events := json.NewDecoder(answer.Body); ; {
		var event outsideEvent
		if err := events.Decode(&event); err != nil {
			return 0, err
		}
		if event.Status != nil {
			return *event.Status, nil
		}
		_, outErr := stdout.Write(event.Stdout)
		_, errErr := stderr.Write(event.Stderr)
		if err := errors.Join(outErr, errErr); err != nil {
			return 0, err
		}
	}
}
