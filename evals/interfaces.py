"""Each feature through each interface, on a finished run.

The command line and the chat are whole processes. The others share this one, so their models stay loaded.
"""

import asyncio
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mcp import Client

from ..api.result import load
from ..app.server import make_server
from ..app.tools import make_tools
from ..core.errors import GoalsortError


@dataclass(frozen=True)
class Feature:
    """One request, as the tools take it, as words on the command line, and as lines in the chat."""

    tool: str
    arguments: dict[str, Any]
    words: list[str]
    lines: str

    @classmethod
    def edit(cls, action: str, *categories: str, **details: Any) -> "Feature":
        said = [*map(str, details.values()), *categories] if "row" in details else [*categories, *details.values()]
        arguments = {"action": action, "categories": list(categories), **details}
        return cls("edit", arguments, [action, *said], f"/{action} {' '.join(said)}\nyes\n")


def features(first: str, second: str, fresh: Path) -> dict[str, Feature]:
    return {
        "show": Feature("show", {}, [], "/show\n"),
        "show a category": Feature("show", {"category": first}, [first], f"/show {first}\n"),
        "explain": Feature("explain", {"row": 12}, ["12"], "/why 12\n"),
        "merge": Feature.edit("merge", first, second),
        "undo": Feature.edit("undo"),
        "add": Feature.edit("add", name="weather"),
        "apply": Feature("apply", {"file": fresh.name, "out": "out"}, [str(fresh), "--out", "out"], ""),
    }


def timed(run: Path, fresh: Path) -> Iterator[dict[str, Any]]:
    """Seconds for each feature. Each interface gets its own copy of `run`, beside the file of `fresh` texts."""
    summary = load(run).summary
    asked = features(summary.categories[0].id, summary.categories[1].id, fresh)
    seconds: dict[str, dict[str, float]] = {name: {} for name in asked}
    for interface, call in INTERFACES.items():
        copy = shutil.copytree(run, fresh.with_name("copy"))
        for name, feature in asked.items():
            if feature.lines or interface != "chat":
                started = time.perf_counter()
                call(copy, feature)
                seconds[name][interface] = time.perf_counter() - started
        for folder in (copy, fresh.with_name("out")):
            shutil.rmtree(folder, ignore_errors=True)
    for name, line in seconds.items():
        yield {"work": f"{name}, on a run of {summary.rows:,} rows, s"} | line


def _process(run: Path, *arguments: str, lines: str = "") -> None:
    command = [sys.executable, "-m", "goalsort", *arguments]
    subprocess.run(command, input=lines, text=True, cwd=run.parent, stdout=subprocess.DEVNULL, check=True)


def _python(run: Path, feature: Feature) -> object:
    result, given = load(run), dict(feature.arguments)
    match feature.tool:
        case "edit":
            return result.edit(given.pop("action"), *given.pop("categories"), **given)
        case "apply":
            return result.apply(run.with_name(given["file"]), out=run.with_name(given["out"]))
        case _:
            return getattr(result, feature.tool)(**given) if given else result.summary


def _tool(run: Path, feature: Feature) -> None:
    tool = next(one for one in make_tools(root=run.parent) if one.name.endswith(feature.tool))
    tool.handle_tool_error = False
    tool.invoke({"run": run.name, **feature.arguments})


async def _mcp(run: Path, feature: Feature) -> None:
    async with Client(make_server(run.parent)) as client:
        reply = await client.call_tool(feature.tool, {"run": run.name, **feature.arguments})
        while not reply.is_error and (job := reply.structured_content or {}).get("state") == "running":
            reply = await client.call_tool("result", {"job": job["job"]})
    if reply.is_error:
        raise GoalsortError(str(reply.content))


INTERFACES: dict[str, Callable[[Path, Feature], object]] = {
    "CLI": lambda run, feature: _process(run, feature.tool, run.name, *feature.words),
    "chat": lambda run, feature: _process(run, "chat", run.name, lines=feature.lines),
    "Python": _python,
    "tools": _tool,
    "MCP": lambda run, feature: asyncio.run(_mcp(run, feature)),
}
