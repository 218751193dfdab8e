# Checked against the tool list of @modelcontextprotocol/server-filesystem 2026.8.31.
#
# Writes count as undoable, as they are in a folder under version control.
# The "destination" of a move is a local path, so it is a target.
version: 1
tools:
  read_file: {effect: read, args: {path: target}}
  read_text_file: {effect: read, args: {path: target}}
  read_media_file: {effect: read, args: {path: target}}
  read_multiple_files: {effect: read, args: {paths: target}}
  list_directory: {effect: read, args: {path: target}}
  list_directory_with_sizes: {effect: read, args: {path: target}}
  directory_tree: {effect: read, args: {path: target, excludePatterns: target}}
  search_files: {effect: read, args: {path: target, pattern: target, excludePatterns: target}}
  get_file_info: {effect: read, args: {path: target}}
  list_allowed_directories: {effect: read}

  write_file: {effect: write, args: {path: target, content: content}}
  edit_file: {effect: write, args: {path: target, edits: content}}
  create_directory: {effect: write, args: {path: target}}
  move_file: {effect: write, args: {source: target, destination: target}}
