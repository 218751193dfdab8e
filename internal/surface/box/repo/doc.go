// Package repo gives the box a private Git repository, and carries commits
// between it, the user's repository and their remotes.
//
// It knows three repositories. The real one is the user's, and is trusted. The
// private one is the box's, and is hostile: Git never runs in it outside the
// box, and its files are read as bytes, following no link. The stage lies
// between them, out of the box's reach. Objects enter it under the names that
// their content gives, and are judged there before they go anywhere else.
package repo
