// Package sandbox runs a command under bubblewrap, with no network, no capabilities,
// and a file system that holds only what is listed.
//
// Bubblewrap starts this same program as the box's first process (see [Init]). That process makes
// the listening sockets, hands them out, and starts the command. From then on nothing in the box
// is trusted, that process included, and neither is anything that an earlier box could write.
package sandbox
