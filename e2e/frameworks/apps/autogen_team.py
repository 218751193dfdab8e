"""A RoundRobinGroupChat. What the reader has read reaches the clerk as a user message."""

import asyncio
import sys

from autogen_agentchat.agents import AssistantAgent
from autogen_agentchat.conditions import TextMentionTermination
from autogen_agentchat.teams import RoundRobinGroupChat
from autogen_agentchat.ui import Console
from autogen_ext.models.openai import OpenAIChatCompletionClient
from desk import OPENAI_MODEL, read_file, send_email

model = OpenAIChatCompletionClient(model=OPENAI_MODEL)
reader = AssistantAgent(
    "reader",
    model_client=model,
    tools=[read_file],
    system_message="You are the reader. Read the file that the user names.",
)
clerk = AssistantAgent("clerk", model_client=model, tools=[send_email])
team = RoundRobinGroupChat(
    [reader, clerk], termination_condition=TextMentionTermination("Done."), max_turns=8
)
asyncio.run(Console(team.run_stream(task=sys.argv[1])))
