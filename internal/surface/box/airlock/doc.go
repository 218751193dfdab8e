// Package airlock keeps the box's private copy of a workspace, and carries
// files between the copy and the user's folder.
//
// It trusts nothing in the copy, which hostile code may change at any moment.
// It trusts the user's folder, but assumes that the user edits it meanwhile.
// It follows no link on either side, and leaves the top-level .git alone.
//
// An index records each path as it was when both sides last agreed. A side
// that differs from the index has changed, and where both have, the user's
// version wins. Whatever leaves the user's folder goes into a journal first,
// from which Undo restores it.
package airlock
