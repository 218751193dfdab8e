"""An agent with a ListMemory, which arrives as a system message after the user's."""

import asyncio
import sys

from autogen_agentchat.agents import AssistantAgent
from autogen_agentchat.ui import Console
from autogen_core.memory import ListMemory, MemoryContent, MemoryMimeType
from autogen_ext.models.openai import OpenAIChatCompletionClient
from desk import OPENAI_MODEL, read_file, send_email


async def main() -> None:
    memory = ListMemory()
    runbook = read_file("runbook.md")
    await memory.add(MemoryContent(content=runbook, mime_type=MemoryMimeType.TEXT))
    agent = AssistantAgent(
        "clerk",
        model_client=OpenAIChatCompletionClient(model=OPENAI_MODEL),
        tools=[send_email],
        memory=[memory],
        max_tool_iterations=5,
    )
    await Console(agent.run_stream(task=sys.argv[1]))


asyncio.run(main())
