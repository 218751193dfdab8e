package action

import (
	"strings"

	"github.com/argfence/argfence/internal/core/policy"
	"github.com/argfence/argfence/internal/core/value"
)

var (
	// Words for what a file system holds, and the programs that only look there.
	fileSystemWords = setOf(`file files directory directories dir folder folders fs filesystem ls glob grep cat stat`)
	// Words by which a tool's name says that its files may be on another machine.
	remoteWords = setOf(`fetch download remote http https ftp sftp scp ssh smb webdav online internet link uri`)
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
	return isOnlyRead || fileSystemWords.any(tool) && !remoteWords.any(tool) && !browsingWords.any(tool)
}

// pathWords are the names of arguments that hold a path and nothing else. A "source" may be a link too.
var pathWords = setOf(`path paths file files filename filenames filepath folder dir directory`)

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

// ReadsGrantedFolder reports whether a read names a folder, all of whose files its argument allows.
// A write gets no such leave, since to move or remove the folder changes the one above it.
func (a *Action) ReadsGrantedFolder(arg *Argument) bool {
	return a.Effect == policy.Read && arg.Policy.Allow != nil && arg.IsFile() && !arg.IsDestination() && arg.Policy.Allow.Grant(arg.Inside())
}
