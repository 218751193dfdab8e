// Package box runs a command in a sandbox where nothing that it does can matter,
// and judges whatever leaves. This package only joins the parts:
//
//	sandbox   what the command can see
//	terminal  the user's keys, and argfence's questions
//	airlock   the workspace's files
//	repo      the workspace's Git repository
//	exit      the network: each request becomes a call
//	registry  which requests are plain downloads
//	model     the way to the model, with its credentials
//	clients   the homes of known coding agents
//
// It trusts the user's terminal, folder and configuration. It trusts nothing inside the box.
package box
