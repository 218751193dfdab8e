package drop

import (
	"bytes"
	"compress/zlib"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
)

// wordyPDF returns a small file that holds 200 KB of text.
func wordyPDF() []byte {
	var packed bytes.Buffer
	w := zlib.NewWriter(&packed)
	fmt.Fprint(w, "BT /F 12 Tf 14 TL 10 790 Td ", strings.Repeat("("+strings.Repeat("word ", 20)+")' ", 50), "ET")
	_ = w.Close() // A buffer cannot fail.
	body, table := "%PDF-1.7\n", ""
	for i, object := range []string{
		"<</Pages 2 0 R>>",
		"<</Kids[" + strings.Repeat("3 0 R ", 40) + "]/MediaBox[0 0 900 800]/Resources<</Font<</F<</Encoding/WinAnsiEncoding>>>>>>>>",
		"<</Contents 4 0 R>>",
		fmt.Sprintf("<</Filter/FlateDecode/Length %d>>\nstream\n%s\nendstream", packed.Len(), &packed),
	} {
		table += fmt.Sprintf("%010d 00000 n \n", len(body))
		body += fmt.Sprintf("%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	return fmt.Appendf(nil, "%sxref\n1 4\n%strailer\n<</Size 9/Root 1 0 R>>\nstartxref\n%d\n%%%%EOF\n", body, table, len(body))
}

func TestASmallFileWithMuchTextIsNotHeldAhead(t *testing.T) {
	f := newFolder(t)
	err := f.locked(func(r *run) error {
		written := os.WriteFile(r.path(inbox, "a.pdf"), wordyPDF(), 0o600)
		files, err := r.list()
		if err := errors.Join(written, err); err != nil {
			return err
		}
		if m := r.prepare(t.Context(), files[0]).mail; m != nil {
			t.Errorf("%d bytes are held for a file of %d", len(m.Parts[0].Text), files[0].size)
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}
