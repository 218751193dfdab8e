package registry

import (
	"cmp"
	"fmt"
	"io"
	"strconv"
	"strings"
)

func (r *Registries) readGo() error {
	text, err := readSettings(cmp.Or(r.host.getenv("GOENV"), r.host.configPath("go/env")))
	if err != nil {
		return err
	}
	file := Host{Environ: strings.Split(strings.ReplaceAll(text, "\r", ""), "\n")}
	get := func(key string) string { return cmp.Or(r.host.getenv(key), file.getenv(key)) }
	r.goEnv = map[string]string{}
	for _, key := range []string{"GOPRIVATE", "GONOPROXY", "GONOSUMDB", "GOTOOLCHAIN"} {
		if get(key) != "" {
			r.goEnv[key] = get(key)
		}
	}
	if get("GOSUMDB") == "off" {
		r.goEnv["GOSUMDB"] = "off"
	}
	// The separator after a proxy says on which errors Go tries the next.
	proxies := ""
	for list := get("GOPROXY"); list != ""; {
		end := strings.IndexAny(list+",", ",|")
		next := min(end+1, len(list))
		if proxy := r.addGoProxy(strings.TrimSpace(list[:end])); proxy != "" {
			proxies += proxy + list[end:next]
		}
		list = list[next:]
	}
	if proxies != "" {
		r.goEnv["GOPROXY"] = strings.TrimRight(proxies, ",|")
	}
	return nil
}

// addGoProxy adds one entry of GOPROXY, and returns it without credentials.
func (r *Registries) addGoProxy(entry string) string {
	if entry == "" || entry == "direct" || entry == "off" {
		return entry
	}
	if !strings.Contains(entry, ":/") && !strings.HasPrefix(entry, "/") {
		entry = "https://" + entry
	}
	base, header, ok := r.parseMirror("Go", entry)
	if !ok {
		return ""
	}
	c := credential{cmp.Or(header, r.host.netrc(base)), base}
	sums, _ := parseBase(base.String() + "/sumdb/sum.golang.org")
	r.add(mirror{"go", base, c, true})
	r.add(mirror{"go-sums", sums, c, true})
	return base.String()
}

func (r *Registries) setUpGo(s *setup) {
	s.files[".config/go/env"] = assignments(r.goEnv)
	s.env = append(s.env, "SSL_CERT_FILE="+s.bundle)
}

func (l lesson) keepGoVersion(version string) {
	l.keep(version)
	l.keep(modulePrefix + l.match.module + "@" + version)
}

func (l lesson) goList(body io.Reader) {
	for version := range strings.FieldsSeq(readText(body)) {
		l.keepGoVersion(version)
	}
}

func (l lesson) goInfo(body io.Reader) {
	walkJSON(body, func(_, key, text string) {
		if key == "Version" && text != "" {
			l.keepGoVersion(text)
		}
	})
}

// goMod learns each module that a go.mod requires, with its version.
func (l lesson) goMod(body io.Reader) {
	for line := range strings.Lines(readText(body)) {
		line, _, _ = strings.Cut(line, "//")
		fields := strings.FieldsFunc(line, isSeparator)
		if n := len(fields); n >= 2 && isModule(fields[n-2]) && isGoVersion(fields[n-1]) {
			l.keepWords(fields[n-2] + "@" + fields[n-1])
		}
	}
}

// goSums learns which tiles of the checksum database prove an answer: those
// above its record, and those at the tree's edge. The record's number and the
// tree's size each stand alone on a line.
func (l lesson) goSums(body io.Reader) {
	for line := range strings.Lines(readText(body)) {
		number, err := strconv.ParseUint(strings.TrimSpace(line), 10, 62)
		if err != nil {
			continue
		}
		for level := 0; level == 0 || number > 0; level++ {
			l.keep(strconv.FormatUint(number%256, 10))
			l.keep(tilePath(level, number/256))
			// The edge of a tree whose last tile is full lies in the tile before.
			l.keep(tilePath(level, (max(number, 1)-1)/256))
			number /= 256
		}
	}
}

// tilePath writes a tile's index in groups of three digits, as the database does.
func tilePath(level int, index uint64) string {
	text := fmt.Sprintf("%03d", index%1000)
	for index /= 1000; index > 0; index /= 1000 {
		text = fmt.Sprintf("x%03d/%s", index%1000, text)
	}
	return fmt.Sprintf("%d/%s", level, text)
}
