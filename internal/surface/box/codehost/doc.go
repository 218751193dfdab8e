// Package codehost turns what a box does with Git remotes and GitHub's API into calls.
//
// It decides nothing itself. It works out which kind of call a request is, and the rules
// in package exit's calls.yaml do the rest. It trusts the remotes as they were at the
// start, and the structure of the host's answers, but no text in them.
package codehost
