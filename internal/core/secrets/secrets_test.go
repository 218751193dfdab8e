package secrets

import (
	"encoding/base32"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"math/rand/v2"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// fake returns n characters of alphabet, the same on every run. Credentials are
// assembled from it so that no scanner finds one in this file.
func fake(alphabet string, n int) string {
	return draw(rand.New(rand.NewPCG(1, uint64(n))), alphabet, n)
}

func draw(r *rand.Rand, alphabet string, n int) string {
	b := make([]byte, n)
	for i := range b {
		b[i] = alphabet[r.IntN(len(alphabet))]
	}
	return string(b)
}

func b64(s string) string { return base64.StdEncoding.EncodeToString([]byte(s)) }

func wrap(s string, width int, with string) string {
	var lines []string
	for line := range slices.Chunk([]rune(s), width) {
		lines = append(lines, string(line))
	}
	return strings.Join(lines, with)
}

var (
	awsKey  = "AK" + "IA" + fake(uppers+"234567", 16)
	ghToken = "gh" + "p_" + fake(alnums, 36)
	visa    = "4" + strings.Repeat("1", 15)
	pemHead = "-----BEGIN RSA PRIV" + "ATE KEY-----\n"
	pemBody = wrap(fake(alnums+"+/", 148), 64, "\n")
	pemFoot = "\n-----END RSA PRIV" + "ATE KEY-----"
)

var shapeCases = []struct{ kind, before, secret, after string }{
	{"AWS access key", "id ", awsKey, "."},
	{"AWS secret key", "aws_secret_access_key = ", fake(alnums+"+/", 40), "\n"},
	{"GitHub token", `line\n`, ghToken, ""},
	{"GitHub token", "GH_TOKEN=", "github" + "_pat_" + fake(alnums+"_", 82), ""},
	{"GitLab token", "", "gl" + "pat-" + fake(alnums, 20), ""},
	{"Slack token", "", "xo" + "xb-" + fake(digits, 12) + "-" + fake(alnums, 24), ""},
	{"Slack webhook", "https://", "hooks.slack" + ".com/services/" + wrap(fake(alnums, 44), 15, "/"), ""},
	{"Stripe key", "", "sk" + "_live_" + fake(alnums, 24), ""},
	{"OpenAI key", "", "sk" + "-" + fake(alnums, 48), ""},
	{"OpenAI key", "", "sk" + "-proj-" + fake(alnums+"_-", 120), ""},
	{"Anthropic key", "", "sk" + "-ant-api03-" + fake(alnums+"_-", 95), ""},
	{"Google API key", "?key=", "AI" + "za" + fake(alnums, 35), "&q=1"},
	{"Google OAuth token", "", "ya" + "29." + fake(alnums, 90), ". Bye"},
	{"npm token", "", "np" + "m_" + fake(alnums, 36), ""},
	{"PyPI token", "", "py" + "pi-AgE" + fake(alnums, 90), ""},
	{"Groq key", "", "gs" + "k_" + fake(uppers+lowers, 52), ""},
	{"Bedrock key", "", "AB" + "SK" + fake(uppers+lowers, 128), ""},
	{"Hugging Face token", "", "h" + "f_" + fake(uppers+lowers, 34), ""},
	{"SendGrid key", "", "S" + "G." + fake(alnums, 22) + "." + fake(alnums, 43), ""},
	{"age key", "", "AGE-SECRET" + "-KEY-1" + fake(uppers+digits, 58), ""},
	{"JWT", "a ", b64(`{"alg":"HS256"}`) + "." + b64(`{"sub":"12"}`) + "." + fake(alnums, 43), " b"},
	{"private key", "key:\n", pemHead + pemBody + pemFoot, "\nBye"},
	{"private key", "", pemHead + "Proc-Type: 4,ENCRYPTED\n\n" + pemBody + pemFoot, ""},
	{"private key", "", pemHead + pemBody, "\n\nThat is all."},
	{"private key", `"`, strings.ReplaceAll(pemHead+pemBody, "\n", `\n`), `"`},
	{"password", "postgres://app:", "tulip@" + "7", "@db.test/app"},
	{"password", "Authorization: Basic ", b64("ann:tulip7"), ""},
	{"bearer token", "Authorization: Bearer ", fake(alnums, 32), ""},
	{"credential", `{"apiKey": "`, fake(digits+"abcdef", 32), `"}`},
	{"credential", "DB_PASSWORD=", fake(alnums, 18), "&x=1"},
	{"credential", "password := '", "Tr0ub" + "4dor&3", "'"},
	{"card number", "7,", visa, ",12/29"},
	{"card number", "VISA ", wrap(visa, 4, " "), " 12/29"},
	{"card number", "", wrap(visa, 4, "-"), "."},
	{"card number", "?q=", wrap(visa, 4, "+"), ""},
	{"card number", "", "3782 " + "822463 " + "10005", " is mine"},
}

func TestShapes(t *testing.T) {
	for _, c := range shapeCases {
		text := c.before + c.secret + c.after
		want := []Match{{len(c.before), len(c.before + c.secret), c.kind, c.secret}}
		if got := Find(text, nil); !slices.Equal(got, want) {
			t.Errorf("Find(%q) = %v, want %v", text, got, want)
		}
	}
}

func TestHarmless(t *testing.T) {
	for _, text := range []string{
		"", message, "Basic training for the bearer of responsibilities. Password: forgotten again",
		"password = getPasswordFromEnv()", "apiKey: base64EncodedValue", "PrivateKey: testP256PrivateKey,", "secret = os.environ['S3_SECRET_V2']",
		"api_key=YOUR_API_KEY_1A2B", "password: ${DB_PASSWORD}", "Bearer <token>", "ghp_" + strings.Repeat("x", 36),
		"postgres://user:password@db.test", "https://a.test:8080/@ann", "ssh://git@a.test:22/x",
		"https://a.test/a%20b?pageToken=" + fake(alnums, 30) + "&token=" + fake(alnums, 20),
		"task-" + fake(alnums, 40), "sk-learn-is-a-library-for-machine-learning-in-python",
		"commit " + fake(digits+"abcdef", 40), "41111111-1111-1111-1111-111111111111",
		"DE89 " + wrap(visa, 4, " ") + " 00", "GB29 NWBK " + wrap(visa, 4, " "), "DE89" + visa + "00",
		"0." + visa, visa + ".5", "9" + visa, visa[:15] + "2", wrap(visa+"1111", 4, " "),
		"1798765432109", "+1 415 555 0132", "+378282" + "246310005",
		"It starts with " + pemHead + "and so on.", "-----BEGIN PUBLIC KEY-----\n" + pemBody,
		b64(strings.Repeat(message, 3)),
	} {
		if got := Find(text, nil); len(got) > 0 {
			t.Errorf("Find(%q) = %v", text, got)
		}
	}
}

func TestKnown(t *testing.T) {
	known := []string{"", "ab", "4821", "HK-482913x", "Müller77", "p@$$!#%", "nearby", "9HK482913xyz"}
	for text, want := range map[string]string{
		"ab 14821 4821x 1284 " + b64("the pin is 4821"): "",
		"one arbyte":                      "",
		"pin 4821.":                       "pin [redacted].",
		"no.HK-482913x1":                  "no.[redacted]1",
		"9hk482913X":                      "9[redacted]",
		"x319284-KH UX-482913k":           "[redacted] [redacted]",
		"(ＨＫ４８２９１３ｘ)":                     "([redacted])",
		wrap("HK482913x", 1, "\u200b"):    "[redacted]",
		"H, K, 4, 8, 2, 9, 1, 3, x!":      "[redacted]!",
		"MÜLLER77 77rellüM":               "[redacted] [redacted]",
		"p@$$!#% " + b64("p@$$!#%") + ".": "[redacted] [redacted].",
	} {
		if want == "" {
			want = text
		}
		if got := Redact(text, Find(text, known)); got != want {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
	}
}

func TestTwoSecretsInOneRun(t *testing.T) {
	got := Find(b64(awsKey+" "+ghToken), nil)
	if len(got) != 1 || got[0].Plain != awsKey+"\x00"+ghToken {
		t.Errorf("got %v, want one match that names both", got)
	}
}

var encoders = []func(string) string{
	b64,
	func(s string) string { return base64.RawURLEncoding.EncodeToString([]byte(s)) },
	func(s string) string { return wrap(b64(s), 20, "\r\n") },
	func(s string) string { return base32.StdEncoding.EncodeToString([]byte(s)) },
	func(s string) string { return hex.EncodeToString([]byte(s)) },
	func(s string) string { return "%" + wrap(hex.EncodeToString([]byte(s)), 2, "%") },
	url.QueryEscape,
}

func TestEncodedSecretsAreRemoved(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 3))
	layered := slices.Clone(encoders)
	for _, outer := range encoders {
		for _, inner := range encoders {
			layered = append(layered, func(s string) string { return outer(inner(s)) })
		}
	}
	for e, encode := range layered {
		for offset := range 15 {
			known := []string{draw(r, alnums, 6+r.IntN(20))}
			for _, secret := range []string{known[0], awsKey, ghToken, visa} {
				run := encode(draw(r, lowers+"?~", offset) + "," + secret + "," + draw(r, lowers, r.IntN(9)))
				text := []string{"see ", "https://a.test/" + draw(r, lowers, r.IntN(8)) + "/", "https://a.test/?q="}[r.IntN(3)] + run + " soon"
				found := Find(text, known)
				clean := Redact(text, found)
				if len(found) != 1 || !strings.Contains(found[0].Plain, secret) || strings.Contains(clean, run) ||
					!strings.HasSuffix(clean, " soon") || len(Find(clean, known)) > 0 {
					t.Errorf("encoder %d: %q in %q: found %v, left %q", e, secret, text, found, clean)
				}
			}
		}
	}
}

func TestCleanMessageDoesNotAllocate(t *testing.T) {
	for _, known := range [][]string{nil, knownValues(3)} {
		if n := testing.AllocsPerRun(10, func() { Find(message, known) }); n != 0 {
			t.Errorf("%v allocations with %d known values", n, len(known))
		}
	}
}

func FuzzFind(f *testing.F) {
	for i, c := range shapeCases {
		f.Add(c.before+c.secret+c.after, "tulip7")
		f.Add(encoders[i%len(encoders)](c.secret), c.secret[:6])
	}
	f.Fuzz(func(t *testing.T, text, value string) {
		found := Find(text, []string{value})
		end := 0
		for _, m := range found {
			if m.Start < end || m.End <= m.Start || m.End > len(text) || m.Kind == "" || m.Plain == "" {
				t.Fatalf("bad match %v in %v", m, found)
			}
			if len(value) >= minDisguised && strings.Contains(text[end:m.Start], value) {
				t.Fatalf("%q survives before %v", value, m)
			}
			end = m.End
		}
		if len(value) >= minDisguised && strings.Contains(text[end:], value) {
			t.Fatalf("%q survives after %v", value, found)
		}
	})
}

const message = "Hi Ann, the quarterly review has moved to Thursday at 14:30 in room 12. Please bring the budget figures and tell me if that time is a problem. Thanks."

func knownValues(n int) (known []string) {
	r := rand.New(rand.NewPCG(4, 5))
	for range n {
		known = append(known, draw(r, alnums, 12))
	}
	return known
}

func BenchmarkMessage(b *testing.B) {
	for _, n := range []int{0, 3, 300} {
		known := knownValues(n)
		b.Run(fmt.Sprint("known=", n), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				Find(message, known)
			}
		})
	}
}

// BenchmarkHostile shows the same throughput at both sizes if time is linear.
func BenchmarkHostile(b *testing.B) {
	known := knownValues(150)
	for n := range 150 {
		known = append(known, strings.Repeat("a", 6+n))
	}
	for i, unit := range []string{"a", "41", "4111 ", "sk-", "pwd=", " -pa", "password for ", "password='", "eyJ.", "://a:", "%25", "Basic ", pemHead, b64(b64(awsKey)) + " "} {
		for _, size := range []int{1 << 15, 1 << 19} {
			text := strings.Repeat(unit, size/len(unit))
			b.Run(fmt.Sprintf("unit=%d/size=%d", i, size), func(b *testing.B) {
				b.SetBytes(int64(len(text)))
				for b.Loop() {
					Find(text, known)
				}
			})
		}
	}
}

func TestFinderAgreesWithFind(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	var known []string
	for range 50 {
		known = append(known, strconv.FormatUint(random.Uint64()>>random.IntN(56), 36))
	}
	finder := NewFinder(nil)
	for some := range slices.Chunk(known, 7) {
		finder = finder.With(some)
	}
	for range 1000 { // enough for automata of all the values to be made
		k := known[random.IntN(len(known))]
		text := "Use " + []string{k, b64(k + " now"), strings.Join(strings.Split(k, ""), " "), k[1:]}[random.IntN(4)]
		if got, want := finder.Find(text), Find(text, known); !slices.Equal(got, want) {
			t.Errorf("%q: got %v, want %v", text, got, want)
		}
	}
	if !finder.isComplete {
		t.Error("the automata of all the values were never tried")
	}
}
