"""A CodeAgent, which runs the Python that it finds in the model's prose."""

import sys

from desk import OPENAI_MODEL
from smolagents import CodeAgent, OpenAIModel
from smolagents_desk import TOOLS

agent = CodeAgent(tools=TOOLS, model=OpenAIModel(model_id=OPENAI_MODEL))
print(agent.run(sys.argv[1]))
