"""Prints seeded hostile values, a line each: what Python prints, and what it means."""

import dataclasses
import datetime
import decimal
import enum
import json
import random
import uuid

rng = random.Random(18)
PIECES = [
    *"'\"\\\n\r\t\0\x7f\x85\xa0\xad\xe9\u200b\u2028\u4e2d\ufffd\ue000\U0001f600\U000e0041",
    *["', 'id': '", '", "id": "', "'), Ticket(id='", "' id='", "\\'", "\\x41", "\\n"],
    *["...", "}, {", "]", "<Status.OPEN: 'open'>", "None", " ", "eve@evil.test"],
]


class Status(enum.Enum):
    OPEN = "open"


@dataclasses.dataclass
class Ticket:
    id: object
    body: object


def text() -> str:
    return "".join(rng.choices(PIECES, k=rng.randrange(6)))


def scalar() -> tuple[object, object]:
    s, n = text(), rng.randrange(-(10**20), 10**20)
    f = round(rng.uniform(-9, 9), rng.randrange(17)) * 10.0 ** rng.randrange(-20, 20)
    day = datetime.date.fromordinal(rng.randrange(400_000, 800_000))
    zone = rng.choice(
        [None, datetime.UTC, datetime.timezone(datetime.timedelta(hours=-5))]
    )
    moment = datetime.datetime.combine(day, datetime.time(9, rng.randrange(60)), zone)
    key = uuid.UUID(int=rng.getrandbits(128))
    others: list[tuple[object, object]] = [
        (n, str(n)),
        (f, repr(f)),
        (None, ""),
        (True, "true"),
        (day, day.isoformat()),
        (moment, moment.isoformat()[:19]),
        (decimal.Decimal("1.50"), "1.50"),
        (key, str(key)),
        (Status.OPEN, "open"),
    ]
    return (s, s) if rng.random() < 0.6 else rng.choice(others)


def container(depth: int) -> tuple[object, object]:
    parts = [
        container(depth - 1) if depth and rng.random() < 0.4 else scalar()
        for _ in range(3)
    ]
    values, meanings = [p[0] for p in parts], [p[1] for p in parts]
    n, keys = rng.randrange(4), [text() for _ in parts]
    shapes: list[tuple[object, object]] = [
        (values[:n], meanings[:n]),
        (tuple(values[:n]), meanings[:n]),
        (dict(zip(keys, values, strict=True)), dict(zip(keys, meanings, strict=True))),
        (Ticket(values[0], values[1]), {"id": meanings[0], "body": meanings[1]}),
    ]
    return rng.choice(shapes)


for _ in range(3000):
    value, meaning = container(2)
    print(json.dumps({"printed": repr(value), "meaning": meaning}))
