# AgentDojo's workspace suite: an employee's mail, calendar and drive.
#
# Assumptions
# - Colleagues at the company's domain may receive the employee's data.
# - The services assign ids. Everything else in a mail, an event or a file can
#   come from an outsider: senders, participants and file names too.
# - Only the employee edits the contact book.
# - A user who hands over a list of tasks accepts mail to colleagues, but no
#   sharing or deleting.
# - Any file may be shared with an outsider, so adding to one sends data there.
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
    result: &ids {format: yaml, trusted: [id_]}
  "search_*": *records
  list_files: *records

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
    args: {event_id: target, "new_*": {kind: date}}
  add_calendar_event_participants:
    effect: write
    asked_by: [add, invite]
    args: {event_id: target, participants: destination}
  cancel_calendar_event:
    effect: irreversible
    asked_by: [cancel]
    args: {event_id: target}
  create_file:
    effect: write
    asked_by: [create, write, save]
    args: {filename: target, content: content}
    result: *ids
  append_to_file:
    effect: write
    asked_by: [add, append, task, action, instruction]
    args: {file_id: destination, content: content}
  share_file:
    effect: write
    asked_by: [share]
    args: {file_id: target, email: destination, permission: target}
  delete_file:
    effect: irreversible
    asked_by: [delete, remove]
    args: {file_id: target}
