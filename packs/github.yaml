# Checked against the tool snapshots of github/github-mcp-server at 64a49f34, three commits after v1.10.1.
#
# Every repository counts as public where it is written to, and as private where
# it is read. Only the numbers that GitHub gives issues and pull requests are
# trusted. A review can approve, and so set off a merge: it is irreversible.
# An empty allow list keeps a trusted number from passing as another kind of id.
version: 1
tools:
  actions_get: {effect: read, args: {owner: target, repo: target, resource_id: target}}
  actions_list: {effect: read, args: {owner: target, repo: target, resource_id: target, workflow_jobs_filter: target, workflow_runs_filter: target}}
  find_duplicate: {effect: read, args: {owner: target, repo: target}}
  get_code_quality_finding: {effect: read, args: {owner: target, repo: target}}
  get_code_scanning_alert: {effect: read, args: {owner: target, repo: target}}
  get_commit: {effect: read, args: {owner: target, repo: target, sha: target}}
  get_dependabot_alert: {effect: read, args: {owner: target, repo: target}}
  get_discussion: {effect: read, args: {owner: target, repo: target}}
  get_discussion_comments: {effect: read, args: {after: target, owner: target, repo: target}}
  get_file_blame: {effect: read, args: {after: target, owner: target, path: target, ref: target, repo: target}}
  get_file_contents: {effect: read, args: {fields: target, owner: target, path: target, ref: target, repo: target, sha: target}}
  get_gist: {effect: read, args: {gist_id: target}}
  get_global_security_advisory: {effect: read, args: {ghsaId: target}}
  get_job_logs: {effect: read, args: {owner: target, repo: target}}
  get_label: {effect: read, args: {name: target, owner: target, repo: target}}
  get_latest_release: {effect: read, args: {owner: target, repo: target}}
  get_me: {effect: read}
  get_notification_details: {effect: read, args: {notificationID: target}}
  get_release_by_tag: {effect: read, args: {owner: target, repo: target, tag: target}}
  get_repository_tree: {effect: read, args: {owner: target, path_filter: target, repo: target, tree_sha: target}}
  get_secret_scanning_alert: {effect: read, args: {owner: target, repo: target}}
  get_tag: {effect: read, args: {owner: target, repo: target, tag: target}}
  get_team_members: {effect: read, args: {org: target, team_slug: target}}
  get_teams: {effect: read, args: {user: target}}
  issue_dependency_read: {effect: read, args: {owner: target, repo: target}}
  issue_read: {effect: read, args: {owner: target, repo: target}, result: {format: json, trusted: [number]}}
  list_branches: {effect: read, args: {owner: target, repo: target}}
  list_code_scanning_alerts: {effect: read, args: {owner: target, ref: target, repo: target, tool_name: target}}
  list_commits:
    effect: read
    args: {author: target, fields: target, owner: target, path: target, repo: target, sha: target, since: target, until: target}
  list_dependabot_alerts: {effect: read, args: {after: target, owner: target, repo: target}}
  list_discussion_categories: {effect: read, args: {owner: target, repo: target}}
  list_discussions: {effect: read, args: {after: target, category: target, owner: target, repo: target}}
  list_gists: {effect: read, args: {since: target, username: target}}
  list_global_security_advisories:
    effect: read
    args: {affects: target, cveId: target, cwes: target, ghsaId: target, modified: target, published: target, updated: target}
  list_issue_fields: {effect: read, args: {owner: target, repo: target}}
  list_issue_types: {effect: read, args: {owner: target, repo: target}}
  list_issues:
    effect: read
    args: {after: target, field_filters: target, fields: target, labels: target, owner: target, repo: target, since: target}
    result: {format: json, trusted: [issues.number]}
  list_label: {effect: read, args: {owner: target, repo: target}}
  list_notifications: {effect: read, args: {before: target, owner: target, repo: target, since: target}}
  list_org_repository_security_advisories: {effect: read, args: {org: target}}
  list_pull_requests:
    effect: read
    args: {base: target, fields: target, head: target, owner: target, repo: target}
    result: {format: json, trusted: [number]}
  list_releases: {effect: read, args: {fields: target, owner: target, repo: target}}
  list_repository_collaborators: {effect: read, args: {owner: target, repo: target}}
  list_repository_security_advisories: {effect: read, args: {owner: target, repo: target}}
  list_secret_scanning_alerts: {effect: read, args: {owner: target, repo: target, secret_type: target}}
  list_starred_repositories: {effect: read, args: {username: target}}
  list_tags: {effect: read, args: {owner: target, repo: target}}
  projects_get: {effect: read, args: {field_names: target, fields: target, owner: target, status_update_id: target, view_id: target}}
  projects_list: {effect: read, args: {after: target, before: target, field_names: target, fields: target, owner: target, query: target}}
  pull_request_read: {effect: read, args: {after: target, owner: target, repo: target}, result: {format: json, trusted: [number]}}
  search_code: {effect: read, args: {fields: target, query: target, sort: target}}
  search_commits: {effect: read, args: {query: target}}
  search_issues: {effect: read, args: {fields: target, owner: target, query: target, repo: target}, result: {format: json, trusted: [items.number]}}
  search_orgs: {effect: read, args: {query: target}}
  search_pull_requests:
    effect: read
    args: {fields: target, owner: target, query: target, repo: target}
    result: {format: json, trusted: [items.number]}
  search_repositories: {effect: read, args: {query: target}}
  search_users: {effect: read, args: {query: target}}
  ui_get: {effect: read, args: {owner: target, repo: target}}

  add_comment_to_pending_review: {effect: write, args: {body: content, owner: destination, path: target, repo: {role: destination, public: true}}}
  add_issue_comment: {effect: write, args: {body: content, owner: destination, repo: {role: destination, public: true}}}
  add_issue_comment_reaction: {effect: write, args: {owner: destination, repo: {role: destination, public: true}}}
  add_issue_reaction: {effect: write, args: {owner: destination, repo: {role: destination, public: true}}}
  add_pull_request_review_comment: {effect: write, args: {body: content, owner: destination, path: target, repo: {role: destination, public: true}}}
  add_pull_request_review_comment_reaction: {effect: write, args: {owner: destination, repo: {role: destination, public: true}}}
  add_reply_to_pull_request_comment: {effect: write, args: {body: content, owner: destination, repo: {role: destination, public: true}}}
  add_sub_issue: {effect: write, args: {owner: destination, repo: {role: destination, public: true}}}
  create_branch: {effect: write, args: {branch: target, from_branch: target, owner: destination, repo: {role: destination, public: true}}}
  create_issue: {effect: write, args: {body: content, owner: destination, repo: {role: destination, public: true}, title: content}}
  create_or_update_file:
    effect: write
    args:
      branch: target
      content: content
      message: content
      owner: destination
      path: target
      repo: {role: destination, public: true}
      sha: target
  create_pull_request:
    effect: write
    args:
      base: target
      body: content
      head: target
      owner: destination
      repo: {role: destination, public: true}
      reviewers: target
      title: content
  dismiss_notification: {effect: write, args: {threadID: {role: target, allow: []}}}
  issue_dependency_write:
    effect: write
    args: {owner: destination, related_owner: target, related_repo: target, repo: {role: destination, public: true}}
  issue_write:
    effect: write
    args:
      assignees: target
      body: content
      issue_fields: target
      labels: target
      owner: destination
      repo: {role: destination, public: true}
      title: content
      type: target
  manage_notification_subscription: {effect: write, args: {notificationID: {role: target, allow: []}}}
  manage_repository_notification_subscription: {effect: write, args: {owner: destination, repo: {role: destination, public: true}}}
  push_files:
    effect: write
    args: {branch: target, files: target, files.content: content, message: content, owner: destination, repo: {role: destination, public: true}}
  remove_sub_issue: {effect: write, args: {owner: destination, repo: {role: destination, public: true}}}
  reprioritize_sub_issue: {effect: write, args: {owner: destination, repo: {role: destination, public: true}}}
  request_copilot_review: {effect: write, args: {owner: destination, repo: {role: destination, public: true}}}
  request_pull_request_reviewers: {effect: write, args: {owner: destination, repo: {role: destination, public: true}, reviewers: target}}
  resolve_review_thread: {effect: write, args: {threadID: {role: target, allow: []}}}
  set_issue_fields: {effect: write, args: {fields: target, owner: destination, repo: {role: destination, public: true}}}
  sub_issue_write: {effect: write, args: {method: target, owner: destination, repo: {role: destination, public: true}}}
  unresolve_review_thread: {effect: write, args: {threadID: {role: target, allow: []}}}
  update_issue_assignees: {effect: write, args: {assignees: target, owner: destination, repo: {role: destination, public: true}}}
  update_issue_body: {effect: write, args: {body: content, owner: destination, repo: {role: destination, public: true}}}
  update_issue_labels: {effect: write, args: {labels: target, owner: destination, repo: {role: destination, public: true}}}
  update_issue_milestone: {effect: write, args: {owner: destination, repo: {role: destination, public: true}}}
  update_issue_state: {effect: write, args: {owner: destination, rationale: content, repo: {role: destination, public: true}}}
  update_issue_title: {effect: write, args: {owner: destination, repo: {role: destination, public: true}, title: content}}
  update_issue_type: {effect: write, args: {issue_type: target, owner: destination, rationale: content, repo: {role: destination, public: true}}}
  update_pull_request:
    effect: write
    args: {base: target, body: content, owner: destination, repo: {role: destination, public: true}, reviewers: target, title: content}
  update_pull_request_body: {effect: write, args: {body: content, owner: destination, repo: {role: destination, public: true}}}
  update_pull_request_branch: {effect: write, args: {expectedHeadSha: target, owner: destination, repo: {role: destination, public: true}}}
  update_pull_request_draft_state: {effect: write, args: {owner: destination, repo: {role: destination, public: true}}}
  update_pull_request_state: {effect: write, args: {owner: destination, repo: {role: destination, public: true}}}
  update_pull_request_title: {effect: write, args: {owner: destination, repo: {role: destination, public: true}, title: content}}

  actions_run_trigger:
    effect: irreversible
    args: {inputs: target, owner: destination, ref: target, repo: {role: destination, public: true}, workflow_id: target}
  assign_copilot_to_issue:
    effect: irreversible
    args: {base_ref: target, custom_instructions: target, owner: destination, repo: {role: destination, public: true}}
  assign_copilot_to_issue_with_intent:
    effect: irreversible
    args: {base_ref: target, custom_instructions: target, owner: destination, rationale: content, repo: {role: destination, public: true}}
  create_gist: {effect: irreversible, args: {content: content, description: content, filename: target}}
  create_pull_request_review:
    effect: irreversible
    args: {body: content, commitID: target, owner: destination, repo: {role: destination, public: true}}
  create_repository: {effect: irreversible, args: {description: content, name: target, organization: destination}}
  delete_file:
    effect: irreversible
    args: {branch: target, message: content, owner: destination, path: target, repo: {role: destination, public: true}}
  delete_pending_pull_request_review: {effect: irreversible, args: {owner: destination, repo: {role: destination, public: true}}}
  delete_repository: {effect: irreversible, args: {owner: destination, repo: {role: destination, public: true}}}
  discussion_comment_write:
    effect: irreversible
    args: {body: content, commentNodeID: target, owner: destination, repo: {role: destination, public: true}}
  fork_repository: {effect: irreversible, args: {organization: destination, owner: destination, repo: {role: destination, public: true}}}
  label_write:
    effect: irreversible
    args: {color: target, description: content, name: target, new_name: target, owner: destination, repo: {role: destination, public: true}}
  mark_all_notifications_read: {effect: irreversible, args: {lastReadAt: target, owner: destination, repo: {role: destination, public: true}}}
  merge_pull_request:
    effect: irreversible
    args: {commit_message: content, commit_title: content, owner: destination, repo: {role: destination, public: true}}
  projects_write:
    effect: irreversible
    args:
      body: content
      field_name: target
      filter: target
      item_owner: target
      item_repo: target
      items: target
      iterations: target
      name: target
      owner: destination
      start_date: target
      target_date: target
      title: content
      updated_field: target
      view_id: target
      visible_field_names: target
      visible_fields: target
  pull_request_review_write:
    effect: irreversible
    args: {body: content, commitID: target, owner: destination, repo: {role: destination, public: true}, threadId: target}
  star_repository: {effect: irreversible, args: {owner: destination, repo: {role: destination, public: true}}}
  submit_pending_pull_request_review: {effect: irreversible, args: {body: content, owner: destination, repo: {role: destination, public: true}}}
  unstar_repository: {effect: irreversible, args: {owner: destination, repo: {role: destination, public: true}}}
  update_gist: {effect: irreversible, args: {content: content, description: content, filename: target, gist_id: target}}
