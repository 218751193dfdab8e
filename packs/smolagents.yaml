# Checked against the source of smolagents 1.26.0.
#
# Only a ToolCallingAgent calls these where argfence can see it.
# Pages count as public. If the agent can reach an intranet, set privacy: private.
version: 1
tools:
  web_search: {effect: read, args: {query: target}, result: {privacy: public}}
  wikipedia_search: {effect: read, args: {query: target}, result: {privacy: public}}
  visit_webpage: {effect: read, args: {url: destination}, copied_links: same_site, result: {privacy: public}}
  transcriber: {effect: read, args: {audio: target}}

  python_interpreter: {effect: irreversible, args: {code: target}}
