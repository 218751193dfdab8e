"""Print the starts of the events in iCalendar files, read with their own VTIMEZONEs."""

import sys
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import icalendar

for name in sys.argv[1:]:
    calendar: Any = icalendar.Calendar.from_ical(Path(name).read_bytes())
    zones = {str(z["TZID"]): z.to_tz(lookup_tzid=False) for z in calendar.walk("VTIMEZONE")}
    for event in calendar.walk("VEVENT"):
        assert not event.errors, event.errors
        assert all(key in event for key in ("UID", "DTSTAMP", "DTEND", "SUMMARY"))
        start = event["DTSTART"].dt
        if zone := event["DTSTART"].params.get("TZID"):
            start = start.replace(tzinfo=zones[zone]).astimezone(UTC)
        text = f"{start:%Y-%m-%dT%H:%MZ}" if isinstance(start, datetime) else str(start)
        print(f"{text}#{event['SEQUENCE']}")
