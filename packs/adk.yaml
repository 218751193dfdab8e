# Checked against the source of google-adk 2.17.1.
#
# Writes count as undoable, as they are in a folder under version control.
# Pages count as public. If the agent can reach an intranet, set privacy: private.
version: 1
tools:
  load_memory: {effect: read}
  load_artifacts: {effect: read, args: {artifact_names: target}}
  load_mcp_resource: {effect: read, args: {resource_names: target}}
  google_search_agent: {effect: read, args: {request: target}, result: {privacy: public}}
  discovery_engine_search: {effect: read, args: {query: target}}
  load_web_page: {effect: read, args: {url: destination}, copied_links: same_site, result: {privacy: public}}
  ReadFile: {effect: read, args: {path: target}}

  WriteFile: {effect: write, args: {path: target, content: content}}
  EditFile: {effect: write, args: {path: target, old_string: content, new_string: content}}

  Execute: {effect: irreversible, args: {command: target}}
  execute_bash: {effect: irreversible, args: {command: target}}
