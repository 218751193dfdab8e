package mail

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"github.com/jhillyerd/enmime/v2"
)

const (
	minStripped = 16 << 10 // a smaller mail is not worth a second pass
	base64Line  = 60       // the shortest that programs write; most write 76

	maxLogo     = 30 << 10  // bytes of a picture that is taken for decoration
	maxEmbedded = 100 << 10 // the same, if it is part of the mail's HTML
)

var (
	binaryType = regexp.MustCompile(`(?m)^content-type:\s*((?:image|audio|video|application)/[\w.+-]+)`)
	readType   = regexp.MustCompile(`[./-](ics|eml|pdf|dat|tnef)\b|=\?|name\*`) // an encoded file name could be any

	routineType  = regexp.MustCompile(`(pkcs7|pgp)-signature|pgp-keys|vcard|applefile|rfc822-headers|\.(p7s|vcf|asc)$`)
	pictureName  = regexp.MustCompile(`^\.(png|jpe?g|gif|webp|heic|bmp|tiff?)$`)
	logoName     = regexp.MustCompile(`(?i)logo|icon|signature|^(image\d{3}|outlook-)`)
	documentName = regexp.MustCompile(`^\.((doc|xls|ppt)x?|od[tsp]|pdf|rtf|txt|csv|html?|zip|msg|pages)$`)
)

// withoutAttachments drops the base64 of the files that nothing reads, because decoding one takes several
// times its size in memory. Enough of a picture is kept to tell it from a logo.
func withoutAttachments(data []byte) []byte {
	if len(data) < minStripped {
		return data
	}
	var kept []byte
	from, at := 0, 0 // data[from:at] is yet to be kept
	header, dropping := -1, false
	spared := 0 // where dropping may start
	for line := range bytes.Lines(data) {
		switch {
		case bytes.HasPrefix(line, []byte("--")):
			header, dropping = at, false
		case header >= 0 && len(bytes.TrimSpace(line)) == 0:
			fields := bytes.ToLower(data[header:at])
			header, dropping, spared = -1, isUnread(fields), at
			if bytes.Contains(fields, []byte("image/")) {
				spared += maxEmbedded * 3 / 2
			}
		case dropping && at >= spared && len(line) > base64Line && bytes.IndexByte(line, ' ') < 0:
			kept = append(kept, data[from:at]...)
			from = at + len(line)
		}
		at += len(line)
	}
	if from == 0 {
		return data
	}
	return append(kept, data[from:]...)
}

// isUnread reports whether a part's header, in lower case, is that of a binary file in base64.
func isUnread(header []byte) bool {
	kind := binaryType.FindSubmatch(header)
	if kind == nil || !bytes.Contains(header, []byte("base64")) {
		return false
	}
	return !bytes.HasPrefix(kind[1], []byte("application/")) || !readType.Match(header)
}

// isFile reports whether a part is a file that is neither text nor a mail.
func isFile(p *enmime.Part, kind string) bool {
	class, _, _ := strings.Cut(kind, "/")
	return p.FirstChild == nil && slices.Contains([]string{"application", "image", "audio", "video"}, class)
}

// unreadReport returns what the log should say of a file that is not read. It says nothing of a logo,
// a digital signature or a visiting card.
func unreadReport(p *enmime.Part, kind, ext string) []string {
	const advice = ", since it is not read" + openIt
	switch {
	case routineType.MatchString(kind + " " + ext):
		return nil
	case strings.HasPrefix(kind, "image/") || pictureName.MatchString(ext):
		embedded := p.ContentID != "" && p.Parent != nil && p.Parent.ContentType == "multipart/related"
		small := len(p.Content) < maxLogo && (p.ContentID != "" || p.Disposition != "attachment" || logoName.MatchString(p.FileName))
		if small || embedded && len(p.Content) < maxEmbedded {
			return nil
		}
		return []string{"an attached picture" + advice}
	case documentName.MatchString(ext):
		return []string{"an attached " + ext + " file" + advice}
	}
	return []string{"an attached file" + advice}
}
