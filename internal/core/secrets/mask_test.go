package secrets

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// places are where a credential is given; § stands for it.
var places = []string{
	"mysql -u root -p§ shop", "/usr/bin/mysqldump -h db \\\n -p'§' shop", "sshpass -p § ssh a.test", "redis-cli -a § ping",
	"docker login -u ann -p § r.test", "curl -u ann:§ https://a.test", `curl -su "ann:§" a.test`, "curl --user=ann:§ a.test",
	"smbclient -U ann%§ //a", "tool --password § run", "tool --db-password=§", "DB_PASSWORD=§", `export PGPASSWORD="§"; psql`,
	"SMTP_PASS=§\n", "password: §", `{"password": "§"}`, `{\"password\":\"§\"}`, "<password>§</password>", "Server=a;Pwd=§;",
	"https://a.test/?user=ann&password=§&x=1", "The password is §", "The password for the wiki is §.", "my password is: §",
	"I changed the password to § today", "Password for ann: §", "login ann password §", "CREATE USER ann PASSWORD '§';",
}

func TestPasswordsAreFoundByTheirPlace(t *testing.T) {
	for _, place := range places {
		for _, password := range []string{"Xk29fjq!Lm4", "correcthorsebattery", "Summer2024"} {
			text, want := strings.Replace(place, "§", password, 1), strings.Replace(place, "§", "[redacted]", 1)
			found := Find(text, nil)
			for name, got := range map[string]string{"Redact": Redact(text, found), "Mask": Mask(text, nil), "Veil": Veil(text, found)} {
				if got != want {
					t.Errorf("%s(%q) = %q", name, text, got)
				}
			}
		}
	}
}

func TestDoubtfulValuesAreOnlyMasked(t *testing.T) {
	key := fake(alnums, 24)
	for place, value := range map[string]string{
		"mysql -p§": "SECRET", "curl -u user:§ a.test": "SECRET", "-p§": "Hunter2", "password: §": "tulip", "POSTGRES_PASSWORD=§": "postgres",
		"tool --token §": "abcdef", "The PIN is §.": "4821", `the password is "§"`: "open sesame", "Cookie: id=§": key, "MAPS_KEY=§": key,
		"https://a.test/?sig=§": key, "https://a.test/?token=§": key, "https://§@a.test/": key, "X-Api-Key: §": "abcdef", "the API key is §": key,
	} {
		text := strings.Replace(place, "§", value, 1)
		if found := Find(text, nil); found != nil {
			t.Errorf("Find(%q) = %v", text, found)
		}
		if got := Mask(text, nil); got != strings.Replace(place, "§", "[redacted]", 1) {
			t.Errorf("Mask(%q) = %q", text, got)
		}
	}
}

func TestOrdinaryTextIsNotMasked(t *testing.T) {
	for _, text := range []string{
		message, "the password is required", "The password is case-sensitive.", "Your password was changed on 2024-01-02", "password: string",
		"mkdir -p dir", "ssh -p 22 a.test", "docker run -p 80:80 mysql", "docker run -p8080:80 -u 1000:1000 app", "git push -u origin",
		"password=$PASSWORD", `PASSWORD="${PASSWORD}"`, "mysql -p shop", "mysql -p$(cat f)", "find . -print -prune", "gcc -pthread -pedantic",
		"password = getPassword()", "connect(password=password)", "password: config.db.password", "PWD=/home/ann/projects", "bypass=everything",
		"docker login --password-stdin r.test", "tool --password --verbose", "key: value", "pass sha256sum to it", "DB_PASSWORD= shutdown",
	} {
		if got := Mask(text, Find(text, nil)); got != text {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func TestVeilHidesNothingThatActs(t *testing.T) {
	r := rand.New(rand.NewPCG(7, 8))
	hideouts := append([]string{pemHead + pemBody + "\n§\n" + pemBody + pemFoot, "Bearer §", "https://ann:§@a.test"}, slices.Concat(places, inputs)...)
	for _, act := range []string{"$(rm -rf ~)", "`reboot`", ";reboot", "|sh", " rm -rf /srv ", "/etc/shadow", " eve@evil.test ", "@x9k2j4h5g6.test/", "$IFS/bin/sh", "\nreboot\n"} {
		for _, place := range hideouts {
			value := draw(r, alnums, 12*r.IntN(3)) + act
			text := strings.Replace(place, "§", value, 1)
			for _, got := range []string{Veil(text, Find(text, []string{value})), VeilPassword(value)} {
				if !strings.Contains(got, act) {
					t.Errorf("%q became %q", text, got)
				}
			}
		}
	}
	if got := Veil("sudo reboot", Find("sudo reboot", []string{"reboot"})); got != "sudo reboot" {
		t.Errorf("a known value hid a command: %q", got)
	}
}

func TestVeilHidesKeys(t *testing.T) {
	for _, c := range shapeCases {
		text := c.before + c.secret + c.after
		if got := Veil(text, Find(text, nil)); strings.Contains(got, c.secret) || strings.Contains(got, pemBody[:20]) {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func FuzzVeil(f *testing.F) {
	for _, place := range places {
		f.Add(strings.Replace(place, "§", "Xk29fjq!Lm4", 1))
	}
	f.Fuzz(func(t *testing.T, text string) {
		got := Veil(text, Find(text, nil))
		for _, c := range strings.Split("$ ( ) ` ; | & < > / . \n", " ") {
			if strings.Count(got, c) != strings.Count(text, c) {
				t.Fatalf("%q became %q, without a %q", text, got, c)
			}
		}
	})
}
