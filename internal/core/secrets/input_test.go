package secrets

import (
	"math/rand/v2"
	"strings"
	"testing"
)

// inputs are commands that are fed a password; § stands for it.
var inputs = []string{
	"echo § | chpasswd", "echo § | sudo -S ls", "echo -n '§'|sudo -u root -kS ls", `printf '%s\n' § | docker login --password-stdin`,
	"sudo -S ls <<< §", `sudo --stdin ls <<<"§"`, "<<< § kinit ann", `cd /srv && /bin/echo "§" | tr -d x | ssh a.test sudo /usr/sbin/chpasswd`,
	"sh -c 'echo § | passwd --stdin ann'", "echo § \\\n | gh auth login --with-token", "yes § | passwd ann", "echo § | su -c id",
	`echo "echo § | chpasswd" | at now`, strings.Repeat("echo hello | wc\n", 50) + "echo § | chpasswd",
	"chpasswd <<EOF\n§\nEOF\nls", "cat <<-'END' | sudo -S ls\n\t§\n\tEND", "echo § | gpg --passphrase-fd 0 -d a.gpg", "echo § | docker secret create db -",
}

func TestInputOfAPasswordReaderIsMasked(t *testing.T) {
	r := rand.New(rand.NewPCG(9, 10))
	for _, place := range inputs {
		for _, password := range []string{"pw", "tulip", "bob:Tiger84pw", "Tiger85pw$x", draw(r, alnums+"!#%+-.:=@_", 14)} {
			text, want := strings.Replace(place, "§", password, 1), strings.Replace(place, "§", Redacted, 1)
			if got := Mask(text, nil); got != want {
				t.Errorf("Mask(%q) = %q", text, got)
			}
			words := strings.Split(text, " ")
			for i, found := range Across(words, " ") {
				words[i] = Redact(words[i], found)
			}
			if got := strings.Join(words, " "); got != want {
				t.Errorf("Across(%q) = %q", text, got)
			}
		}
	}
}

func TestSingleQuotedPasswordsAreMasked(t *testing.T) {
	for _, place := range []string{"mysql -p'§' db", "curl -u 'ann:§' a.test", "DB_PASSWORD='§' run", "tool --password '§'", "echo '§' | sudo -S ls"} {
		for _, password := range []string{"Tiger85pw$x", "$Tiger85pw", "Tiger${85}pw", "Tiger$(85", "Tiger`85"} {
			text := strings.Replace(place, "§", password, 1)
			if got := Mask(text, Find(text, nil)); got != strings.Replace(place, "§", Redacted, 1) {
				t.Errorf("Mask(%q) = %q", text, got)
			}
		}
	}
}

func TestOtherInputIsNotMasked(t *testing.T) {
	for _, text := range []string{
		"echo hello | sudo tee /etc/motd", "echo hello | grep passwd", "echo hello | sort -S 1G", "echo hello; sudo -S ls", "echo failed || passwd",
		`echo "$PASSWORD" | sudo -S ls`, `printf '%s:%s\n' "$U" "${P}" | chpasswd`, "cat pw.txt | docker login --password-stdin", "wc -c <<< hello",
		"cat <<EOF\nhello\nEOF", "x = 1 << 20", "| yes | no |", `mysql -p"$PW" db`,
	} {
		if got := Mask(text, Find(text, nil)); got != text {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func TestVeilHidesInputThatCannotRun(t *testing.T) {
	for text, want := range map[string]string{
		"echo bob:Tiger84pw | chpasswd":     "echo bob:[redacted] | chpasswd",
		"echo Tiger86pw | sudo -S ls":       "echo [redacted] | sudo -S ls",
		"mysql -p'Tiger85pw$x' db":          "mysql -p'[redacted]$x' db",
		"echo 'reboot' | sudo -S sh":        "echo 'reboot' | sudo -S sh",
		"sudo -S sh <<< 'rm -rf /srv/app1'": "sudo -S sh <<< 'rm -rf /srv/app1'",
	} {
		if got := Veil(text, Find(text, nil)); got != want {
			t.Errorf("Veil(%q) = %q", text, got)
		}
	}
}

func FuzzMaskedLeads(f *testing.F) {
	for _, place := range inputs {
		f.Add(place)
	}
	f.Fuzz(func(t *testing.T, text string) {
		end := 0
		for _, l := range maskedLeads(text) {
			if l.start < end || l.end < l.start || l.end > len(text) {
				t.Fatalf("%q has a lead from %d to %d, after %d", text, l.start, l.end, end)
			}
			end = l.end
		}
	})
}
