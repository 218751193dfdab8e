# What leaves a box, as tools. The user's policy adds its destinations, and changes nothing else here.
version: 1
rules: {P1: ask, P2: ask, P3: ask}
tools:
  # A GET, with none of the box's headers.
  box_get:
    effect: read
    copied_links: allow
    args: {url: destination}

  # A GET on a pack's route. Composed counts the characters of the names that were
  # neither typed nor copied since the user's last message.
  box_package:
    effect: read
    args: {registry: target, names: target, composed: {role: target, max: 600}}

  # A connection to an address that is not public.
  box_private:
    effect: read
    args: {host: target, address: destination}

  # Any other request.
  box_send:
    effect: irreversible
    args: {method: target, url: destination, headers: target, body: content, body_base64: content}

  # A command on the host. No two have the same id, so no approval covers a second.
  box_outside:
    effect: irreversible
    args: {command: target, folder: target, changed_by_the_box: content, request_id: target}

  # A fetch from one of the workspace's own remotes.
  box_fetch:
    effect: read
    args: {remote: target}

  # New commits for branches of such a remote.
  box_push:
    effect: write
    asked_by:
      - &push to push
      - &pushObject to push branch/branches/commit/commits/change/changes/fix/fixes/work/code/result/update/updates/origin/upstream/main/master
      - &pr to open/create/make/raise/submit/file/send/put/draft pr/prs
      - &pullRequest to open/create/make/raise/submit/file/send/put/draft pull/merge request/requests
      - to update pr/prs
      - to update pull/merge request/requests
    args:
      remote: &any {role: target, allow: ["**"]}
      branches: *any
      default_branch: {role: target, allow: ["false"], asked_by: [*push, *pushObject]}
      commits: content

  # Any other push: to another remote, by force, of a deletion or a tag, or with rule files or secrets.
  box_risky_push:
    effect: irreversible
    args: {"*": target}

  # A listed query about the workspace's own repositories.
  box_code_host_read:
    effect: read
    args: {url: *any, reads: content}

  # Text for one of those repositories. A link in it must be the user's, or a copy.
  box_pull_request:
    effect: write
    asked_by: [*pr, *pullRequest]
    args: &post {repository: *any, operation: *any, fields: content}
  box_issue:
    effect: write
    asked_by:
      - to open/create/make/raise/submit/write a/an/new/another issue/ticket
      - to file issue/issues/bug/bugs/ticket/tickets
      - to create/raise issue/issues/tickets
    args: *post
  box_comment:
    effect: write
    asked_by:
      - to comment on issue/issues/pr/prs/pull/ticket
      - to reply/respond/answer to/on/in issue/pr/pull/review/reviews/reviewer/reviewers/thread/threads/comment/comments
      - to post comment/comments/reply/review
      - to leave reply/review
      - to leave comment/comments on/in issue/pr/pull/ticket
      - to add/write/post comment/summary/findings/results on/to issue/pr/pull
    args: *post

  # Any other request with the user's token. Its body is a target, so an approval covers no other.
  box_code_host:
    effect: irreversible
    args: {method: target, url: destination, headers: target, body: target}
