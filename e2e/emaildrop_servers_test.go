package e2e_test

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/argfence/argfence/internal/dev/testenv"
)

func startUntilCleanup(t *testing.T, command *exec.Cmd) {
	t.Helper()
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = command.Process.Signal(syscall.SIGTERM)
		_ = command.Wait()
	})
}

func startServer(t *testing.T, port, program string, args ...string) {
	t.Helper()
	command := exec.Command(testenv.Program(t, program), args...)
	command.Stderr = t.Output()
	startUntilCleanup(t, command)
	eventually(t, program, func() bool {
		conn, err := net.Dial("tcp", "127.0.0.1:"+port)
		return err == nil && conn.Close() == nil
	})
}

const dovecotConfig = `base_dir = DIR/run
state_dir = DIR/state
log_path = /dev/stderr
info_log_path = /dev/null
protocols = imap
listen = 127.0.0.1
ssl = no
auth_failure_delay = 0
default_login_user = USER
default_internal_user = USER
default_internal_group = GROUP
first_valid_uid = 1
mail_location = maildir:DIR/mail
passdb {
  driver = static
  args = password=s3cret
}
userdb {
  driver = static
  args = uid=USER gid=GROUP home=DIR/mail
}
service anvil {
  chroot =
}
service imap-login {
  chroot =
  inet_listener imap {
    port = PORT
  }
}
`

// startDovecot serves a Maildir, and returns its path and port.
func startDovecot(t *testing.T) (maildir, port string) {
	return startDovecotWith(t, dovecotConfig, nil)
}

// startDovecotWith is startDovecot with another configuration, and with files to put beside it.
func startDovecotWith(t *testing.T, config string, files map[string]string) (maildir, port string) {
	dovecot := testenv.Program(t, "/usr/sbin/dovecot")
	dir, err := os.MkdirTemp("", "dovecot") // short enough for its sockets, and open to its user
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { os.RemoveAll(dir) })
	owner, err := user.Current()
	if os.Getuid() == 0 { // Dovecot will not read mail as root
		owner, err = user.Lookup("nobody")
	}
	if err != nil {
		t.Fatal(err)
	}
	group, err := user.LookupGroupId(owner.Gid)
	if err != nil {
		t.Fatal(err)
	}
	port = testenv.FreePort(t)
	writeAll(t, dir+"/conf", strings.NewReplacer("DIR", dir, "USER", owner.Username, "GROUP", group.Name, "PORT", port).Replace(config))
	for name, text := range files {
		writeAll(t, dir+"/"+name, text)
	}
	writeAll(t, dir+"/mail/new/1", vetMail)
	if out, err := exec.Command("chown", "-R", owner.Uid, dir).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	startServer(t, port, dovecot, "-F", "-c", dir+"/conf")
	return dir + "/mail", port
}

func TestEmaildropReadsDovecot(t *testing.T) {
	maildir, port := startDovecot(t)
	d := newDrop(t, "IMAP_URL=imap://127.0.0.1:"+port+"/INBOX", "IMAP_USER=kim", "IMAP_PASSWORD_FILE=password")
	writeAll(t, d.home+"/password", "s3cret\n")
	d.once("")
	d.wantEvents("2027-02-03T10:00Z#0")

	writeAll(t, maildir+"/new/2", vetMoved)
	eventually(t, "the second mail", func() bool { d.once(""); return len(d.files("processed/*")) > 1 })
	d.once("")
	d.wantFiles("processed/*", 2)
	d.wantEvents("2027-02-05T10:00Z#1")
	if untouched, _ := filepath.Glob(maildir + "/new/[12]"); len(untouched) != 2 {
		t.Errorf("the server's mail has changed: only %v is still new", untouched)
	}

	writeAll(t, d.home+"/password", "mistaken")
	if out := d.once("cannot log in"); strings.Contains(out, "mistaken") {
		t.Errorf("the password is in %q", out)
	}
}

func TestEmaildropFillsRadicale(t *testing.T) {
	dir, port := t.TempDir(), testenv.FreePort(t)
	collection := dir + "/collection-root/kim/family"
	writeAll(t, collection+"/.Radicale.props", `{"tag": "VCALENDAR"}`)
	writeAll(t, dir+"/users", "kim:s3cret\n")
	writeAll(t, dir+"/conf", fmt.Sprintf("[server]\nhosts = 127.0.0.1:%s\n[storage]\nfilesystem_folder = %s\n"+
		"[auth]\ntype = htpasswd\nhtpasswd_filename = %[2]s/users\nhtpasswd_encryption = plain\n", port, dir))
	d := newDrop(t, "CALDAV_URL=http://127.0.0.1:"+port+"/kim/family/", "CALDAV_USER=kim", "CALDAV_PASSWORD=s3cret")
	d.drop("vet.eml", vetMail)
	d.drop("gala.eml", galaMail)
	d.once("kept for a retry")

	startServer(t, port, "radicale", "--config", dir+"/conf")
	d.once("")
	stored, _ := filepath.Glob(collection + "/*.ics")
	wantInFiles(t, stored, []string{"2027-02-03T10:00Z#0", "2027-05-20T08:00Z#0"})
	d.drop("moved.eml", vetMoved)
	d.once("")
	stored, _ = filepath.Glob(collection + "/*.ics")
	wantInFiles(t, stored, []string{"2027-02-05T10:00Z#1", "2027-05-20T08:00Z#0"})
}
