//go:build linux

package repo

import (
	"cmp"
	"net/url"
	"path"
	"slices"
	"strings"
)

// A Remote is one of the workspace's own remotes.
type Remote struct {
	// Name is what Git calls it, such as "origin".
	Name string
	// URL and PushURL are its addresses, without credentials.
	URL, PushURL string
	// Host, Owner and Repository are the parts of URL, such as "github.com",
	// "acme" and "shop". They are empty for a folder on this machine.
	Host, Owner, Repository string

	// fetchFrom and pushTo are the addresses in full, which never enter the box.
	fetchFrom, pushTo string
}

func (r *Real) readRemotes() {
	for _, s := range r.settings {
		section, name, key := s.parts()
		isKnown := slices.ContainsFunc(r.remotes, func(remote Remote) bool { return remote.Name == name })
		if section != "remote" || key != "url" || name == "" || isKnown {
			continue
		}
		remote := Remote{Name: name, fetchFrom: cmp.Or(r.rewrite(s.value, "insteadof"), s.value)}
		remote.pushTo = cmp.Or(r.rewrite(s.value, "pushinsteadof"), remote.fetchFrom)
		pushURL := r.get("remote." + name + ".pushurl")
		if pushURL != "" {
			remote.pushTo = cmp.Or(r.rewrite(pushURL, "insteadof"), pushURL)
		}
		fetch := parseAddress(remote.fetchFrom)
		remote.URL = fetch.public
		remote.PushURL = parseAddress(remote.pushTo).public
		if fetch.host != "" {
			owner, repository := path.Split(strings.TrimSuffix(strings.Trim(fetch.path, "/"), ".git"))
			remote.Host, remote.Owner, remote.Repository = fetch.host, strings.TrimSuffix(owner, "/"), repository
		}
		r.remotes = append(r.remotes, remote)
	}
}

// rewrite applies the longest matching url.<base>.<rule>, or returns "".
func (r *Real) rewrite(address, rule string) (rewritten string) {
	longest := -1
	for _, s := range r.settings {
		section, base, name := s.parts()
		if section == "url" && name == rule && strings.HasPrefix(address, s.value) && len(s.value) > longest {
			longest = len(s.value)
			rewritten = base + address[longest:]
		}
	}
	return rewritten
}

// An address is a remote's URL in parts. The public form has no credential.
type address struct{ scheme, host, path, public string }

func parseAddress(text string) address {
	before, after, hasColon := strings.Cut(text, ":")
	if !hasColon || strings.Contains(before, "/") {
		return address{scheme: "file", path: text, public: text}
	}
	if !hasAnyPrefix(after, "//", ":") {
		host := before[strings.LastIndexByte(before, '@')+1:]
		return address{scheme: "ssh", host: strings.ToLower(host), path: after, public: text}
	}
	u, err := url.Parse(text)
	if err != nil || u.Opaque != "" {
		// Nothing tells which part of such an address is a secret.
		return address{public: "unknown://hidden"}
	}
	public := url.URL{Scheme: u.Scheme, Host: u.Host, Path: u.Path, RawPath: u.RawPath}
	if u.Scheme == "ssh" && u.User != nil {
		public.User = url.User(u.User.Username())
	}
	return address{scheme: u.Scheme, host: strings.ToLower(u.Hostname()), path: u.Path, public: public.String()}
}
