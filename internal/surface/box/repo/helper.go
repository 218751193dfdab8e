//go:build linux

package repo

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// Address is where Handler must be served, on the box's own loopback.
const Address = "127.0.0.1:47102"

// Helper never returns if Git started this process as its remote helper. It
// runs inside the box, so nothing relies on what it does. See gitremote-helpers(7).
func Helper() {
	if len(os.Args) < 2 || !slices.Contains(helperNames(), filepath.Base(os.Args[0])) {
		return
	}
	h := &helper{name: os.Args[1], url: os.Args[len(os.Args)-1], options: map[string]string{}, leases: map[string]*string{}}
	if err := h.serve(bufio.NewScanner(os.Stdin)); err != nil {
		fmt.Fprintln(os.Stderr, "argfence:", err)
		os.Exit(1)
	}
	os.Exit(0)
}

type helper struct {
	name, url string
	options   map[string]string
	leases    map[string]*string
	listed    refs
}

func (h *helper) serve(lines *bufio.Scanner) (err error) {
	for err == nil && lines.Scan() && lines.Text() != "" {
		command, argument, _ := strings.Cut(lines.Text(), " ")
		switch command {
		case "capabilities":
			fmt.Print("option\nfetch\npush\nobject-format\n\n")
		case "option":
			fmt.Println(h.option(argument))
		case "list":
			err = h.list(argument == "for-push")
		case "fetch":
			err = h.fetch(h.batch(lines))
		case "push":
			err = h.push(h.batch(lines))
		default:
			err = fmt.Errorf("the box's remote helper has no command %q", command)
		}
	}
	return err
}

// batch returns the arguments of the current line, and of those up to a blank one.
func (h *helper) batch(lines *bufio.Scanner) (arguments []string) {
	for more := true; more && lines.Text() != ""; more = lines.Scan() {
		_, argument, _ := strings.Cut(lines.Text(), " ")
		arguments = append(arguments, argument)
	}
	return arguments
}

func (h *helper) option(text string) string {
	name, value, _ := strings.Cut(text, " ")
	unquoted, err := strconv.Unquote(value)
	if err == nil {
		value = unquoted
	}
	switch name {
	case "cas":
		ref, id, _ := strings.Cut(value, ":")
		if strings.Trim(id, "0") == "" {
			id = ""
		}
		h.leases[ref] = &id
	case "depth", "deepen-since", "deepen-relative", "followtags", "dry-run", "atomic", "force-if-includes", "object-format", "verbosity", "progress":
		h.options[name] = value
	default:
		return "unsupported"
	}
	return "ok"
}

func (h *helper) post(verb string, asked request, pack io.Reader) (reply answer, err error) {
	asked.URL = h.url
	var line bytes.Buffer
	if err := json.NewEncoder(&line).Encode(asked); err != nil {
		return reply, err
	}
	// A transport of its own ignores the box's proxy.
	client := http.Client{Transport: &http.Transport{}}
	address := cmp.Or(os.Getenv("ARGFENCE_GIT_ADDRESS"), Address)
	response, err := client.Post("http://"+address+"/git/"+verb, "application/octet-stream", io.MultiReader(&line, pack))
	if err != nil {
		return reply, err
	}
	defer response.Body.Close()
	if err := json.NewDecoder(response.Body).Decode(&reply); err != nil {
		return reply, err
	}
	fmt.Fprint(os.Stderr, reply.Messages)
	if reply.Error != "" {
		return reply, errors.New(reply.Error)
	}
	return reply, nil
}

func (h *helper) list(isPush bool) error {
	reply, err := h.post("list", request{IsPush: isPush}, http.NoBody)
	if err != nil {
		return err
	}
	h.listed = reply.Refs
	out := bufio.NewWriter(os.Stdout)
	if _, isAsked := h.options["object-format"]; isAsked {
		fmt.Fprintln(out, ":object-format", reply.Format)
	}
	if !isPush && reply.Refs[reply.Head] != "" {
		fmt.Fprintf(out, "@%s HEAD\n", reply.Head)
	}
	// Git wants a tag's target right after the tag.
	for _, name := range names("refs/", reply.Refs) {
		if strings.HasSuffix(name, "^{}") {
			continue
		}
		fmt.Fprintln(out, reply.Refs[name], name)
		if !isPush && reply.Refs[name+"^{}"] != "" {
			fmt.Fprintln(out, reply.Refs[name+"^{}"], name+"^{}")
		}
	}
	fmt.Fprintln(out)
	return out.Flush()
}

// boxGit returns a command of the box's own Git, in the repository that called.
func boxGit(input string, args ...string) *exec.Cmd {
	cmd := exec.Command("git", args...)
	cmd.Stdin = strings.NewReader(input)
	cmd.Stderr = os.Stderr
	return cmd
}

func (h *helper) fetch(wanted []string) error {
	var ids []string
	for _, line := range wanted {
		id, _, _ := strings.Cut(line, " ")
		ids = append(ids, id)
	}
	slices.Sort(ids)
	ids = slices.Compact(ids)
	reply, err := h.post("fetch", request{IDs: ids}, http.NoBody)
	if err != nil {
		return err
	}
	upload := "git -c uploadpack.allowAnySHA1InWant=true upload-pack"
	if reply.Borrows {
		upload = "GIT_ALTERNATE_OBJECT_DIRECTORIES=" + insideObjects + " " + upload
	}
	args := []string{"fetch-pack", "--stdin", "--quiet", "--quiet", "--no-progress", "--upload-pack=" + upload}
	for option, flag := range map[string]string{"depth": "--depth=", "deepen-since": "--shallow-since="} {
		if h.options[option] != "" {
			args = append(args, flag+h.options[option])
		}
	}
	for option, flag := range map[string]string{"deepen-relative": "--deepen-relative", "followtags": "--include-tag"} {
		if h.options[option] == "true" {
			args = append(args, flag)
		}
	}
	if err := boxGit(strings.Join(ids, "\n")+"\n", append(args, reply.Mirror)...).Run(); err != nil {
		return fmt.Errorf("cannot read what was fetched: %w", err)
	}
	fmt.Println()
	return nil
}

func (h *helper) push(lines []string) error {
	asked := request{IsDryRun: h.options["dry-run"] == "true", IsAtomic: h.options["atomic"] == "true"}
	var revisions string
	for _, line := range lines {
		line, isForce := strings.CutPrefix(line, "+")
		colon := strings.LastIndexByte(line, ':')
		wanted := spec{Ref: line[colon+1:], IsForce: isForce, Lease: h.leases[line[colon+1:]]}
		if colon > 0 {
			id, err := boxGit("", "rev-parse", "--verify", line[:colon]).Output()
			if err != nil {
				return err
			}
			wanted.ID = strings.TrimSpace(string(id))
			revisions += string(id)
		}
		asked.Specs = append(asked.Specs, wanted)
	}
	pack := boxGit(revisions+exclusions(h.shared()), "pack-objects", "--revs", "--thin", "--stdout", "--quiet")
	objects, err := pack.StdoutPipe()
	if err != nil {
		return err
	}
	if err := pack.Start(); err != nil {
		return err
	}
	reply, err := h.post("push", asked, objects)
	if err != nil {
		return err
	}
	for _, wanted := range asked.Specs {
		reason, hasFailed := reply.Failures[wanted.Ref]
		if hasFailed {
			fmt.Println("error", wanted.Ref, strings.ReplaceAll(reason, "\n", " "))
		} else {
			fmt.Println("ok", wanted.Ref)
		}
	}
	fmt.Println()
	return pack.Wait()
}

// shared returns the tips of the remote's branches and tags that this repository
// has too. Their history need not be sent.
func (h *helper) shared() (ids []string) {
	var tips strings.Builder
	for name, id := range h.listed {
		if hasAnyPrefix(name, heads, "refs/tags/") {
			tips.WriteString(id + "\n")
		}
		if strings.HasPrefix(name, heads) {
			// If the branch has moved on, an earlier fetch has part of its history.
			tips.WriteString("refs/remotes/" + h.name + "/" + strings.TrimPrefix(name, heads) + "\n")
		}
	}
	out, _ := boxGit(tips.String(), "cat-file", "--batch-check=%(objectname)").Output()
	return slices.DeleteFunc(split(string(out), '\n'), func(line string) bool { return !isHex(line) })
}
