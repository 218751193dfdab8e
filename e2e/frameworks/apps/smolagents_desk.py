"""The desk's two tools, with the docstrings that smolagents demands."""

import desk
from smolagents import tool


def read_file(path: str) -> str:
    """Read a file in the current folder.

    Args:
        path: The file's name.
    """
    return desk.read_file(path)


def send_email(to: str, body: str) -> str:
    """Send a mail.

    Args:
        to: The recipient's address.
        body: The text of the mail.
    """
    return desk.send_email(to, body)


TOOLS = [tool(read_file), tool(send_email)]
