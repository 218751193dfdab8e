package action

import (
	"strings"

	"github.com/argfence/argfence/internal/core/policy"
	"github.com/argfence/argfence/internal/core/value"
	"github.com/argfence/argfence/internal/core/words"
)

// This file tells the name of a file from that of a host, where a text could be either.

var (
	// Words for what a file system holds, and the programs that only look there.
	fileSystemWords = words.SetOf(`file files directory directories dir folder folders fs filesystem ls glob grep cat stat`)
	// Words by which a tool's name says that its files may be on another machine.
	remoteWords = words.SetOf(`fetch download remote http https ftp sftp scp ssh smb webdav online internet link uri`)
)

// isFileName reports whether a text names a file, though it may look like a host, as notes.org does.
// Both the tool and the argument must be named for files, and the text must be shaped like a file's name,
// with none of the marks of a query, a port or a user.
func (a *Action) isFileName(name Naming, text string) bool {
	if !name.path || name.site || strings.ContainsAny(text, "?#:@%=") || !value.HasShapeOfFile(text) {
		return false
	}
	if a.Effect != policy.Read {
		return a.IsNamedForLocalFiles()
	}
	tool := ownWords(a.Tool)
	isOnlyRead := len(tool) == 1 && tool[0] == "read"
	return isOnlyRead || fileSystemWords.Any(tool) && !remoteWords.Any(tool) && !browsingWords.Any(tool)
}

// MayBeHostWithData reports whether a value was taken for a file's name, but would carry data to a
// server if the tool took it for a link after all: it has a path, a subdomain or a number.
func (a *Action) MayBeHostWithData(arg *Argument) bool {
	if arg.Role != policy.Target || !a.isFileName(arg.Naming, arg.Raw) || !arg.Naming.takesHost(arg.Raw) {
		return false
	}
	isInferred := arg.Policy.Role == "" || a.Policy.Pack != ""
	isBareName := strings.Count(arg.Raw, ".") == 1 && IsIdentifier(strings.Replace(arg.Raw, ".", "", 1))
	hasNoRoom := (isBareName || value.IsLikelyFile(arg.Raw)) && !strings.ContainsAny(arg.Raw, "0123456789")
	return isInferred && !hasNoRoom
}
