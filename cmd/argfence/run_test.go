package main

import (
	"fmt"
	"testing"

	"github.com/argfence/argfence/internal/surface/proxy"
)

func TestUpstreams(t *testing.T) {
	for _, c := range []struct{ flag, openAI, old, anthropic, want string }{
		{"", "", "", "", "<nil> <nil> <nil>"},
		{"", "http://a.test/v1", "http://b.test/v1", "", "<nil> http://a.test/v1 <nil>"},
		{"", "", "http://b.test/v1", "http://c.test", "<nil> http://b.test/v1 http://c.test"},
		{"http://d.test", "not a URL", "", "http://c.test", "http://d.test <nil> <nil>"},
	} {
		t.Setenv("OPENAI_BASE_URL", c.openAI)
		t.Setenv("OPENAI_API_BASE", c.old)
		t.Setenv("ANTHROPIC_BASE_URL", c.anthropic)
		config, err := upstreams(c.flag)
		if got := fmt.Sprint(config.Upstream, config.Upstreams[proxy.OpenAI], config.Upstreams[proxy.Anthropic]); err != nil || got != c.want {
			t.Errorf("%+v: got %s, %v", c, got, err)
		}
	}
}
