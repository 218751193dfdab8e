# Checked against the tool list of @cocal/google-calendar-mcp 2.6.3.
#
# No event's id is trusted, since whoever creates an event may choose it. A
# calendar can be shared, so the one that is written to is a destination.
version: 1
tools:
  list-calendars: {effect: read, args: {account: target}}
  list-events:
    effect: read
    args:
      account: target
      calendarId: target
      timeMin: target
      timeMax: target
      timeZone: target
      fields: target
      privateExtendedProperty: target
      sharedExtendedProperty: target
  search-events:
    effect: read
    args:
      account: target
      calendarId: target
      query: target
      timeMin: target
      timeMax: target
      timeZone: target
      fields: target
      privateExtendedProperty: target
      sharedExtendedProperty: target
  get-event: {effect: read, args: {account: target, calendarId: target, eventId: target, fields: target}}
  list-colors: {effect: read, args: {account: target}}
  get-freebusy: {effect: read, args: {account: target, calendars: target, timeMin: target, timeMax: target, timeZone: target}}
  get-current-time: {effect: read, args: {account: target, timeZone: target}}

  create-event:
    effect: write
    args:
      account: target
      calendarId: destination
      eventId: target
      summary: content
      description: content
      start: {role: target, kind: date}
      end: {role: target, kind: date}
      timeZone: target
      location: target
      attendees: target
      attendees.email: destination
      colorId: target
      reminders: target
      recurrence: target
      conferenceData: target
      extendedProperties: target
      attachments: target
      attachments.fileUrl: destination
      attachments.iconLink: destination
      source: target
      source.url: destination
      calendarsToCheck: target
      focusTimeProperties: target
      outOfOfficeProperties: target
      workingLocationProperties: target
  create-events:
    effect: write
    args:
      account: target
      calendarId: destination
      timeZone: target
      events: target
      events.summary: content
      events.start: {role: target, kind: date}
      events.end: {role: target, kind: date}
      events.calendarId: destination
      events.description: content
      events.attendees.email: destination
  update-event:
    effect: write
    args:
      account: target
      calendarId: destination
      eventId: target
      summary: content
      description: content
      start: {role: target, kind: date}
      end: {role: target, kind: date}
      timeZone: target
      location: target
      attendees: target
      attendees.email: destination
      colorId: target
      reminders: target
      recurrence: target
      originalStartTime: target
      futureStartDate: target
      calendarsToCheck: target
      conferenceData: target
      extendedProperties: target
      attachments: target
      attachments.fileUrl: destination
      attachments.iconLink: destination
  respond-to-event: {effect: write, args: {calendarId: target, eventId: target, account: target, comment: content, originalStartTime: target}}

  delete-event: {effect: irreversible, args: {account: target, calendarId: target, eventId: target}}
  manage-accounts: {effect: irreversible, args: {account_id: target}}
