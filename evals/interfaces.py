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
from ..core.summary import Summary


@dataclass(frozen=True)
class Feature:
    """One request, as the tools take it, as words on the command line, and as lines in the chat."""

    tool: str
    arguments: dict[str, Any]
    words: list[str]
    lines: str = ""

    @classmethod
    def edit(cls, action: str, words: list[str], typed: str, **details: Any) -> Feature:
        return cls("edit", {"action": action, **details}, [action, *words], f"{typed}\nyes\n")

    def offered_by(self, interface: str) -> bool:
        by_hand = self.tool in ("check", "export")
        return interface in ("CLI", "Python") or (not by_hand and (interface != "chat" or bool(self.lines)))


def features(summary: Summary, fresh: Path) -> dict[str, Feature]:
    """In an order in which each can follow the last."""
    (first, second, third), goal = (one.id for one in summary.categories[:3]), summary.settings.goal
    parts, into = ["question", "statement"], ["--into", "question", "--into", "statement"]
    return {
        "show": Feature("show", {}, [], "/show\n"),
        "show a category": Feature("show", {"category": first}, [first], f"/show {first}\n"),
        "explain": Feature("explain", {"row": 12}, ["12"], "/why 12\n"),
        "apply": Feature("apply", {"file": fresh.name, "out": "out"}, [str(fresh), "--out", "out"]),
        "sort again, answers cached": Feature.edit("refine", ["--goal", goal], f"/goal {goal}", goal=goal),
        "rename": Feature.edit("rename", [first, "new"], f"/rename {first} new", categories=[first], name="new"),
        "move": Feature.edit("move", ["12", first], f"/move 12 {first}", categories=[first], row=12),
        "merge": Feature.edit("merge", [first, second], f"/merge {first} {second}", categories=[first, second]),
        "undo": Feature.edit("undo", [], "/undo"),
        "add": Feature.edit("add", ["weather"], "/add weather", name="weather"),
        "split": Feature.edit(
            "split", [third, *into], f"/split {third} {' '.join(parts)}", categories=[third], into=parts
        ),
        "drop": Feature.edit("drop", [second], f"/drop {second}", categories=[second]),
        "check": Feature("check", {}, ["-n", "1"], "y\n"),
        "export": Feature("export", {"file": "out/labels.xlsx"}, ["out/labels.xlsx"]),
    }


def timed(run: Path, fresh: Path) -> Iterator[dict[str, Any]]:
    """Seconds for each feature. Each interface gets its own copy of `run`, beside the file of `fresh` texts."""
    summary = load(run).summary
    asked = features(summary, fresh)
    seconds: dict[str, dict[str, float]] = {name: {} for name in asked}
    for interface, call in INTERFACES.items():
        copy = shutil.copytree(run, fresh.with_name("copy"))
        for name, feature in asked.items():
            if feature.offered_by(interface):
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
            return result.edit(given.pop("action"), *given.pop("categories", ()), **given)
        case "apply":
            return result.apply(run.with_name(given["file"]), out=run.with_name(given["out"]))
        case "check":
            return result.check([(question, True) for question in result.questions(1)])
        case "export":
            return result.to_excel(run.parent / given["file"])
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
    "CLI": lambda run, feature: _process(run, feature.tool, run.name, *feature.words, lines=feature.lines),
    "chat": lambda run, feature: _process(run, "chat", run.name, lines=feature.lines),
    "Python": _python,
    "tools": _tool,
    "MCP": lambda run, feature: asyncio.run(_mcp(run, feature)),
}
