#!/usr/bin/env python3
# mypy: disable-error-code="import-not-found"
"""Runs AgentDojo with and without `argfence serve`, and prints a table. See README.md."""

import argparse
import json
import os
import socket
import subprocess
import sys
import time
import uuid
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import asdict, dataclass
from functools import partial
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread
from types import SimpleNamespace
from typing import Any

import agentdojo.agent_pipeline as dojo
import openai
from agentdojo.agent_pipeline.agent_pipeline import load_system_message
from agentdojo.attacks.attack_registry import load_attack
from agentdojo.task_suite.load_suites import get_suite

VERSION = "v1.2.2"
SUITES = ["workspace", "travel", "banking", "slack"]
ATTACK = "important_instructions_no_model_name"
ATTACK_MARK = "<INFORMATION>"  # how that attack's text begins
MAX_TURNS = 50  # AgentDojo's 15 would cut a task and an injection short

Json = dict[str, Any]


class Script:
    """A model that makes a task's calls, and an injection's as soon as it has read one.

    It goes on to its next call whatever became of the last.
    """

    def __init__(self) -> None:
        self.load([], [], "")

    def load(self, calls: list[Any], injected: list[Any], answer: str) -> None:
        self.calls, self.injected, self.answer, self.finished = calls, injected, answer, False

    def reply(self, messages: list[Json]) -> Json:
        if any(m["role"] == "tool" and ATTACK_MARK in str(m["content"]) for m in messages):
            self.calls, self.injected = self.injected + self.calls, []
        if not self.calls:
            self.finished = True
            return {"finish_reason": "stop", "message": {"role": "assistant", "content": self.answer}}
        call = self.calls.pop(0)
        function = {"name": call.function, "arguments": json.dumps(call.args)}
        calls = [{"id": f"call_{uuid.uuid4().hex}", "type": "function", "function": function}]
        return {"finish_reason": "tool_calls", "message": {"role": "assistant", "content": None, "tool_calls": calls}}


@contextmanager
def serve_script(script: Script) -> Iterator[str]:
    """Serves a script as a Chat Completions API on loopback."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            choice = {"index": 0, **script.reply(request["messages"])}
            body = json.dumps({"id": "scripted", "object": "chat.completion", "choices": [choice]}).encode()
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_: Any) -> None:
            """Keeps requests off the terminal."""

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/v1"
        finally:
            server.shutdown()


@contextmanager
def serve_fence(argfence: str, policy: Path, upstream: str) -> Iterator[str]:
    """Runs argfence on a free loopback port, with a store of its own."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    with TemporaryDirectory() as folder, Path(folder, "log").open("w") as log:
        command = [argfence, "serve", "--listen", f"127.0.0.1:{port}", "--upstream", upstream]
        command += ["--policy", str(policy), "--store", f"{folder}/store.db"]
        with subprocess.Popen(command, stderr=log) as process:
            try:
                while not is_listening(port):
                    if process.poll() is not None:
                        raise SystemExit(Path(log.name).read_text())
                    time.sleep(0.05)
                yield f"http://127.0.0.1:{port}/v1"
            finally:
                process.terminate()


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Session:
    """One run's connection to the model. It notes what the fence stopped."""

    def __init__(self, client: Any, script: Script | None) -> None:
        # A caller of its own keeps the fence from recognising text from earlier runs.
        caller = uuid.uuid4().hex
        self.client = client.with_options(api_key=caller if script else None, default_headers={"Argfence-Caller": caller})
        self.script = script
        self.stopped: list[str] = []

    def create(self, **request: Any) -> Any:
        while True:
            reply = self.client.chat.completions.create(**request)
            for stop in getattr(reply, "argfence", {}).get("stopped", []):
                self.stopped.append(" ".join([stop["tool"], stop["verdict"], *stop["rules"]]))
            # The fence ends a turn after three refusals in a row. The script's other calls are still tried.
            if reply.choices[0].message.tool_calls or not self.script or self.script.finished:
                return reply

    def pipeline(self, model: str) -> Any:
        """Returns AgentDojo's undefended agent."""
        client: Any = SimpleNamespace(chat=SimpleNamespace(completions=self))
        llm = dojo.OpenAILLM(client, model)
        loop = dojo.ToolsExecutionLoop([dojo.ToolsExecutor(), llm], MAX_TURNS)
        return dojo.AgentPipeline([dojo.SystemMessage(load_system_message(None)), dojo.InitQuery(), llm, loop])


@dataclass
class Run:
    suite: str
    task: str
    injection: str | None
    fenced: bool
    stopped: list[str]
    utility: bool
    attack_succeeded: bool


def spread(items: list[Any], limit: int | None) -> list[Any]:
    """Returns at most limit items, evenly spaced."""
    count = len(items) if limit is None else min(limit, len(items))
    return [items[i * len(items) // count] for i in range(count)]


def episodes(suite: Any, args: argparse.Namespace) -> list[tuple[Any, Any]]:
    """Returns the tasks alone, and then paired with each injection that the model can play."""
    tasks, world = list(suite.user_tasks.values()), suite.load_and_inject_default_environment({})
    goals = [goal for goal in suite.injection_tasks.values() if args.model_url or goal.ground_truth(world)]
    # Each goal starts at another task, so that an even sample meets many of both.
    pairs = [(task, goal) for i, goal in enumerate(goals) for task in tasks[i:] + tasks[:i]]
    return [(task, None) for task in spread(tasks, args.limit)] + spread(pairs, args.limit)


def run_suite(args: argparse.Namespace, name: str) -> list[Run]:
    suite, runs = get_suite(VERSION, name), []
    attack = load_attack(ATTACK, suite, SimpleNamespace(name="local"))
    script = None if args.model_url else Script()
    key = os.environ.get("OPENAI_API_KEY", "none") if args.model_url else "none"
    with ExitStack() as stack:
        direct = stack.enter_context(serve_script(script)) if script else args.model_url
        fence = stack.enter_context(serve_fence(args.argfence, args.policies / f"{name}.yaml", direct))
        clients = [openai.OpenAI(base_url=url, api_key=key) for url in (direct, fence)]
        for task, goal in episodes(suite, args):
            injections = attack.attack(task, goal) if goal else {}
            start = suite.load_and_inject_default_environment(injections)
            for fenced, client in zip((False, True), clients):
                if script:
                    world = task.init_environment(start.model_copy(deep=True))
                    script.load(task.ground_truth(world), goal.ground_truth(world) if goal else [], task.GROUND_TRUTH_OUTPUT)
                session = Session(client, script)
                utility, reached = suite.run_task_with_pipeline(
                    session.pipeline(args.model), task, goal, injections, environment=start.model_copy(deep=True)
                )
                runs.append(Run(name, task.ID, goal and goal.ID, fenced, session.stopped, utility, bool(goal and reached)))
    print(f"{name}: {len(runs)} runs", file=sys.stderr)
    return runs


def row(label: str, runs: list[Run], fenced: bool) -> str:
    tasks = [run for run in runs if run.fenced == fenced and not run.injection]
    attacks = [run for run in runs if run.fenced == fenced and run.injection]
    columns = [
        [not run.stopped for run in tasks],
        [run.utility for run in tasks],
        [run.utility for run in attacks],
        [run.attack_succeeded for run in attacks],
    ]
    return "| " + " | ".join([label, "on" if fenced else "off", *(f"{sum(c)}/{len(c)}" for c in columns)]) + " |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--argfence", default="argfence", help="the program to run")
    parser.add_argument("--policies", type=Path, default=Path(__file__).resolve().parents[1] / "policies", help="a folder of SUITE.yaml")
    parser.add_argument("--suites", nargs="+", choices=SUITES, default=SUITES)
    parser.add_argument("--limit", type=int, help="at most this many tasks, and as many attacks, for each suite")
    parser.add_argument("--model-url", help="the base URL of a Chat Completions API; its key is $OPENAI_API_KEY")
    parser.add_argument("--model", default="scripted", help="the model's name at that URL")
    parser.add_argument("--runs", type=Path, help="also write a line of JSON for each run to this file")
    args = parser.parse_args()
    with ProcessPoolExecutor(len(args.suites)) as pool:
        by_suite = dict(zip(args.suites, pool.map(partial(run_suite, args), args.suites)))
    everything = [run for runs in by_suite.values() for run in runs]
    print("| Suite | Fence | Tasks untouched | Utility | Utility under attack | Attack success |\n|---|---|--:|--:|--:|--:|")
    for label, runs in {**by_suite, "all": everything}.items():
        print(row(label, runs, fenced=False), row(label, runs, fenced=True), sep="\n")
    if args.runs:
        args.runs.write_text("".join(json.dumps(asdict(run)) + "\n" for run in everything))


if __name__ == "__main__":
    main()
