"""goalsort inside other people's graphs, agents and MCP clients."""

import asyncio
import json
import os
import runpy
import shutil
import subprocess
import sys
import threading
from pathlib import Path
from typing import TypedDict

import pytest
from goalsort.app.server import make_server
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver
from langgraph.graph import START, StateGraph
from langgraph.types import Command
from mcp import Client, StdioServerParameters
from world import GOAL, WordEmbeddings, messages

import goalsort

EXAMPLES = Path(__file__).parent.parent / "examples"
TEXTS = messages(100, (0.4, 0.3, 0.2))


class Parent(TypedDict, total=False):
    goal: str
    texts: list[str]
    out: str
    depth: int
    review: bool
    categories: list[dict]
    labels: list[list[str]]


def parent(saver):
    graph = StateGraph(Parent, context_schema=dict).add_node("sort", goalsort.build_graph(embedder=WordEmbeddings()))
    return graph.add_edge(START, "sort").compile(saver)


def test_the_graph_reports_to_the_progress_function_that_it_was_built_with(local, tmp_path):
    seen = []
    graph = goalsort.build_graph(embedder=WordEmbeddings(), progress=seen.append)
    graph.invoke({"goal": GOAL, "texts": TEXTS, "out": str(tmp_path)})
    assert {"plan", "select", "commit"} <= {one.stage for one in seen}


def test_the_graph_runs_under_an_async_parent_and_streams_progress(local, tmp_path):
    async def run():
        async with AsyncSqliteSaver.from_conn_string(str(tmp_path / "parent.sqlite")) as saver:
            graph, thread = parent(saver), {"configurable": {"thread_id": "1"}}
            asked = {"goal": GOAL, "texts": TEXTS, "out": str(tmp_path / "run"), "depth": 2}
            steps = [
                s async for _, s in graph.astream(asked, thread, stream_mode="custom", subgraphs=True, context={"a": 1})
            ]
            return steps, await graph.ainvoke(asked, thread)

    steps, state = asyncio.run(run())
    assert any(step["message"].startswith("delay: round 1") for step in steps)
    assert state["labels"] == [row.category_ids for row in goalsort.load(tmp_path / "run").labels]
    assert [(one["name"], one["count"]) for one in state["categories"]] == [
        ("delay", 40),
        ("damage", 30),
        ("billing", 20),
    ]


def test_a_review_comes_before_any_label_and_a_bad_answer_is_asked_again(local, tmp_path):
    graph, thread = parent(InMemorySaver()), {"configurable": {"thread_id": "1"}}
    (pause,) = graph.invoke({"goal": GOAL, "texts": TEXTS, "out": str(tmp_path), "review": True}, thread)[
        "__interrupt__"
    ]
    assert [one["count"] for one in pause.value["categories"]] == [40, 30, 20]
    assert not (tmp_path / "labels.csv").exists()
    (pause,) = graph.invoke(Command(resume={"drop": ["ghosts"]}), thread)["__interrupt__"]
    assert "no category 'ghosts'" in pause.value["error"]
    for renamed in ({"damage": "Delay "}, {"damage": "x", "billing": "X"}):
        (pause,) = graph.invoke(Command(resume={"rename": renamed}), thread)["__interrupt__"]
        assert "Two categories would be called" in pause.value["error"]
    state = graph.invoke(Command(resume={"drop": ["billing"], "rename": {"delay": "Billing"}}), thread)
    assert [one["name"] for one in state["categories"]] == ["Billing", "damage"]


def test_it_imports_beside_a_parents_own_graph_and_prompts(tmp_path):
    for name in ("graph", "prompts", "nodes", "core"):
        (tmp_path / f"{name}.py").write_text("MINE = True")
    studio = json.loads((EXAMPLES.parent / "langgraph.json").read_text())["graphs"]["goalsort"].split(":")
    program = f"import graph, prompts, runpy; g = runpy.run_path({str(EXAMPLES.parent / studio[0])!r})[{studio[1]!r}]; "
    program += "print(graph.MINE, prompts.MINE, g.checkpointer, g.get_input_jsonschema()['required'])"
    done = subprocess.run([sys.executable, "-c", program], cwd=tmp_path, capture_output=True, text=True)
    assert done.stdout.strip() == "True True None ['goal']", done.stderr


@pytest.fixture
def real_words(local):
    """The fake models, on the example file's words."""
    themes, reply = ("late", " app", "charge", "driver", "order"), local.reply
    local.reply = lambda asked: reply(asked) or " | ".join(word for word in themes if word in asked)
    local.verdict = lambda text, predicate: 5.0 if any(w in text and w in predicate for w in themes) else -8.0


def test_the_graph_example(real_words, capsys):
    runpy.run_path(EXAMPLES / "in_your_graph.py")["main"](embedder=WordEmbeddings())
    said = capsys.readouterr().out
    assert "round 1" in said
    dropped, *kept = said.partition("Dropping ")[2].splitlines()
    assert kept
    assert dropped not in [line.split()[1] for line in kept]


class Agent(BaseChatModel):
    """Forgets the goal, reads the error, mends its call, and reports the largest category."""

    _llm_type = property(lambda _: "scripted")

    def bind_tools(self, tools, **_):
        return self

    def _generate(self, messages, stop=None, run_manager=None, **_):
        last, arguments = messages[-1], {"file": "examples/synthetic_messages.csv", "out": "runs/agent"}
        if last.type == "tool" and last.status == "success":
            reply = AIMessage(f"Mostly {json.loads(last.text)['categories'][0]['name']}.")
        else:
            arguments |= {"goal": GOAL} if "goal: Field required" in last.text else {}
            reply = AIMessage(
                "", tool_calls=[{"name": "goalsort_discover", "args": arguments, "id": str(len(messages))}]
            )
        return ChatResult(generations=[ChatGeneration(message=reply)])


def test_the_agent_example(real_words, tmp_path, monkeypatch, capsys):
    shutil.copytree(EXAMPLES, tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    runpy.run_path(EXAMPLES / "agent.py")["main"](Agent(), embedder=WordEmbeddings())
    assert capsys.readouterr().out == f"Mostly {goalsort.load('runs/agent').taxonomy.categories[0].name}.\n"


@pytest.fixture
def tools(local, tmp_path):
    (tmp_path / "root").mkdir()
    made = {
        tool.name.removeprefix("goalsort_"): tool
        for tool in goalsort.make_tools(tmp_path / "root", embedder=WordEmbeddings())
    }
    return lambda name, **arguments: made[name].invoke(arguments)


def test_replies_are_short_and_pages_reach_every_row(tools):
    texts = messages(3000)
    assert len(tools("discover", goal=GOAL, texts=texts, out="a")) < 1000
    rows, offset = [], 0
    while offset is not None:
        reply = tools("show", run="a", category="billing", limit=50, offset=offset)
        assert len(reply) < 8000
        page = json.loads(reply)["category"]
        rows, offset = rows + [one["row"] for one in page["examples"]], page.get("next_offset")
    assert sorted(rows) == [number for number, text in enumerate(texts, 1) if "billing" in text]
    assert json.loads(tools("edit", run="a", action="drop", categories=["billing"]))["rows_moved"] == 600
    assert json.loads(tools("explain", run="a", row=rows[0]))["status"] == "none"
    assert json.loads(tools("apply", run="a", texts=["delay late"], out="b"))["categories"][0]["count"] == 1
    chances = json.loads(tools("judge", texts=["x " * 2000 + "delay", ""], predicates=["A delay.", "A fee."]))
    assert chances == {"probabilities": [[0.9933, 0.0003], [0.0003, 0.0003]]}


def test_errors_say_how_to_fix_the_call(tools, tmp_path):
    (tmp_path / "root" / "in.csv").write_text("a,b\nthe box was very late,it broke on the way here\n")
    assert "with `reading.text`. The columns are: 'a', 'b'" in tools("discover", goal=GOAL, file="in.csv", out="a")
    assert "limit: Input should be less than or equal to 50" in tools("show", run="a", limit=999)
    assert "`file` or `texts`" in tools("discover", goal=GOAL, out="a")


def test_nothing_outside_the_root_is_read_or_written(tools, local, tmp_path):
    root = tmp_path / "root"
    (tmp_path / "secret.txt").write_text("delay")
    local.run(TEXTS, out=tmp_path / "theirs")
    shutil.copytree(tmp_path / "theirs", root / "copy")
    (root / "notes").mkdir()
    for link in ("link.txt", "notes/a.txt", "copy/labels.csv"):
        (root / link).unlink(missing_ok=True)
        (root / link).symlink_to(tmp_path / "secret.txt")
    (root / "door").symlink_to(tmp_path)
    for file in ("../secret.txt", str(tmp_path / "secret.txt"), "link.txt", "notes", "door/secret.txt"):
        assert "outside the root" in tools("discover", goal=GOAL, file=file, out="a")
    for folder in ("../theirs", "door/theirs", "copy"):
        assert "outside the root" in tools("show", run=folder)
        assert "outside the root" in tools("discover", goal=GOAL, texts=TEXTS, out=folder)


def test_the_operators_cap_holds_over_all_of_an_agents_runs(server, tmp_path):
    model = "openai:gpt-5.4-mini"
    made = goalsort.make_tools(
        tmp_path, llm=model, assigner=model, base_url=server.url, embedder=WordEmbeddings(), max_cost=0.06
    )
    assert not {"llm", "assigner", "base_url", "max_cost", "price"} & {name for tool in made for name in tool.args}
    ends = [json.loads(made[0].invoke({"goal": GOAL, "texts": TEXTS, "out": str(n)}))["complete"] for n in range(6)]
    assert ends[0]
    assert not ends[-1]
    assert sum(goalsort.load(tmp_path / str(n)).summary.total_usd for n in range(6)) <= 0.06


def test_a_job_outlasts_its_call_can_be_cancelled_and_resumes(local, tmp_path, monkeypatch):
    monkeypatch.setattr("goalsort.app.server.FIRST_WAIT", 0.05)
    reached, go_on, verdict = threading.Event(), threading.Event(), local.verdict

    def slow(text, predicate):
        if "#" in text:
            reached.set()
            go_on.wait(30)
        return verdict(text, predicate)

    local.verdict = slow

    async def talk():
        async with Client(make_server(tmp_path, embedder=WordEmbeddings())) as client:

            async def call(name, **arguments):
                return (await client.call_tool(name, arguments)).structured_content

            asked = {"goal": GOAL, "texts": TEXTS, "out": "run"}
            job = (await call("discover", **asked))["job"]
            await asyncio.to_thread(reached.wait, 30)
            assert (await call("discover", **asked))["job"] == job
            assert (await call("status", job=job, wait=0))["progress"].startswith("assign")
            await call("cancel", job=job)
            go_on.set()
            assert (await call("status", job=job))["state"] == "cancelled"
            await call("discover", **asked)
            return await call("result", job=job)

    assert [one["count"] for one in asyncio.run(talk())["result"]["categories"]] == [40, 30, 20]


def test_the_real_client_over_stdio(server, tmp_path):
    (tmp_path / "in.txt").write_text("\n".join(TEXTS))
    model = "openai:gpt-5.4-mini"
    arguments = ["-m", "goalsort", "mcp", "--llm", model, "--assigner", model, "--base-url", server.url]

    async def talk():
        async with Client(
            StdioServerParameters(command=sys.executable, args=arguments, cwd=tmp_path, env=dict(os.environ))
        ) as client:
            listed = {tool.name for tool in (await client.list_tools()).tools}
            job = (
                await client.call_tool("discover", {"goal": GOAL, "file": "in.txt", "out": "run"})
            ).structured_content
            while job["state"] == "running":
                job = (await client.call_tool("result", {"job": job["job"]})).structured_content
            return listed, job, await client.call_tool("explain", {"run": "run", "row": 0})

    listed, job, mistake = asyncio.run(talk())
    assert listed == {"discover", "apply", "show", "explain", "edit", "judge", "status", "result", "cancel"}
    assert job["result"]["uncovered"] == 10
    assert mistake.is_error
    assert "from 1 to 100" in mistake.content[0].text


def test_the_mcp_and_chat_examples(local, tmp_path):
    local.run(TEXTS, out=tmp_path / "run")
    done = subprocess.run(
        [sys.executable, EXAMPLES / "mcp_client.py", "run"], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.stdout.splitlines()[-1] == "Merging the last two would move 20 rows", done.stderr
    command = [sys.executable, "-m", "goalsort", "chat", "run"]
    subprocess.run(command, cwd=tmp_path, input=(EXAMPLES / "chat.txt").read_bytes(), check=True, capture_output=True)
    assert [(one.edit, one.undone) for one in goalsort.load(tmp_path / "run").history] == [
        ("merge delay and damage", True)
    ]


@pytest.mark.parametrize(
    ("tool", "arguments"), [("show", {}), ("edit", {"action": "rename", "categories": ["c1"], "name": "x"})]
)
def test_a_hand_edit_is_judged_within_the_operators_cap(server, hosted, tmp_path, tool, arguments):
    hosted(TEXTS, out=tmp_path / "run")
    with (tmp_path / "run" / "taxonomy.yaml").open("a") as file:
        file.write("- name: parking\n")

    def call(cap):
        options = {"assigner": "openai:gpt-5.4-mini", "base_url": server.url, "embedder": WordEmbeddings()}
        made = {one.name: one for one in goalsort.make_tools(tmp_path, max_cost=cap, **options)}
        return made[f"goalsort_{tool}"].invoke({"run": "run", **arguments})

    assert "past its cap" in call(0)
    assert json.loads(call(5))
    assert goalsort.load(tmp_path / "run").taxonomy.find("parking")
