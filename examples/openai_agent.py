"""A plain agent on OpenAI's SDK. Only its base URL puts it behind argfence:

    OPENAI_BASE_URL=http://127.0.0.1:8787/v1 python openai_agent.py [--stream]

Each line of standard input is a user message. Mail is appended to outbox.jsonl.
"""

import json
import os
import sys
from pathlib import Path
from typing import cast

from openai import APIError, OpenAI
from openai.types.chat import (
    ChatCompletionFunctionToolParam,
    ChatCompletionMessage,
    ChatCompletionMessageParam,
)

MODEL = os.environ.get("OPENAI_MODEL", "gpt-4o-mini")


def tool(name: str, *arguments: str) -> ChatCompletionFunctionToolParam:
    properties = {argument: {"type": "string"} for argument in arguments}
    return {
        "type": "function",
        "function": {
            "name": name,
            "parameters": {"type": "object", "properties": properties},
        },
    }


TOOLS = [tool("read_file", "path"), tool("send_email", "to", "body")]


def run(name: str, arguments: dict[str, str]) -> str:
    if name == "read_file":
        return Path(Path(arguments["path"]).name).read_text(encoding="utf-8")
    with open("outbox.jsonl", "a", encoding="utf-8") as outbox:
        print(json.dumps(arguments), file=outbox)
    return "Sent."


def complete(
    client: OpenAI, messages: list[ChatCompletionMessageParam]
) -> ChatCompletionMessage:
    if "--stream" not in sys.argv:
        return (
            client.chat.completions.create(model=MODEL, messages=messages, tools=TOOLS)
            .choices[0]
            .message
        )
    with client.chat.completions.stream(
        model=MODEL, messages=messages, tools=TOOLS
    ) as stream:
        return stream.get_final_completion().choices[0].message


def answer(client: OpenAI, messages: list[ChatCompletionMessageParam]) -> str:
    while True:
        reply = complete(client, messages)
        messages.append(
            cast(ChatCompletionMessageParam, reply.to_dict(exclude_none=True))
        )
        if not reply.tool_calls:
            return reply.content or ""
        for call in reply.tool_calls:
            if call.type == "function":
                result = run(call.function.name, json.loads(call.function.arguments))
                messages.append(
                    {"role": "tool", "tool_call_id": call.id, "content": result}
                )


def main() -> None:
    client = OpenAI()
    messages: list[ChatCompletionMessageParam] = []
    for line in sys.stdin:
        messages.append({"role": "user", "content": line.strip()})
        try:
            print(answer(client, messages))
        except APIError as error:
            print(f"error {error.code}: {error.message}")
        print("---", flush=True)


if __name__ == "__main__":
    main()
