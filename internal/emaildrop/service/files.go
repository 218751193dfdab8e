package service

import (
	"encoding/xml"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// mark shows that a file is ours to replace or remove.
const mark = "Written by emaildrop service install. Run that again to change the settings."

// A Job is a program to keep running.
type Job struct {
	Program string
	Env     map[string]string
	Log     string // launchd's only; systemd has its journal
}

// check refuses text that one of the formats cannot hold.
func (j Job) check() error {
	texts := map[string]string{"the program's path": j.Program, "the log's path": j.Log}
	maps.Copy(texts, j.Env)
	for name, text := range texts {
		if !utf8.ValidString(text) || strings.ContainsFunc(text, func(r rune) bool { return unicode.In(r, unicode.Cc, unicode.Noncharacter_Code_Point) }) {
			return fmt.Errorf("%s holds a control character, or is not UTF-8", name)
		}
	}
	return nil
}

// unitEscaper keeps a value text inside systemd's double quotes, where % would start a specifier.
var unitEscaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`, `%`, `%%`)

// unit returns j as a systemd unit.
func (j Job) unit() (string, error) {
	if strings.ContainsAny(j.Program, `"'\`) {
		return "", fmt.Errorf("systemd cannot run a program with a quote or a backslash in its path; move %s", j.Program)
	}
	program := j.Program
	if strings.Contains(program, "$") {
		program = ":" + program // The colon turns variables off. Environment= has none anyway.
	}
	var b strings.Builder
	fmt.Fprintf(&b, "# %s\n[Unit]\nDescription=emaildrop: mail in, calendar out\n\n[Service]\nExecStart=\"%s\"\n", mark, unitEscaper.Replace(program))
	for _, name := range slices.Sorted(maps.Keys(j.Env)) {
		fmt.Fprintf(&b, "Environment=\"%s=%s\"\n", name, unitEscaper.Replace(j.Env[name]))
	}
	b.WriteString("Restart=on-failure\nRestartSec=30\nNoNewPrivileges=yes\n\n[Install]\nWantedBy=default.target\n")
	return b.String(), nil
}

const plistFormat = `<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<!-- %s -->
<plist version="1.0">
<dict>
  <key>Label</key><string>%s</string>
  <key>ProgramArguments</key><array><string>%s</string></array>
  <key>EnvironmentVariables</key>
  <dict>
%s  </dict>
  <key>RunAtLoad</key><true/>
  <key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>
  <key>ThrottleInterval</key><integer>30</integer>
  <key>StandardErrorPath</key><string>%s</string>
</dict>
</plist>
`

// plist returns j as a launchd agent.
func (j Job) plist() (string, error) {
	var env strings.Builder
	for _, name := range slices.Sorted(maps.Keys(j.Env)) {
		fmt.Fprintf(&env, "    <key>%s</key><string>%s</string>\n", name, xmlText(j.Env[name]))
	}
	return fmt.Sprintf(plistFormat, mark, label, xmlText(j.Program), &env, xmlText(j.Log)), nil
}

func xmlText(s string) string {
	var b strings.Builder
	_ = xml.EscapeText(&b, []byte(s)) // a Builder never fails
	return b.String()
}
