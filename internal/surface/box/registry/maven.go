package registry

import (
	"cmp"
	"encoding/xml"
	"io"
	"path/filepath"
	"strings"

	"golang.org/x/net/html/charset"
)

type mavenMirror struct {
	ID       string `xml:"id"`
	URL      string `xml:"url"`
	MirrorOf string `xml:"mirrorOf"`
}

type mavenProxy struct {
	ID            string `xml:"id"`
	Protocol      string `xml:"protocol"`
	Host          string `xml:"host"`
	Port          int    `xml:"port"`
	NonProxyHosts string `xml:"nonProxyHosts"`
}

var mavenVariable = lazyPattern(`\$\{env\.[^{}]+\}`)

func (r *Registries) readMaven() error {
	name := filepath.Join(r.host.Home, ".m2/settings.xml")
	text, err := readSettings(name)
	if err != nil || strings.TrimSpace(text) == "" {
		return err
	}
	var user struct {
		Mirrors []mavenMirror `xml:"mirrors>mirror"`
		Servers []struct {
			ID       string `xml:"id"`
			Username string `xml:"username"`
			Password string `xml:"password"`
		} `xml:"servers>server"`
	}
	decoder := xml.NewDecoder(strings.NewReader(strings.ToValidUTF8(text, "?")))
	decoder.Entity = xml.HTMLEntity
	// The text is UTF-8 by now, whatever it declares.
	decoder.CharsetReader = func(_ string, text io.Reader) (io.Reader, error) { return text, nil }
	if err := decoder.Decode(&user); err != nil {
		return malformed(name, "XML")
	}
	expand := func(text string) string {
		return mavenVariable().ReplaceAllStringFunc(strings.TrimSpace(text), func(v string) string {
			return r.host.getenv(v[len("${env.") : len(v)-1])
		})
	}
	for _, m := range user.Mirrors {
		base, header, ok := r.parseMirror("Maven", expand(m.URL))
		if !ok {
			continue
		}
		for _, server := range user.Servers {
			if expand(server.ID) == expand(m.ID) && server.Password != "" {
				header = cmp.Or(header, basic(expand(server.Username), expand(server.Password)))
			}
		}
		m.URL = base.String()
		r.maven = append(r.maven, m)
		r.add(mirror{"maven", base, credential{header, base}, true})
	}
	return nil
}

func (r *Registries) setUpMaven(s *setup) error {
	settings := struct {
		XMLName xml.Name      `xml:"settings"`
		Mirrors []mavenMirror `xml:"mirrors>mirror"`
		Proxies []mavenProxy  `xml:"proxies>proxy"`
	}{Mirrors: r.maven}
	for _, protocol := range []string{"https", "http"} {
		settings.Proxies = append(settings.Proxies, mavenProxy{"argfence-" + protocol, protocol, "127.0.0.1", s.proxyPort, "localhost|127.0.0.1"})
	}
	text, err := xml.MarshalIndent(settings, "", "  ")
	s.files[".m2/settings.xml"] = string(text) + "\n"
	return err
}

// maven learns from a POM or a list of versions. Any property may stand for a
// group, an artifact or a version in another POM, so each is kept too.
func (l lesson) maven(body io.Reader) {
	decoder := xml.NewDecoder(io.LimitReader(body, 8<<20))
	decoder.Strict = false
	decoder.CharsetReader = charset.NewReaderLabel
	var element string
	isInProperties := false
	for {
		token, err := decoder.RawToken()
		if err != nil {
			return
		}
		switch token := token.(type) {
		case xml.StartElement:
			element = token.Name.Local
			isInProperties = isInProperties || element == "properties"
		case xml.EndElement:
			element = ""
			isInProperties = isInProperties && token.Name.Local != "properties"
		case xml.CharData:
			switch element {
			case "groupId", "artifactId", "version", "classifier", "release", "latest", "value":
			default:
				if !isInProperties {
					continue
				}
			}
			// A version may be a range of one, such as [1.2].
			l.keep(strings.Trim(string(token), "[] \t\r\n"))
		}
	}
}
