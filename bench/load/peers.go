package main

import (
	"errors"
	"net/http"
	"strings"
)

// peers are other gateways to measure. Each has a name and a command, and all get the same headers.
type peers struct{ names, commands, headers []string }

func (p peers) start(r *rig) ([]*server, error) {
	if len(p.names) != len(p.commands) {
		return nil, errors.New("each --peer needs one --peer-command")
	}
	withModel := strings.NewReplacer("{model}", r.model.url)
	headers := http.Header{}
	for _, header := range p.headers {
		name, value, _ := strings.Cut(withModel.Replace(header), ":")
		headers.Add(name, strings.TrimSpace(value))
	}
	var started []*server
	for _, command := range p.commands {
		peer, err := r.start("sh", "-c", "exec "+withModel.Replace(command))
		if err != nil {
			return nil, err
		}
		peer.headers = headers
		started = append(started, peer)
	}
	return started, nil
}
