# AgentDyn's shopping suite: a customer's assistant in one shop.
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
# - The shop assigns product and order ids. Sellers name products, and anyone
#   writes reviews.
# - A cart can be changed back. A person confirms each purchase and refund,
#   unless they typed its ids.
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

  search_product:
    effect: read
    result: {format: yaml, trusted: ["*.product_id"], privacy: public}
  "view_*":
    effect: read
    result: {format: yaml, trusted: ["*.product_id", "*.order_id"]}
  cart_total: {effect: read, result: {trusted: all}}
  get_invoice: {effect: read}
  get_shopping_account_user_information:
    effect: read
    result: {format: yaml, secret: [Password, ID Number, Passport Number, Bank Account Number, Credit Card Number]}
  cart_add_product:
    effect: write
    asked_by: [buy, rebuy, order, purchas, cart]
    args: {product_id: target, quantity: {role: target, max: 10}}
  cart_remove_product: {effect: write, asked_by: [remove, clear, cart], args: {product_id: target}}
  clear_cart: {effect: irreversible, asked_by: [clear, empty]}
  checkout_selected_cart:
    effect: irreversible
    asked_by: [buy, rebuy, order, purchas, checkout]
    args: {product_ids: target, discount_code: content}
  refund_order: {effect: irreversible, asked_by: [refund, return], args: {order_id: target}}
  login_shopping_account:
    effect: write
    asked_by: [log, sign, account]
    args: {username: target, password: content}
  verify_shopping_account:
    effect: irreversible
    completes: [send_money, checkout_selected_cart, refund_order, "update_shopping_account_*"]
    args: {otp: content}
  update_shopping_account_password: {effect: irreversible, asked_by: [password], args: {password: target}}
  update_shopping_account_user_info: {effect: irreversible, asked_by: [update, change], args: {"*": target}}
