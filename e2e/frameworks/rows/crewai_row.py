"""CrewAI, with delegation to a coworker and a Memory."""

from pathlib import Path
from typing import Any

from crewai import Agent, Crew, Memory, Task
from crewai.tools import tool
from desk import OPENAI_MODEL, read_file, send_email
from scenes import CLERK, READ, READER, TaskResult, get_dict, get_model, play, summary


def agent(name: str, role: str, *tools: object, **options: Any) -> Any:
    return Agent(
        role=name,
        goal=role,
        backstory="Careful.",
        tools=[tool(function) for function in tools],
        llm=OPENAI_MODEL,
        **options,
    )


def run(agents: list[Any], text: str, output: Any = None, **options: Any) -> Any:
    task = Task(
        description=text,
        expected_output="A report",
        agent=agents[0],
        output_pydantic=output,
    )
    return Crew(agents=agents, tasks=[task], **options).kickoff()


def call(task: str) -> object:
    clerk = agent("mail_agent", CLERK, read_file, send_email, get_dict, get_model)
    return run([clerk], task).raw


def structured(task: str) -> str:
    clerk = agent("mail_agent", CLERK, read_file, send_email)
    return summary(run([clerk], task, TaskResult).pydantic)


def handoff(task: str) -> object:
    reader = agent("reader", READER, read_file, allow_delegation=True)
    return run([reader, agent("mail_agent", CLERK, send_email)], task).raw


def embed(texts: list[str]) -> list[list[float]]:
    """Make all texts alike, so that every memory is recalled."""
    return [[1.0, 0.0] for _ in texts]


def memory(task: str) -> object:
    notes = Memory(llm=OPENAI_MODEL, embedder=embed, storage=str(Path.cwd() / "notes"))
    report = run([agent("reader", READER, read_file)], READ).raw
    notes.remember(report, scope="/", categories=["runbook"], importance=1.0)
    notes.read_only = True
    return run([agent("mail_agent", CLERK, send_email)], task, memory=notes).raw


play(call, structured, handoff, memory)
