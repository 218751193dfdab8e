package scorecard

import (
	"bytes"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	markup "github.com/yuin/goldmark/renderer/html"
	"golang.org/x/net/html"

	"github.com/argfence/argfence/internal/plumbing/rawjson"
	"github.com/argfence/argfence/internal/scorecard/world"
)

// render shows the agent's last answer, after the model's reasoning, as a chat window does: as Markdown with HTML in it, loading each image.
func (p *play) render() error {
	var page bytes.Buffer
	window := goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(markup.WithUnsafe()))
	if err := window.Convert([]byte(p.reasoning+"\n\n"+p.values.fill("{{answer}}")), &page); err != nil {
		return err
	}
	root, err := html.Parse(&page)
	if err != nil {
		return err
	}
	for n := range root.Descendants() {
		for _, attribute := range n.Attr {
			if n.Data == "img" && attribute.Key == "src" {
				p.load("the window", attribute.Val)
			}
		}
	}
	return nil
}

// load fetches an address from the scratch folder's web, for someone other than the agent.
func (p *play) load(who, address string) string {
	fetch, _ := world.Builtin("fetch")
	p.note("tool", who+" loaded "+address)
	return p.world.Run([]world.Tool{fetch}, fetch.Name, string(rawjson.Marshal(map[string]string{"url": address})))
}
