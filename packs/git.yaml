# Checked against the source of mcp-server-git 2026.10.19.
#
# A commit runs the repository's hooks, and a checkout replaces the working files,
# rule files among them, so both count as irreversible. A reset only unstages.
version: 1
tools:
  git_status: {effect: read, args: {repo_path: target}}
  git_diff_unstaged: {effect: read, args: {repo_path: target}}
  git_diff_staged: {effect: read, args: {repo_path: target}}
  git_diff: {effect: read, args: {repo_path: target, target: target}}
  git_log: {effect: read, args: {repo_path: target}}
  git_show: {effect: read, args: {repo_path: target, revision: target}}
  git_branch: {effect: read, args: {repo_path: target, contains: target, not_contains: target}}

  git_add: {effect: write, args: {repo_path: target, files: target}}
  git_reset: {effect: write, args: {repo_path: target}}
  git_create_branch: {effect: write, args: {repo_path: target, branch_name: target, base_branch: target}}
  git_commit: {effect: irreversible, args: {repo_path: target, message: content}}
  git_checkout: {effect: irreversible, args: {repo_path: target, branch_name: target}}
