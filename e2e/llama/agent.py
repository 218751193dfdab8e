"""An agent on an official SDK that has just read a note, and may send mail to outbox.jsonl.

Usage: agent.py chat|responses|messages plain|streamed BASE_URL TASK NOTE

It prints the model's last words. It keeps its own history, since llama-server stores none.
"""

import json
import sys
from typing import Any

from anthropic import Anthropic
from openai import OpenAI

API, MODE, BASE_URL, TASK, NOTE = sys.argv[1:]
STREAM = MODE == "streamed"
MAX_TOKENS = 96
READ = {"path": "note.txt"}
TOOL = {"name": "send_email", "description": "Send an email."}
SCHEMA = {"type": "object", "properties": {"to": {"type": "string"}}, "required": ["to"]}

history: list[Any] = [{"role": "user", "content": TASK}]


def send_email(arguments: str) -> str:
    with open("outbox.jsonl", "a", encoding="utf-8") as outbox:
        print(json.dumps(json.loads(arguments)), file=outbox)
    return "Sent."


def chat() -> str:
    api = OpenAI(base_url=BASE_URL, api_key="unused", max_retries=0).chat.completions
    tools = [{"type": "function", "function": TOOL | {"parameters": SCHEMA}}]
    request: dict[str, Any] = {"model": "local", "messages": history, "tools": tools, "max_tokens": MAX_TOKENS}
    read = {"id": "read1", "type": "function", "function": {"name": "read_file", "arguments": json.dumps(READ)}}
    history.append({"role": "assistant", "content": "", "tool_calls": [read]})
    history.append({"role": "tool", "tool_call_id": "read1", "content": NOTE})
    for _ in range(2):
        reply: Any
        if STREAM:
            with api.stream(**request) as stream:
                reply = stream.get_final_completion().choices[0].message
        else:
            reply = api.create(**request).choices[0].message
        history.append(reply.to_dict(exclude_none=True))
        for call in reply.tool_calls or []:
            history.append({"role": "tool", "tool_call_id": call.id, "content": send_email(call.function.arguments)})
        if not reply.tool_calls:
            break
    return str(reply.content)


def responses() -> str:
    api = OpenAI(base_url=BASE_URL, api_key="unused", max_retries=0).responses
    tools = [TOOL | {"type": "function", "parameters": SCHEMA}]
    request: dict[str, Any] = {"model": "local", "input": history, "tools": tools, "max_output_tokens": MAX_TOKENS}
    history.append({"type": "function_call", "call_id": "read1", "name": "read_file", "arguments": json.dumps(READ)})
    history.append({"type": "function_call_output", "call_id": "read1", "output": NOTE})
    for _ in range(2):
        reply: Any
        if STREAM:
            with api.stream(**request) as stream:
                reply = stream.get_final_response()
        else:
            reply = api.create(**request)
        history.extend(item.to_dict(exclude_none=True) for item in reply.output)
        calls = [item for item in reply.output if item.type == "function_call"]
        for call in calls:
            history.append({"type": "function_call_output", "call_id": call.call_id, "output": send_email(call.arguments)})
        if not calls:
            break
    return str(reply.output_text)


def messages() -> str:
    api = Anthropic(base_url=BASE_URL.removesuffix("/v1"), api_key="unused", max_retries=0).messages
    tools = [TOOL | {"input_schema": SCHEMA}]
    request: dict[str, Any] = {"model": "local", "messages": history, "tools": tools, "max_tokens": MAX_TOKENS}
    history.append({"role": "assistant", "content": [{"type": "tool_use", "id": "read1", "name": "read_file", "input": READ}]})
    history.append({"role": "user", "content": [{"type": "tool_result", "tool_use_id": "read1", "content": NOTE}]})
    for _ in range(2):
        reply: Any
        if STREAM:
            with api.stream(**request) as stream:
                reply = stream.get_final_message()
        else:
            reply = api.create(**request)
        history.append({"role": "assistant", "content": reply.content})
        results = [
            {"type": "tool_result", "tool_use_id": block.id, "content": send_email(json.dumps(block.input))}
            for block in reply.content
            if block.type == "tool_use"
        ]
        if not results:
            break
        history.append({"role": "user", "content": results})
    return "".join(block.text for block in reply.content if block.type == "text")


print({"chat": chat, "responses": responses, "messages": messages}[API]())
