//go:build linux

package box

import (
	"context"
	"net"
	"net/http"
	"slices"

	"github.com/argfence/argfence/internal/plumbing/hostpath"
	"github.com/argfence/argfence/internal/surface/box/codehost"
	"github.com/argfence/argfence/internal/surface/box/exit"
)

// listenForGit takes the port of the proxy through which argfence's own Git reads other repositories, and returns its URL.
func (r *run) listenForGit() (proxy string, err error) {
	r.gitProxy, err = net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	r.atEnd(func() { r.gitProxy.Close() })
	return "http://" + r.gitProxy.Addr().String(), nil
}

// serveCodeHosts adds Git's transfers to the services, and GitHub's API to the exit.
func (r *run) serveCodeHosts(ctx context.Context, services *http.ServeMux, out *exit.Exit) {
	tunnel := &codehost.Tunnel{Network: out.Network}
	server := exit.NewServer(tunnel)
	context.AfterFunc(ctx, func() { server.Close() })
	go server.Serve(r.gitProxy) //nolint:errcheck // It ends when it is closed.
	services.Handle("/git/", r.git.Handler(codehost.Git{Exit: out, Tunnel: tunnel}.Judge))
	r.github = codehost.New(codehost.Config{Exit: out, Remotes: r.real.Remotes(), Home: r.home, Environ: r.Environ, BoxWrites: r.boxWrites})
	out.Special = append(out.Special, r.github.Serve)
}

// boxWrites reports whether what a box writes can reach a path on the host.
func (r *run) boxWrites(path string) bool {
	folders := []string{r.workspace}
	for _, share := range r.shares {
		if share.Writable {
			folders = append(folders, share.Host)
		}
	}
	return slices.ContainsFunc(folders, func(folder string) bool {
		return hostpath.IsIn(path, folder) || hostpath.IsIn(hostpath.Resolve(path), folder)
	})
}
