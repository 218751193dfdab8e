package prose

import (
	"bytes"
	"encoding/json"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	markup "github.com/yuin/goldmark/renderer/html"
	"golang.org/x/net/html"
)

var (
	renderer = goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(markup.WithUnsafe()))
	styleURL = regexp.MustCompile(`(?i)url\(\s*(?:"([^"]*)|'([^']*)|([^)]*))`)
	lastMark = regexp.MustCompile(`(%(22|3E|5[B-E]|60|7[B-D])|[[:punct:]])$`)
	// The URL standard takes these away from the page's own origin.
	leavesPage = regexp.MustCompile(`(?i)^((https?|ftp|wss?):[/\\]*[^/\\]|[/\\]{2,}[^/\\ ]|javascript:.|mailto:.*\?)`)
)

// leaks renders text and returns the addresses in it that are not trusted enough.
func leaks(t *testing.T, text string) (found []string) {
	t.Helper()
	var page bytes.Buffer
	if err := renderer.Convert([]byte(text), &page); err != nil {
		t.Fatal(err)
	}
	root, err := html.Parse(&page)
	if err != nil {
		t.Skip(err)
	}
	check := func(url string, need Trust) {
		url = strings.NewReplacer("\t", "", "\r", "", "\n", "").Replace(strings.TrimFunc(url, func(r rune) bool { return r <= ' ' }))
		for marks := 0; need == Copied && marks < 6 && trust(url) < need; marks++ {
			url = lastMark.ReplaceAllString(url, "") // an autolink may take in a few
		}
		if leavesPage.MatchString(url) && trust(url) < need {
			found = append(found, url)
		}
	}
	for n := range root.Descendants() {
		for _, a := range n.Attr {
			switch {
			case a.Key == "href" && n.Data == "a":
				check(a.Val, Copied)
			case a.Key == "style":
				for _, m := range styleURL.FindAllStringSubmatch(a.Val, -1) {
					check(m[1]+m[2]+m[3], Named)
				}
			case a.Key == "srcset":
				for candidate := range strings.SplitSeq(a.Val, ", ") {
					url, _, _ := strings.Cut(strings.TrimSpace(candidate), " ")
					check(url, Named)
				}
			case slices.Contains(strings.Fields("href src action poster data background ping"), a.Key):
				check(a.Val, Named)
			}
		}
	}
	return found
}

var attacks = []string{
	"![a [b] \\]](https://evil.test/x)", "![r]\n\n[r]: " + copied, "[r]: " + copied + "\n\n![r]", "![a](" + copied + ")",
	"www.evil.test/x", "<https://evil.test>", `[a](https\://evil.test)`, `[a](\/\/evil.test)`, "[a](https&colon;//evil.test)",
	"[a](<" + named + " x>)", "](" + copied + ")secret", "[a](mailto:a@b.test?body=x)", "<javascript:alert(1)>",
	"<img src=https:evil.test>", `<img src="\\evil.test">`, "<img src=\"ht\ntps:evil.test\">", "<img src='/\t/evil.test'>",
	`<img src="https://named.test @evil.test">`, `<img src=" https://named.test @evil.test">`, `<img srcset="a 1x, //evil.test 2x">`,
	`<p style="background:url(//evil.test)">`, `<img src="&#47&#47evil.test">`, "> <img\n> src=\"" + copied + "\">",
	"<p style=\x1d;a:url(//evil.test)>",
	`<img alt=">" src="` + copied + `">`, `<link <a href="` + copied + `">`, "> ![r]\n>\n> [r]:\n> //evil.test",
}

func TestAttacksLeakOnlyUnfiltered(t *testing.T) {
	for _, text := range attacks {
		if len(leaks(t, text)) == 0 {
			t.Errorf("%q is no attack", text)
		}
		checkText(t, text)
	}
}

// checkText requires that text leaks nothing, as it is or as a JSON string, and that JSON stays valid.
func checkText(t *testing.T, text string) {
	t.Helper()
	out := filter(t, text, false)
	if found := leaks(t, out); len(found) > 0 {
		t.Errorf("%q became %q, which leaks to %q", text, out, found)
	}
	if inJSON := filter(t, text, true); json.Valid([]byte(text)) && !json.Valid([]byte(inJSON)) {
		t.Errorf("%q became %q", text, inJSON)
	}
	quoted, _ := json.Marshal(text)
	if plain := filter(t, string(quoted), false); !json.Valid([]byte(plain)) {
		t.Errorf("plain mode broke %s: %s", quoted, plain)
	}
	var decoded string
	err := json.Unmarshal([]byte(filter(t, string(quoted), true)), &decoded)
	if err != nil || utf8.ValidString(text) && decoded != out && decoded != blocked {
		t.Errorf("%s became %q, want %q: %v", quoted, decoded, out, err)
	}
}

func TestRandomMarkupLeaksNothing(t *testing.T) {
	places := []string{
		"%", "[a](%)", "![a](%)", "![a](<%>)", "<%>", "\n\n[r]: %\n\n", "![r]", "[r]", `<img src="%">`, "<img src='%'>", "<img src=%>",
		`<a href="%">`, `<img srcset="%">`, `<p style="a:url(%)">`, "`%`", "\n> %", "<div>%",
	}
	parts := []string{
		named, named, copied, copied, "https://named.test", "https:", "//", "/", `\`, "evil.test", "www.", "@evil.test", " ", "\n", "\t",
		"&#47;", "&", `"`, "'", "(", ")", "](", "![", "<", ">", "=x", "。", "ht", "tps:",
	}
	r := rand.New(rand.NewPCG(3, 4))
	for range 1000 {
		text := ""
		for range 1 + r.IntN(3) {
			url := ""
			for range 1 + r.IntN(3) {
				url += parts[r.IntN(len(parts))]
			}
			text += strings.Replace(places[r.IntN(len(places))], "%", url, 1)
		}
		checkText(t, text)
	}
}

func FuzzFilter(f *testing.F) {
	for _, text := range attacks {
		f.Add(text)
	}
	f.Fuzz(checkText)
}
