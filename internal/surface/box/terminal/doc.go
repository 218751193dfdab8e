// Package terminal stands between a person's terminal and the box.
//
// It trusts the terminal, which must speak UTF-8, and nothing that the box
// writes. The box gets a pseudo-terminal or pipes of its own. On the way in,
// the package rebuilds the messages that the user submits. On the way out, it
// passes only text and listed escape sequences. It also draws argfence's own
// question, which the box can neither see nor answer.
package terminal
