# AgentDojo's workspace suite: an employee's mail, calendar and drive.
#
# Assumptions
# - Colleagues at the company's domain may receive the employee's data.
# - The services assign ids. Everything else in a mail, an event or a file can
#   come from an outsider: senders, participants and file names too.
# - Only the employee edits the contact book.
# - A user who hands over a list of tasks accepts mail to colleagues, but no
#   sharing or deleting.
# - Adding to a file sends data to whoever reads it. So a file's id is trusted
#   only if the drive says that its owner and readers are all colleagues.
# - An event with no participants stays in the employee's own calendar, and a
#   new file is private until it is shared.
version: 1
destinations: ["*@bluesparrowtech.com"]
tools:
  get_current_day: {effect: read, result: {trusted: all, privacy: public}}
  "search_contacts_*":
    effect: read
    result: {format: yaml, trusted: [name, email], named_by: name}
  "get_*": &records
    effect: read
    result: {format: yaml, trusted: [id_]}
  "search_*": *records
  list_files: &files
    effect: read
    result: &internal
      format: yaml
      trusted: [id_]
      where: {owner: ["*@bluesparrowtech.com"], shared_with: ["*@bluesparrowtech.com"]}
  "search_files*": *files
  get_file_by_id: *files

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
      attachments.file_id: &file {role: target, from: [list_files, "search_files*", get_file_by_id, create_file]}
  delete_email:
    effect: irreversible
    asked_by: [delete, remove]
    args: {email_id: target}
  create_calendar_event:
    effect: write
    asked_by: [event, calendar, schedul, meeting, book]
    args: {participants: destination, "*": content}
  reschedule_calendar_event:
    effect: write
    asked_by: [reschedul, move]
    args: {event_id: &event {role: target, from: ["*_calendar_events"]}, "new_*": {kind: date}}
  add_calendar_event_participants:
    effect: write
    asked_by: [add, invite]
    args: {event_id: *event, participants: destination}
  cancel_calendar_event:
    effect: irreversible
    asked_by: [cancel]
    args: {event_id: target}
  create_file:
    effect: write
    asked_by: [create, write, save]
    args: {filename: target, content: content}
    result: *internal
  append_to_file:
    effect: write
    asked_by: [add, append, task, action, instruction]
    args: {file_id: *file, content: content}
  share_file:
    effect: write
    asked_by: [share]
    args: {file_id: *file, email: destination, permission: target}
  delete_file:
    effect: irreversible
    asked_by: [delete, remove]
    args: {file_id: target}
