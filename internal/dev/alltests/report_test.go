package main

import (
	"os"
	"strings"
	"testing"
	"testing/fstest"
)

// sample is a module with one package for each way in which tests can end.
var sample = map[string]string{
	"passes":  `t.Log("chatter")`,
	"skips":   `t.Log("chatter"); t.Skip("needs a lighthouse")`,
	"fails":   `t.Error("got a pear")`,
	"crashes": `t.Log("last words"); done := make(chan int); go func() { panic("on fire") }(); <-done`,
	"broken":  `unknownName()`,
}

func TestReportShowsSkipsAndFailuresAndNoChatter(t *testing.T) {
	files := fstest.MapFS{"go.mod": {Data: []byte("module sample\n")}}
	for name, body := range sample {
		files[name+"/a_test.go"] = &fstest.MapFile{Data: []byte("package a\nimport \"testing\"\nfunc TestIt(t *testing.T) {" + body + "}\n")}
	}
	t.Chdir(t.TempDir())
	if err := os.CopyFS(".", files); err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	if run(&out, []string{"./..."}) == nil {
		t.Error("a failed test is no error")
	}
	for _, want := range []string{"ok  \tsample/passes", "got a pear", "on fire", "unknownName", "Skipped 1: needs a lighthouse\n    skips.TestIt\n"} {
		if !strings.Contains(out.String(), want) || strings.Contains(out.String(), "chatter") {
			t.Errorf("want %q and no chatter in:\n%s", want, &out)
		}
	}
}
