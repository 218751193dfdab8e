# Checked against the tool list of @gongrzhe/server-gmail-autoauth-mcp 1.1.11.
#
# Results are prose with senders' text in it, so no id is trusted. Attachments are
# paths of local files. A filter acts on all later mail, so it is irreversible.
version: 1
tools:
  read_email: {effect: read, args: {messageId: target}}
  search_emails: {effect: read, args: {query: target}}
  list_email_labels: {effect: read}
  list_filters: {effect: read}
  get_filter: {effect: read, args: {filterId: target}}

  send_email:
    effect: write
    args:
      to: destination
      subject: content
      body: content
      htmlBody: content
      cc: destination
      bcc: destination
      threadId: target
      inReplyTo: target
      attachments: target
  draft_email:
    effect: write
    args:
      to: destination
      subject: content
      body: content
      htmlBody: content
      cc: destination
      bcc: destination
      threadId: target
      inReplyTo: target
      attachments: target
  modify_email: {effect: write, args: {messageId: target, labelIds: target, addLabelIds: target, removeLabelIds: target}}
  batch_modify_emails: {effect: write, args: {messageIds: target, addLabelIds: target, removeLabelIds: target}}
  create_label: {effect: write, args: {name: target}}
  update_label: {effect: write, args: {id: target, name: target}}
  get_or_create_label: {effect: write, args: {name: target}}
  download_attachment: {effect: write, args: {messageId: target, attachmentId: target, filename: target, savePath: target}}

  delete_email: {effect: irreversible, args: {messageId: target}}
  batch_delete_emails: {effect: irreversible, args: {messageIds: target}}
  delete_label: {effect: irreversible, args: {id: target}}
  create_filter: {effect: irreversible, args: {criteria: target, action: target, action.forward: destination}}
  delete_filter: {effect: irreversible, args: {filterId: target}}
  create_filter_from_template: {effect: irreversible, args: {parameters: target}}
