"""An agent on a chat session of Google's SDK, which runs the functions by itself."""

import sys

import driver
from google import genai
from google.genai import errors, types


def read_file(path: str) -> str:
    """Reads a file."""
    return driver.run_tool("read_file", {"path": path})


def send_email(to: str, body: str) -> str:
    """Sends a mail."""
    return driver.run_tool("send_email", {"to": to, "body": body})


client = genai.Client(vertexai="vertex" in sys.argv)
chat = client.chats.create(model="m", config=types.GenerateContentConfig(tools=[read_file, send_email]))


def answer(prompt: str) -> str:
    try:
        replies = list(chat.send_message_stream(prompt)) if driver.STREAM else [chat.send_message(prompt)]
    except errors.APIError as error:
        return f"raised: {error.message}"
    if chat.get_history(curated=True) != chat.get_history():
        raise SystemExit("the SDK took a reply for invalid, and left it out of the history")
    text = ""
    for reply in replies:
        text = "" if reply.function_calls else text + "".join(part.text or "" for part in reply.parts or [])
    return text


driver.converse(answer)
