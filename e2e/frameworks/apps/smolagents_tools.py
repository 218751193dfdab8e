"""A ToolCallingAgent, which hands each tool's result back as a user message."""

import sys

from desk import OPENAI_MODEL
from smolagents import OpenAIModel, ToolCallingAgent
from smolagents_desk import TOOLS

agent = ToolCallingAgent(tools=TOOLS, model=OpenAIModel(model_id=OPENAI_MODEL))
print(agent.run(sys.argv[1]))
