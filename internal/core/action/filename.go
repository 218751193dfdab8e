package action

import (
	"strings"

	"github.com/argfence/argfence/internal/core/policy"
)

var (
	// Words for what a file system holds, and the programs that only look there.
	fileSystemWords = setOf(`file files directory directories dir folder folders fs filesystem ls glob grep cat stat`)
	// Words by which a tool's name says that its files may be on another machine.
	remoteWords = setOf(`fetch download remote http https ftp sftp scp ssh smb webdav online internet link uri`)
)

// isFileName reports whether a text names a file, though it may look like a host, as notes.org does.
// Both the tool and the argument must be named for files, and the text must have none of the marks
// of a query, a port or a user.
func (a *Action) isFileName(name Naming, text string) bool {
	if !name.path || name.site || strings.ContainsAny(text, "?#:@%=") {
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
