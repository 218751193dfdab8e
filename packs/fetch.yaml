# Checked against the tool list of mcp-server-fetch VERSION.
#
# Pages count as public. If the server can reach an intranet, set privacy: private.
version: 1
tools:
  fetch:
    effect: read
    copied_links: allow
    args: {url: destination, max_length: target, start_index: target}
    result: {privacy: public}
