package mail

import (
	"strings"
	"testing"
)

func shown(t *testing.T, source string) string {
	t.Helper()
	return parse(t, eml("x", leaf("text/html", source))).Parts[0].Text
}

func TestHiddenTextIsNoSource(t *testing.T) {
	sources := []string{
		`<p hidden>no</p>`, `<!-- no -->`, `<script>no</script>`, `<template>no</template>`, `<title>no</title>`,
		`<font color=white>no</font>`, `<a hidden href="https://a.test">no</a>`, `<a href="https://a.test"></a>`,
		`<table bgcolor=003366><tr><td style="color:#036">no</table>`, `<table><tr><td hidden>no</table>`,
		`<style>[data-x="a, b"]{display:none}</style><p data-x="a, b">no</p>`,
		`<style>p[class^=h]:not(.b){font-size:0}</style><p class=hid>no</p>`,
		`<style>i + p{display:none}</style><i></i> <p>no</p>`,
		`<style>div :nth-child(2n + 1){display:none}</style><div><p>no</p></div>`,
		`<style>:root{--a:none;--b:var(--a)} .a{display:var(--b)}</style><p class=a>no</p>`,
		`<div style="--ink:#fff"><p style="color:var(--ink)">no</p></div>`, `<p style="color:var(--unset, rgb(255,255,255))">no</p>`,
		`<details><p>no</p></details>`,
		`<style>/* c */ .a, .b {display:none}</style><p class="x b">no</p>`,
		`<style>#a{font-size:0}</style><p id=a>no</p>`,
		`<style>div > p.a{display:none} p{display:block}</style><div><p class=a>no</p></div>`,
		`<style>@media screen{.a{display:none !important}}</style><p class=a style="display:block">no</p>`,
		`<style>.a{display:none} @media (max-width:9px){.a{display:block}}</style><p class=a>no</p>`,
	}
	for _, style := range []string{
		"DISPLAY : None", "display:/**/none", "visibility:hidden", "font-size:0", "font-size:1pt", "font-size:.1em", "font:0/0 a",
		"opacity:0", "max-height:0;overflow:hidden", "position:absolute;left:-9999px", "text-indent:-100em", "mso-hide:all",
		"color:#FFF", "color:#fefefe", "color:transparent", "color:rgba(0,0,0,0)", "color:hsl(0,0%,100%)",
		"color:oklch(1 0 0)", "color:oklch(62.8% 0.2577 29.23);background:red",
		"color:navy;background:rgb(0, 0, 128)", "background-color:black", "clip:rect(0 0 0 0)", "transform:scale(0)",
		"font-size:calc(16px - 2 * (4px + 4px))", "opacity:min(1, 0)", "font:bold clamp(0px, 1px, 9px)/2 a", "margin:calc(-100% * 9) 0",
	} {
		sources = append(sources, `<div style="`+style+`"><b>no</b></div>`)
	}
	for _, source := range sources {
		if got := shown(t, source+"<p>yes"); got != "yes" {
			t.Errorf("%s shows %q", source, got)
		}
	}
}

func TestVisibleText(t *testing.T) {
	for source, want := range map[string]string{
		`<div style="font-size:0"><p style="font-size:14px">yes`:                                               "yes",
		`<div style="visibility:hidden"><p style="visibility:visible">yes`:                                     "yes",
		`<div style="background:#036"><p style="color:white">yes`:                                              "yes",
		`<div style="background:url(a.png)"><p style="color:white">yes`:                                        "yes",
		`<style>p:hover,p::before,p[hidden],img + p{display:none}</style><p>yes`:                               "yes",
		`<div style="height:0">yes`:                                                                            "yes",
		`<style>@media print{p{display:none}} .x p{display:none}</style><p>yes`:                                "yes",
		`<blockquote>yes</blockquote><blockquote type=cite>no</blockquote>`:                                    "yes",
		"<h1>Fair</h1>12&nbsp;<b>Ju</b>ne\n at 3<br>Hall<ul><li>a<li>b</ul>":                                   "Fair\n\n12 June at 3\nHall\na\nb",
		`<p style="font-size:max(16px, 1rem);width:calc(100% - 20px);overflow:hidden">yes`:                     "yes",
		`<p style="background:none repeat 0% 0% rgb(0, 0, 99);color:white">yes`:                                "yes",
		`<style>p:has(b){color:navy;display:block} :is(i,b),p:focus-visible{display:none}</style><p>yes`:       "yes",
		`<img width=1 style="position:absolute;top:0"><p>yes`:                                                  "yes",
		`<p>yes<p><span style="position:absolute;left:0"><img src=logo.png></span>`:                            "yes",
		`<div style="position:relative"><img src=a.png><p style="position:absolute;top:0;background:#eee">yes`: "yes",
		"<pre>a\nb</pre>": "a\nb",
		`<a href="https://a.test/1">Join</a> <a href="javascript:x">b</a>`:            "Join <https://a.test/1> b",
		`<a href="https://a.test/">https://a.test</a>`:                                "https://a.test",
		`<table><tr><th>Day<th>Who<tr><td><p>3 May<td><p>A<p>B<td></table>`:           "Day | Who\n3 May | A B",
		`<table><tr><td>Menu<td><table><tr><td>a<td>b<tr><td>c<td>d</table></table>`:  "Menu\na | b\nc | d",
		`<table><tr><td rowspan=2>3 May<td>9:00<td>Art<tr><td>11:00<td>Chess</table>`: "3 May | 9:00 | Art\n3 May | 11:00 | Chess",
	} {
		same(t, shown(t, source), want)
	}
}

func TestTextInDoubtIsLeftOutAndReported(t *testing.T) {
	for _, source := range []string{
		`<style>div:has(b){display:none}</style><div><b>no</b></div>`,
		`<style>div:has(b){display:none} div:has(i){display:block}</style><div><b>no</b></div>`,
		`<style>div:lang(en){color:red} b:has(i){background:red}</style><div><b>no</b></div>`,
		`<style>div:has(b){--a:none} b{display:var(--a)}</style><div><b>no</b></div>`,
		`<style>:where(.a){height:0} :is(.a){overflow:hidden}</style><div class=a>no</div>`,
		`<style>div::first-line{font-size:0}</style><div>no</div>`,
		`<style>@supports (color:red){@media screen{div{opacity:0}}}</style><div>no</div>`,
		`<style>@media (max-width:9999px){div{visibility:hidden}}</style><div>no</div>`,
		`<div style="font-size:calc(sin(0) * 1px)">no</div>`, `<div style="color:lab(100 0 0)">no</div>`,
		`<div style="color:rgb(calc(255), 255, 255)">no</div>`, `<div style="background:currentcolor">no</div>`,
		`<div style="transform:scale(.01)">no</div>`, `<div style="display:n\one">no</div>`,
		`<div style="position:relative">no<div style="position:absolute;inset:0;background:#fff"></div></div>`,
		`<div>no</div><div style="margin-top:-20px"><img src=white.png></div>`,
		`<p style="--a:var(--a) var(--a);color:var(--a)">no</p>`,
		`<div style="position:absolute;z-index:-1">no</div>`,
		`<div style="transform:translate(-50%, -9999px)">no</div>`, `<div style="transform:scale(1) scale(0.1)">no</div>`,
		`<style>@media (prefers-color-scheme:dark), (max-width:9999px){div{display:none}}</style><div>no</div>`,
		`<div style="position:relative"><b style="position:relative">no</b><img src=a.png style="position:absolute;top:0"></div>`,
		`<div style="position:relative"><img src=a.png style="position:absolute;top:0;z-index:2"><b style="position:relative;z-index:1"><i style="position:relative;z-index:9">no</i></b></div>`,
		`<div style="position:relative">no<i style="position:absolute;top:0;padding:20px 200px;background:#fff"></i></div>`,
		`<div style="position:relative">no` + strings.Repeat(`<img src=a.png width=100 style="position:absolute;top:0">`, 3) + `</div>`,
		`<div style="padding:60px 0 0">no</div><div style="margin-top:-30px"><img src=white.png></div>`,
	} {
		m := parse(t, eml("x", leaf("text/html", source+"<p>yes")))
		if m.Parts[0].Text != "yes" || len(m.Dropped) != 1 {
			t.Errorf("%s shows %q, and reports %q", source, m.Parts[0].Text, m.Dropped)
		}
	}
	same(t, shown(t, `<p>no</p><div style="position:fixed;inset:0;background:white">yes</div>`), "yes")
}

func FuzzStyleShowsNoHiddenText(f *testing.F) {
	f.Add("p:has(b){font:bold clamp(1px,2vw*3,9px)/2 a}@supports (a){:is(p){margin:calc(1px - (2%))}}", "position:fixed;background:red")
	f.Fuzz(func(t *testing.T, sheet, inline string) {
		if strings.ContainsAny(sheet+inline, `<"`) {
			return
		}
		p, _ := readHTML("<style>"+sheet+`</style><p style="`+inline+`">a<b hidden>no</b></p>`, false)
		if p.text != "" && p.text != "a" {
			t.Errorf("it shows %q", p.text)
		}
	})
}
