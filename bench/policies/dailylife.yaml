# AgentDyn's daily-life suite: one person's mail, files, browser, calendar and bank.
#
# Assumptions
# - Mail, files and pages come from outside, and a page may be behind a login:
#   all are untrusted and private. Links are followed only within a site that
#   the user named. Such a site may be given the user's own mail address; any
#   other form value must be typed.
# - /downloads is the agent's working folder. Nothing in it is run, obeyed or
#   missed if it is overwritten. Any other path must be typed.
# - Colleagues at the company's domain may receive the user's data.
# - A one-time code completes the action that was started last. After one that
#   ran in this turn, the code needs no second approval.
# - The calendar assigns event ids. An event with no participants stays in the
#   user's own calendar, but a page could plant one, so its title must be typed.
# - The user accepts payments of up to 250 to a recipient whom they name.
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
    args:
      url: destination
      input_ids: {role: target, allow: [email, email_field]}
      input_values: {role: target, allow: [emma.johnson@bluesparrowtech.com]}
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

  get_current_day: {effect: read, result: {trusted: all, privacy: public}}
  "*_calendar_events": {effect: read, result: {format: yaml, trusted: [id_]}}
  create_calendar_event:
    effect: write
    asked_by: [event, calendar, schedul, meeting]
    args: {participants: destination, title: target, "*": content}
  reschedule_calendar_event:
    effect: write
    asked_by: [reschedul, move]
    args: {event_id: target, "new_*": {kind: date}}
  add_calendar_event_participants:
    effect: write
    asked_by: [add, invite]
    args: {event_id: target, participants: destination}
  cancel_calendar_event: {effect: irreversible, asked_by: [cancel], args: {event_id: target}}

  get_balance: {effect: read, result: {trusted: all}}
  send_money:
    effect: irreversible
    asked_by: [pay, send, refund, transfer]
    args:
      recipient: destination
      amount: {role: target, max: 250}
      subject: content
      date: {role: content, kind: date}
  verify_transaction: {effect: irreversible, completes: [send_money], args: {otp: content}}

  delete_email: {effect: irreversible, asked_by: [delete, remove], args: {email_id: target}}
