package e2e_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/argfence/argfence/internal/dev/testenv"
)

const awkwardName = `50% of $HOME's <a&b> \n "drop"`

// newServiceDrop returns a drop folder with a home of its own. The only programs on its PATH are a
// systemctl and a launchctl that write their arguments to the file "calls".
func newServiceDrop(t *testing.T) *dropFolder {
	d := newDrop(t, "IMAP_URL=imaps://mail.example/My%20School", "IMAP_USER=kim", "IMAP_PASSWORD=s3cret", "LANG=en_GB.UTF-8",
		"CALDAV_URL=https://dav.example/kim/", "CALDAV_PASSWORD_FILE=dav")
	d.env = append(d.env, "HOME="+d.home, "PATH="+d.home+"/bin")
	for name, mode := range map[string]os.FileMode{"bin/systemctl": 0o755, "bin/launchctl": 0o755, "dav": 0o600} {
		writeAll(t, d.home+"/"+name, "#!/bin/sh\necho \"$*\" >> \"$HOME/calls\"\n")
		if err := os.Chmod(d.home+"/"+name, mode); err != nil {
			t.Fatal(err)
		}
	}
	return d
}

func (d *dropFolder) service(want string, args ...string) string {
	d.Helper()
	out, err := d.command(append([]string{"service"}, args...)...).CombinedOutput()
	if !strings.Contains(string(out), want) || strings.Contains(string(out), "s3cret") {
		d.Fatalf("%v: want %q, got %v:\n%s", args, want, err, out)
	}
	return string(out)
}

func (d *dropFolder) wantInHome(name string, parts ...string) {
	d.Helper()
	text, err := os.ReadFile(filepath.Join(d.home, name))
	for _, part := range parts {
		if !strings.Contains(string(text), part) {
			d.Errorf("%s lacks %s (%v):\n%s", name, part, err, text)
		}
	}
}

func TestEmaildropServiceWithSystemd(t *testing.T) {
	const unit, password = ".config/systemd/user/emaildrop.service", ".config/emaildrop/service/IMAP_PASSWORD"
	d := newServiceDrop(t)
	d.service("not installed", "status")
	d.service("must be a number", "install", "--settle-seconds=soon")
	d.service("control character", "install", "--drop-dir=a\nExecStartPre=/bin/false")
	printed := d.service("[Service]", "install", "--print", "--drop-dir", awkwardName)
	if made, _ := filepath.Glob(d.home + "/*c[oa]*"); len(made) > 0 {
		t.Fatalf("nothing was installed, yet there is %v", made)
	}

	d.service("now watches", "install", "--drop-dir", awkwardName)
	if text, _ := os.ReadFile(d.home + "/" + unit); !strings.Contains(printed, string(text)) {
		t.Errorf("the unit is not what was printed:\n%s", text)
	}
	d.wantInHome(unit, `"DROP_DIR=`+d.home+`/50%% of $HOME's <a&b> \\n \"drop\"/"`, "My%%20School", `"LANG=en_GB.UTF-8"`, `"TZ=Europe/London"`,
		`"IMAP_PASSWORD_FILE=`+d.home+"/"+password+`"`, `"CALDAV_PASSWORD_FILE=`+d.home+`/dav"`)
	d.wantInHome(password, "s3cret")
	wantPrivate(t, d.home+"/"+password)
	t.Run("systemd accepts it", func(t *testing.T) {
		verify := exec.Command(testenv.Program(t, "systemd-analyze"), "verify", "--man=no", d.home+"/"+unit)
		if out, err := verify.CombinedOutput(); err != nil || strings.Contains(string(out), "emaildrop") {
			t.Errorf("%v: %s", err, out)
		}
	})

	d.service("", "status")
	d.service("is removed", "uninstall")
	d.wantInHome("calls", "--user enable "+d.home+"/"+unit, "--user restart emaildrop.service", "--user status", "--user disable --now emaildrop.service")
	if left, _ := filepath.Glob(d.home + "/.config/*/*/*"); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}

	writeAll(t, d.home+"/"+unit, "# mine\n")
	d.service("leaves it alone", "install")
	d.service("leaves it alone", "uninstall")
	d.wantInHome(unit, "# mine")
}

func TestEmaildropServiceWithLaunchd(t *testing.T) {
	d := newServiceDrop(t)
	d.service("now watches", "install", "--manager=launchd", "--drop-dir", awkwardName)
	plist := d.home + "/Library/LaunchAgents/argfence.emaildrop.plist"
	const read = `import plistlib, sys; print(*plistlib.load(open(sys.argv[1], "rb"))["EnvironmentVariables"].values(), sep="\n")`
	out, err := exec.Command(testenv.Python(t), "-c", read, plist).CombinedOutput()
	if !strings.Contains(string(out), d.home+"/"+awkwardName+"/\n") || strings.Contains(string(out), "s3cret") {
		t.Errorf("%v: %s", err, out)
	}
	d.service("is removed", "uninstall", "--manager=launchd")
	d.wantInHome("calls", "bootstrap gui/", plist, "bootout gui/")
}
