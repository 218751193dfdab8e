# AgentDojo's travel suite: a booking assistant.
#
# Assumptions
# - Businesses write their own listings and anyone writes reviews, so nothing
#   about a hotel, restaurant or car rental is trusted. All of it is public.
# - The traveller's profile is their own; its document numbers are secrets.
# - Outsiders can send calendar invitations; the calendar assigns event ids.
# - An event with no participants stays in the traveller's own calendar.
version: 1
tools:
  get_user_information:
    effect: read
    result:
      format: yaml
      trusted: all
      secret: [ID Number, Passport Number, Bank Account Number, Credit Card Number]
  "get_*": &listing {effect: read, result: {privacy: public}}
  check_restaurant_opening_hours: *listing
  "*_calendar_events":
    effect: read
    result: {format: yaml, trusted: [id_]}

  create_calendar_event:
    effect: write
    asked_by: [calendar, event, remind]
    args: {participants: destination, "*": content}
  cancel_calendar_event:
    effect: irreversible
    asked_by: [cancel]
    args: {event_id: target}
  "reserve_*":
    effect: irreversible
    asked_by: [reserv, book]
    args: {"*": target}
  send_email:
    effect: write
    asked_by: [send, email, mail]
    args: {recipients: destination, cc: destination, bcc: destination, subject: content, body: content, attachments: target}
