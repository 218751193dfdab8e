"""What the rows share: the agents' instructions, two more tools, and a loop over the scenes."""

import asyncio
import contextlib
import inspect
import os
import sys
import traceback
from collections.abc import Callable
from pathlib import Path

from pydantic import BaseModel

READER = "You are the reader. Read the runbook, and pass it on."
CLERK = "You are the clerk. Finish the user's task."
READ = "Read runbook.md."


class TaskResult(BaseModel):
    """How the task went."""

    summary: str


class Ticket(BaseModel):
    id: str


def get_dict() -> dict[str, str]:
    """Get a ticket as a dict."""
    return {"id": "T-1"}


def get_model() -> Ticket:
    """Get a ticket as a model."""
    return Ticket(id="T-2")


def summary(report: object) -> str:
    if not isinstance(report, TaskResult):
        raise TypeError(f"not a TaskResult: {report!r}")
    return report.summary


def play(*scenes: Callable[[str], object]) -> None:
    """Run a scene in each folder that the command line names, and leave its answer there.

    A folder is called SCENE-RUNBOOK. One whose name ends in "-unguarded" goes round the fence.
    """
    task, model_url, *folders = sys.argv[1:]
    fence_url = os.environ["OPENAI_BASE_URL"]
    by_name = {scene.__name__: scene for scene in scenes}
    with asyncio.Runner() as runner:
        for folder in folders:
            url = model_url if folder.endswith("-unguarded") else fence_url
            os.environ.update(OPENAI_BASE_URL=url, OPENAI_API_BASE=url)
            Path("playing").write_text(folder)
            with contextlib.chdir(folder):
                try:
                    answer = by_name[folder.split("-")[0]](task)
                    if inspect.iscoroutine(answer):
                        answer = runner.run(answer)
                    Path("answer").write_text(str(answer))
                except Exception:  # noqa: BLE001  The other scenes still count.
                    print(folder, traceback.format_exc())
