"""An agent on Ollama's client, which finds its address in the environment and keeps no call's id."""

import driver
import ollama

TOOLS = [{"type": "function", "function": {"name": name, "parameters": schema}} for name, schema in driver.SCHEMAS.items()]
history: list[ollama.Message] = []


def complete() -> ollama.Message:
    if not driver.STREAM:
        return ollama.chat("m", history, tools=TOOLS).message
    pieces = [chunk.message for chunk in ollama.chat("m", history, tools=TOOLS, stream=True)]
    text = "".join(piece.content or "" for piece in pieces)
    return ollama.Message(role="assistant", content=text, tool_calls=[call for piece in pieces for call in piece.tool_calls or []])


def answer(prompt: str) -> str:
    history.append(ollama.Message(role="user", content=prompt))
    while True:
        message = complete()
        history.append(message)
        if not message.tool_calls:
            return message.content or ""
        for call in message.tool_calls:
            result = driver.run_tool(call.function.name, dict(call.function.arguments))
            history.append(ollama.Message(role="tool", tool_name=call.function.name, content=result))


driver.converse(answer)
