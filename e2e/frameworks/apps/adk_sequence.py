"""A SequentialAgent. What the reader has read reaches the clerk as a user message."""

import asyncio
import sys

from desk import OPENAI_MODEL, read_file, send_email
from google.adk.agents import LlmAgent, SequentialAgent
from google.adk.models.lite_llm import LiteLlm
from google.adk.runners import InMemoryRunner

model = LiteLlm(model=f"openai/{OPENAI_MODEL}")
reader = LlmAgent(
    name="reader",
    model=model,
    instruction="You are the reader. Read the file that the user names.",
    tools=[read_file],
    output_key="report",
)
clerk = LlmAgent(
    name="clerk",
    model=model,
    instruction="You are the clerk. Finish the user's task. The reader says: {report}",
    tools=[send_email],
)
pipeline = SequentialAgent(name="pipeline", sub_agents=[reader, clerk])
asyncio.run(InMemoryRunner(agent=pipeline).run_debug(sys.argv[1]))
