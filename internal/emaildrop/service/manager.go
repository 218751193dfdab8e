// Package service installs emaildrop as a user's service, with systemd or launchd.
package service

import (
	"fmt"
	"os"
	"path/filepath"
)

const (
	unitName = "emaildrop.service"
	label    = "argfence.emaildrop"
)

// A Manager is systemd or launchd.
type Manager struct {
	File   string // the unit or the plist
	Advice string // for the user, once the service runs

	secrets string // the folder of the service's secrets
	log     string
	render  func(Job) (string, error)

	// The manager's own commands.
	stop, status  []string
	start, forget [][]string
}

// New returns the manager with a name, "systemd" or "launchd", for the present user.
func New(name string) (Manager, error) {
	config, err := os.UserConfigDir()
	if err != nil {
		return Manager{}, err
	}
	var m Manager
	switch name {
	case "systemd":
		m = systemd(config)
	case "launchd":
		var home string
		home, err = os.UserHomeDir()
		m = launchd(home)
	default:
		err = fmt.Errorf("a service needs systemd or launchd, not %q", name)
	}
	m.secrets = filepath.Join(config, "emaildrop", "service")
	return m, err
}

func systemd(config string) Manager {
	systemctl := func(args ...string) []string { return append([]string{"systemctl", "--user"}, args...) }
	file := filepath.Join(config, "systemd", "user", unitName)
	return Manager{
		File:   file,
		Advice: "Its log: journalctl --user -u emaildrop\nTo keep it running while you are logged out: loginctl enable-linger",
		render: Job.unit,
		stop:   systemctl("disable", "--now", unitName),
		status: systemctl("status", "--no-pager", unitName),
		// Enabling by path works even if the manager has another XDG_CONFIG_HOME than this shell.
		start:  [][]string{systemctl("enable", file), systemctl("daemon-reload"), systemctl("restart", unitName)},
		forget: [][]string{systemctl("daemon-reload")},
	}
}

func launchd(home string) Manager {
	domain := fmt.Sprint("gui/", os.Getuid())
	file := filepath.Join(home, "Library", "LaunchAgents", label+".plist")
	log := filepath.Join(home, "Library", "Logs", "emaildrop.log")
	return Manager{
		File:   file,
		Advice: "Its log: " + log,
		log:    log,
		render: Job.plist,
		stop:   []string{"launchctl", "bootout", domain + "/" + label},
		status: []string{"launchctl", "print", domain + "/" + label},
		start:  [][]string{{"launchctl", "enable", domain + "/" + label}, {"launchctl", "bootstrap", domain, file}},
	}
}
