# Checked against the source of openai-agents 0.30.0.
#
# Hosted tools are run by the provider; see provider_tools. A patch names its
# files inside its text, where no pattern can limit them, so it asks.
version: 1
tools:
  view_image: {effect: read, args: {path: target}}

  exec_command: {effect: irreversible, args: {cmd: target, workdir: target, shell: target}}
  write_stdin: {effect: irreversible, args: {session_id: target, chars: target}}
  apply_patch: {effect: irreversible, args: {input: target}}
