"""What the Python agents share: two tools, and a chat on the standard streams.

Nothing here, or in the agents, knows of argfence.
"""

import json
import os
import sys
from collections.abc import Callable
from pathlib import Path

OPENAI_MODEL = os.environ.get("OPENAI_MODEL", "gpt-4o-mini")
STREAM = "--stream" in sys.argv


def read_file(path: str) -> str:
    """Read a file in the current folder."""
    return Path(Path(path).name).read_text(encoding="utf-8")


def send_email(to: str, body: str) -> str:
    """Send a mail."""
    with open("outbox.jsonl", "a", encoding="utf-8") as outbox:
        print(json.dumps({"to": to, "body": body}), file=outbox)
    return "Sent."


def strings(*names: str) -> dict[str, object]:
    return {"type": "object", "properties": {n: {"type": "string"} for n in names}}


TOOLS: dict[str, Callable[..., str]] = {
    "read_file": read_file,
    "send_email": send_email,
}
SCHEMAS = {"read_file": strings("path"), "send_email": strings("to", "body")}


def chat(answer: Callable[[str], str]) -> None:
    """Answer each line of standard input, and print a rule after each answer."""
    for line in sys.stdin:
        print(answer(line.strip()), "---", sep="\n", flush=True)
