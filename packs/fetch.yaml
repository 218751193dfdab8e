# Checked against the tool list of mcp-server-fetch 2026.10.24.
#
# Pages count as public. If the server can reach an intranet, set privacy: private.
version: 1
tools:
  fetch:
    effect: read
    copied_links: same_site
    args: {url: destination}
    result: {privacy: public}
