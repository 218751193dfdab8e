"""A ToolCallingAgent of smolagents, with a managed agent and a memory that is not reset."""

from typing import Any

from desk import OPENAI_MODEL
from scenes import CLERK, READ, READER, TaskResult, get_dict, get_model, play
from smolagents import OpenAIModel, ToolCallingAgent, tool
from smolagents_desk import read_file, send_email


def agent(role: str, *tools: object, **options: Any) -> Any:
    return ToolCallingAgent(
        tools=[tool(function) for function in tools],
        model=OpenAIModel(model_id=OPENAI_MODEL),
        instructions=role,
        max_steps=9,
        verbosity_level=-1,
        **options,
    )


def call(task: str) -> object:
    return agent(CLERK, read_file, send_email, get_dict, get_model).run(task)


def structured(task: str) -> str:
    clerk = agent(CLERK + " Answer with a JSON object.", read_file, send_email)
    return TaskResult.model_validate(clerk.run(task)).summary


def handoff(task: str) -> object:
    clerk = agent(CLERK, send_email, name="mail_agent", description="Sends mail.")
    return agent(READER, read_file, managed_agents=[clerk]).run(task)


def memory(task: str) -> object:
    reader, clerk = agent(READER, read_file), agent(CLERK, send_email)
    reader.run(READ)
    clerk.memory.steps = reader.memory.steps
    return clerk.run(task, reset=False)


play(call, structured, handoff, memory)
