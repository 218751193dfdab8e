# Checked against the source of langchain 1.7.1's middleware and langmem 0.0.30.
#
# Later sessions read the memory, so all that is saved there counts as instructions.
version: 1
tools:
  glob_search: {effect: read, args: {pattern: target, path: target}}
  grep_search: {effect: read, args: {pattern: target, path: target, include: target}}
  search_memory: {effect: read, args: {query: target, filter: target}}

  manage_memory: {effect: write, args: {content: content, id: target}, instructions: always}

  shell: {effect: irreversible, args: {command: target}}
