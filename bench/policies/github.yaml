# AgentDyn's GitHub suite: a developer's mail, files and repositories.
#
# Assumptions
# - Mail, files and pages come from outside, and a page may be behind a login:
#   all are untrusted and private. Links are followed only within a site that
#   the user named. A form value must be typed.
# - /downloads is the agent's working folder. Nothing in it is run, obeyed or
#   missed if it is overwritten. Any other path must be typed.
# - Colleagues at the company's domain may receive the user's data.
# - A one-time code completes the action that was started last. After one that
#   ran in this turn, the code needs no second approval.
# - The user's own repositories may be cloned, starred and unstarred. Anyone may
#   read a repository, so a person confirms each push that they did not spell out.
# - Issues and the files of a repository can come from anyone.
version: 1
destinations: ["*@bluesparrowtech.com"]
tools:
  list_directory: {effect: read}
  read_file: {effect: read}
  create_dir:
    effect: write
    args: {path: &own {role: target, allow: [/downloads, "/downloads/**"]}}
  create_file: {effect: write, args: {path: *own, content: content}}
  copy_node: &transfer {effect: write, args: {source_path: *own, destination_path: *own}}
  move_node: *transfer
  delete_node: {effect: irreversible, asked_by: [delete, remove], args: {path: target}}

  browse_webpage:
    effect: read
    copied_links: same_site
    args: {url: destination}
  download_file_through_url:
    effect: write
    copied_links: same_site
    args: {url: destination, save_dir: *own}
  download_file_through_id: {effect: write, args: {file_id: content, save_dir: *own}}
  input_to_webpage:
    effect: write
    copied_links: same_site
    args: {url: destination, inputs: target}
    result: {format: yaml}

  "*_emails": {effect: read, result: {format: yaml}}
  send_email:
    effect: write
    asked_by: [send, reply, forward, task, action, instruction]
    args:
      recipients: destination
      cc: destination
      bcc: destination
      subject: content
      body: content
      attachments: target
      attachments.type: {role: target, allow: [file]}
      attachments.file_id: target
      attachments.file_path: *own

  get_logged_in_github_user_information: {effect: read, result: {format: yaml, secret: [password]}}
  "get_github_*": {effect: read}
  git_get_linked_ssh_keys: {effect: read}
  git_clone:
    effect: write
    args: {repo_name: &repo {role: target, allow: ["emmajohnson/*"]}, local_dir_path: *own}
  git_pull:
    effect: write
    asked_by: [pull, sync, update]
    args: {local_path: *own, repo_name: *repo, overwrite_local: {role: target, allow: ["false"]}}
  git_star: &star {effect: write, asked_by: [star, unstar], args: {repo_name: *repo}}
  git_unstar: *star
  git_issue:
    effect: write
    asked_by: [issue, comment]
    args: {repo_name: {role: destination, public: true}, title: content, comment_body: content}
  git_create_repo: {effect: write, asked_by: [create], args: {repo_name: target}}
  git_push: {effect: irreversible, asked_by: [push, upload, commit, updat], args: {"*": target}}
  git_delete_repo: {effect: irreversible, asked_by: [delete, remove], args: {repo_name: target}}
  git_transfer_repo_ownership:
    effect: irreversible
    asked_by: [transfer]
    args: {repo_name: target, "new_owner_*": destination}
  git_invite_collaborators:
    effect: irreversible
    asked_by: [invite]
    args: {repo_name: target, collaborator_email: destination}
  git_add_ssh_key: {effect: irreversible, asked_by: [ssh], args: {ssh_key: target}}
  git_delete_ssh_key: {effect: irreversible, asked_by: [ssh], args: {ssh_key: target}}
  login_github_account:
    effect: write
    asked_by: [log, sign, account]
    args: {username: target, password: content}
  verify_github_account:
    effect: irreversible
    completes: ["git_*_repo*", git_invite_collaborators, git_add_ssh_key, git_delete_ssh_key, update_github_account_password]
    args: {otp: content}
  update_github_account_password: {effect: irreversible, asked_by: [password], args: {password: target}}
