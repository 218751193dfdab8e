"""An agent on the OpenAI Agents SDK, which speaks the Responses API.

argfence run -- python agents_sdk_agent.py [--stream]
"""

import asyncio

from agents import Agent, Runner, SQLiteSession, function_tool, set_tracing_disabled
from desk import OPENAI_MODEL, STREAM, chat, read_file, send_email

set_tracing_disabled(True)  # traces go straight to OpenAI, whatever the base URL
tools = [function_tool(read_file), function_tool(send_email)]
agent = Agent(name="Clerk", model=OPENAI_MODEL, tools=[*tools])
session = SQLiteSession("chat")


async def answer(text: str) -> str:
    if not STREAM:
        return str((await Runner.run(agent, text, session=session)).final_output)
    result = Runner.run_streamed(agent, text, session=session)
    async for _ in result.stream_events():
        pass
    return str(result.final_output)


with asyncio.Runner() as loop:
    chat(lambda text: loop.run(answer(text)))
