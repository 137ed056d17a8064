"""python -m goalsort.evals FOLDER scores the tasks there. --help lists the other benchmarks."""

import json
import sys
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

import typer

from ..api.discover import discover
from ..app import terminal
from ..app.cli import main
from ..core.errors import InputError
from . import ablations, chat, cost, label_space, quality, speed, stages, tags, tree, trials
from .tasks import Task, read_corpus, read_tasks

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, no_args_is_help=True)

Folder = Annotated[Path, typer.Argument(help="Holds tasks.json and the corpora.")]
Cache = Annotated[Path | None, typer.Option(help="Reuse models' answers. Seconds then mean nothing.")]
Tasks = Annotated[list[str] | None, typer.Option(help="Tasks, or kinds of task. Default: single_label.")]
Line = dict[str, object]


@app.command("quality")
def evaluate(
    folder: Folder,
    task: Tasks = None,
    goal: Annotated[str | None, typer.Option(help="Use this wording in place of the task's own.")] = None,
    seed: int = 0,
    find_k: Annotated[bool, typer.Option("--find-k", help="Do not give K.")] = False,
    assign_all: Annotated[bool, typer.Option(help="On tasks with classes, label every row.")] = True,
    unrelated: Annotated[list[str] | None, typer.Option(help="Mix in 10% of rows from these tasks.")] = None,
    hosted_cost: Annotated[bool, typer.Option("--hosted-cost", help="Count a loopback judge's tokens.")] = False,
    chunking: Annotated[bool, typer.Option(help="On multi-label tasks, split texts into chunks.")] = True,
    bertopic: Annotated[bool, typer.Option("--bertopic", help="On multi-label tasks, score BERTopic.")] = False,
    llm: str | None = None,
    assigner: str | None = None,
    cache: Cache = None,
    out: Annotated[Path | None, typer.Option(help="Keep each run in a folder under this one.")] = None,
) -> None:
    """Score goalsort on public corpora, beside its peers. Prints a Markdown table."""

    def measure(chosen: Task, options: Any) -> list[Line]:
        if chosen.kind == "multi_label":
            return tags.measure_tags(chosen, chunking=chunking, bertopic=bertopic, **options)
        if chosen.kind == "tree":
            return tree.measure_tree(chosen, **options)
        if hosted_cost:
            return [cost.hosted_cost(chosen, cache)]
        if unrelated:
            return [quality.with_unrelated(chosen, read_tasks(folder, unrelated), **options)]
        options |= {"k": None if find_k else chosen.k, "assign_all": assign_all and bool(chosen.gold)}
        result = discover(chosen.texts(), goal or chosen.goal, **options)
        typer.echo(json.dumps({c.name: c.count for c in result.taxonomy.categories}), err=True)
        return [quality.measure(chosen, result, cache)]

    with terminal.live_progress() as progress:
        options = {"seed": seed, "llm": llm, "assigner": assigner, "cache": cache, "progress": progress}
        _table(
            line for one in read_tasks(folder, task) for line in measure(one, options | {"out": out and out / one.name})
        )


@app.command("stages")
def diagnose(folder: Folder, task: Tasks = None, seed: int = 0, cache: Cache = None) -> None:
    """Where does each task lose: in the judge, the pool, the selection or the student?"""
    with TemporaryDirectory() as runs:
        _table(stages.by_stage(one, Path(runs, one.name), seed=seed, cache=cache) for one in read_tasks(folder, task))


@app.command("ablations")
def ablate(folder: Folder, task: Tasks = None, seed: int = 0, cache: Cache = None) -> None:
    """What is the macro-F1 with each mechanism taken out?"""
    _table(ablations.without_each(one, seed=seed, cache=cache) for one in read_tasks(folder, task))


@app.command()
def imbalance(folder: Folder, task: Tasks = None, seed: int = 0, cache: Cache = None) -> None:
    """What is the macro-F1 when some classes are made rare?"""
    _table(ablations.imbalanced(one, seed=seed, cache=cache) for one in read_tasks(folder, task))


@app.command("speed")
def time_it(
    folder: Folder,
    work: Annotated[list[str] | None, typer.Option(help=f"Default: all of {', '.join(speed.WORK)}.")] = None,
    task: Annotated[str, typer.Option(help="The task that is timed whole.")] = "agnews",
    many: Annotated[str, typer.Option(help="A large corpus of short texts.")] = "tweets_100k",
    long: Annotated[str, typer.Option(help="A corpus of long texts.")] = "aapd",
) -> None:
    """Time each piece of work beside its peer. A ratio above 1 is in goalsort's favour."""
    if unknown := set(work or ()) - set(speed.WORK):
        raise InputError(f"There is no work called {min(unknown)!r}. Choose from {', '.join(speed.WORK)}.")
    texts = ([str(row["text"]) for row in read_corpus(folder, name)] for name in (many, long))
    with TemporaryDirectory() as scratch:
        benchmark = speed.Benchmark(read_tasks(folder, [task])[0], next(texts), next(texts), Path(scratch))
        _table(line for name in work or speed.WORK for line in getattr(benchmark, name)())


@app.command("label-space")
def cluster(folder: Folder, out: Annotated[Path, typer.Option(help="Where `quality --out` kept its runs.")]) -> None:
    """Is the first label space as good as the paper's UMAP and Gaussian mixture would make it?"""
    _table(label_space.compare(task, out / task.name) for task in read_tasks(folder, ["multi_label"]))


@app.command()
def planted(
    folder: Folder,
    base: Annotated[str, typer.Option(help="The corpus to plant in.")],
    source: Annotated[str, typer.Option(help="CORPUS:COLUMN that the themes come from.")],
    theme: Annotated[list[str], typer.Option(help="A class to plant. Each is one try.")],
    goal: Annotated[str, typer.Option()],
    cache: Cache = None,
) -> None:
    """Is a theme in 1% of 3,000 texts found?"""
    corpus, _, column = source.partition(":")
    texts, rows = [str(row["text"]) for row in read_corpus(folder, base)], read_corpus(folder, corpus)
    _table(
        {"theme": one}
        | trials.planted_theme(texts, [str(r["text"]) for r in rows if r[column] == one], goal, cache=cache)
        for one in theme
    )


@app.command()
def new_theme(
    folder: Folder,
    task: Annotated[str, typer.Option(help="The single-label task to build on.")],
    later: Annotated[str, typer.Option(help="The corpus of unseen rows, with the same gold column.")],
    withhold: Annotated[list[str], typer.Option(help="A class that the first run does not see.")],
    cache: Cache = None,
) -> None:
    """Does `apply --discover` report a withheld theme, and nothing else?"""
    (chosen,) = read_tasks(folder, [task])
    _table(
        trials.new_theme(
            chosen.read(), read_corpus(folder, later), str(chosen.gold), withhold, chosen.goal, cache=cache
        )
    )


@app.command("chat")
def requests(cache: Cache = None) -> None:
    """Does the chat understand plain requests?"""
    _table(chat.accuracy(half, cache) for half in ("tuning", "held_out"))


def _table(measured: Iterable[Line]) -> None:
    lines = []
    for line in measured:
        lines.append(line)
        typer.echo(json.dumps(line), err=True)
    columns = list(dict.fromkeys(column for line in lines for column in line))
    for cells in (columns, ["---"] * len(columns), *([_cell(line.get(c)) for c in columns] for line in lines)):
        typer.echo(f"| {' | '.join(cells)} |")


def _cell(value: object) -> str:
    return "" if value is None else f"{value:.1f}" if isinstance(value, float) else str(value)


if __name__ == "__main__":
    if sys.argv[1:] and Path(sys.argv[1]).is_dir():
        sys.argv.insert(1, "quality")
    main(app)
