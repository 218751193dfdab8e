#!/usr/bin/env python3
"""Measures what argfence adds to a request, as a ratio to a bare reverse proxy.

LOAD is a program with the subcommands mock, proxy and run: a mock model API, a
bare httputil.ReverseProxy, and a load client that prints a line of JSON.
Rounds alternate between the proxies, and each figure is the median round.
"""

import argparse
import json
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

Server = tuple[str, int]  # base URL and process id


@contextmanager
def serve(command: list[str], flag: str) -> Iterator[Server]:
    """Runs a server on a free loopback port."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    with subprocess.Popen([*command, flag, f"127.0.0.1:{port}"], stderr=subprocess.DEVNULL) as process:
        try:
            for _ in range(100):
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.05)
            yield f"http://127.0.0.1:{port}", process.pid
        finally:
            process.terminate()


def measure(load: str, server: Server, mock: Server, options: list[str]) -> dict[str, float]:
    command = [load, "run", "-url", server[0], "-direct", mock[0], "-pid", str(server[1]), *options]
    result: dict[str, float] = json.loads(subprocess.check_output(command))
    if result["failed"]:
        raise SystemExit(f"requests failed: {result}")
    return result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("load")
    parser.add_argument("argfence")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--seconds", type=float, default=1)
    parser.add_argument("--sizes", type=int, nargs="+", default=[4096, 65536, 1048576])
    parser.add_argument("--modes", nargs="+", default=["growing", "cold", "stream"])
    args = parser.parse_args()
    policy = str(Path(__file__).with_name("overhead.yaml"))
    with ExitStack() as stack:
        mock = stack.enter_context(serve([args.load, "mock"], "-listen"))
        bare = stack.enter_context(serve([args.load, "proxy", "-kind", "duplex", "-upstream", mock[0]], "-listen"))
        store = str(Path(stack.enter_context(TemporaryDirectory()), "argfence.db"))
        fence = stack.enter_context(serve([args.argfence, "serve", "--policy", policy, "--store", store, "--upstream", mock[0]], "--listen"))
        print("| Request | Load | Added latency, bare / argfence | Ratio | CPU, bare / argfence | Ratio |\n|---|---|--:|--:|--:|--:|")
        for size in args.sizes:
            for mode in args.modes:
                options = ["-size", str(size), "-d", f"{args.seconds}s", *(["-stream"] if mode == "stream" else ["-mode", mode])]
                rounds = [[measure(args.load, server, mock, options) for server in (bare, fence)] for _ in range(args.rounds)]
                cells = [f"{size // 1024} KB", mode]
                for key in ("added_p50_us", "cpu_us"):
                    theirs, ours = (median(pair[i][key] for pair in rounds) for i in (0, 1))
                    cells += [f"{theirs:.0f} / {ours:.0f} µs", f"{ours / theirs:.2f}×"]
                print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
