package mail

import (
	"strings"
	"testing"
)

func TestOrdinaryLayoutsKeepTheirText(t *testing.T) {
	const card = `<div style="position:relative">`
	for name, source := range map[string]string{
		"badge":           card + `<span style="position:absolute;top:8px;right:8px;padding:4px 8px;background:#c00;color:#fff">Last seats</span><p>yes`,
		"logo":            `<img src=a.png width=120 style="position:absolute;top:10px;right:10px"><p>yes`,
		"linked logo":     `<a style="position:absolute;top:0;left:0"><img src=a.png width=80></a><p>yes`,
		"stripe":          card + `<div style="position:absolute;top:0;bottom:0;left:0;width:4px;background:navy"></div><p>yes`,
		"rule":            card + `<div style="position:absolute;left:0;right:0;bottom:0;height:4px;background:navy"></div><p>yes`,
		"Word shape":      `<p><span style="mso-ignore:vglayout;position:absolute;z-index:251659264;margin-left:400px;width:90px;height:90px"><img width=90 height=90 src=a.png></span>yes`,
		"over a picture":  card + `<img src=a.png style="position:absolute;inset:0;width:100%"><h1 style="position:relative">yes`,
		"over a tint":     card + `<h1 style="position:relative;z-index:2">yes</h1><div style="position:absolute;inset:0;z-index:1;background:#eee">`,
		"centred":         card + `<img src=a.png><h1 style="position:absolute;top:50%;left:50%;transform:translate(-50%, -50%)">yes`,
		"overlapped hero": `<table><tr><td style="padding:40px 20px 60px">yes</table><div style="margin-top:-30px;background:#fff">More</div>`,
		"no distortion":   `<p style="transform:translateZ(0) scale(1.0);filter:blur(0px)">yes`,
		"pasted":          `<p style="transform:matrix(1, 0, 0, 1, 0, 0);color:var(--text);background-color:var(--surface);font-size:var(--size);margin:var(--gap)">yes`,
		"pasted colours":  `<p style="color:rgb(17 24 39 / var(--text-opacity, 1));background-color:rgba(0, 0, 0, 0)">yes`,
		"pasted oklch":    `<p style="color:oklch(0.21 0.034 264.665);background-color:oklch(98.5% 0 0)">yes`,
		"phone":           `<style>@media only screen and (max-width:600px){.wide{display:none!important}}</style><p class=wide>yes`,
		"tablet":          `<style>.narrow{display:none} @media (max-width:1024px){.wide{display:none}.narrow{display:block}}</style><p class=wide>yes`,
		"dark mode":       `<style>@media (prefers-color-scheme:dark) and (max-width:2000px){p{color:#fff}} [data-ogsc] p{color:#fff}</style><p>yes`,
		"resets":          `<style>::-webkit-scrollbar{display:none} ::backdrop{background:#000} u + .body p{display:none} a:hover{opacity:0}</style><p>yes`,
	} {
		m := parse(t, eml("x", leaf("text/html", source)))
		if len(m.Parts) == 0 || !strings.Contains(m.Parts[0].Text, "yes") || len(m.Dropped) > 0 {
			t.Errorf("%s: reports %q", name, m.Dropped)
		}
	}
}
