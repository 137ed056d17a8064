"""python -m goalsort.evals FOLDER"""

import json
from pathlib import Path
from typing import Annotated, Any

import typer

from ..api.discover import discover
from ..app import terminal
from ..app.cli import main
from . import cost, peer, quality
from .tasks import read_tasks

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)


@app.command()
def evaluate(
    folder: Annotated[Path, typer.Argument(help="Holds tasks.json and the corpora.")],
    task: Annotated[list[str] | None, typer.Option(help="Run only these. Default: every single-label task.")] = None,
    seed: int = 0,
    find_k: Annotated[bool, typer.Option("--find-k", help="Do not give K.")] = False,
    assign_all: Annotated[bool, typer.Option(help="On tasks with classes, label every row.")] = True,
    unrelated: Annotated[list[str] | None, typer.Option(help="Mix in 10% of rows from these tasks.")] = None,
    time_peer: Annotated[bool, typer.Option("--peer", help="Also time the paper's method.")] = False,
    hosted_cost: Annotated[bool, typer.Option("--hosted-cost", help="Count a loopback judge's tokens.")] = False,
    llm: str | None = None,
    assigner: str | None = None,
    cache: Annotated[Path | None, typer.Option(help="Reuse models' answers. Seconds then mean nothing.")] = None,
    out: Annotated[Path | None, typer.Option(help="Keep each run in a folder under this one.")] = None,
) -> None:
    """Score goalsort on public corpora, beside embedding and k-means. Prints a Markdown table."""
    lines = []
    for chosen in read_tasks(folder, task):
        with terminal.live_progress() as progress:
            options: Any = {"seed": seed, "llm": llm, "assigner": assigner, "cache": cache, "progress": progress}
            options["out"] = out and out / chosen.name
            if hosted_cost:
                line = cost.hosted_cost(chosen, cache)
            elif unrelated:
                line = quality.with_unrelated(chosen, read_tasks(folder, unrelated), **options)
            else:
                options |= {"k": None if find_k else chosen.k, "assign_all": assign_all and bool(chosen.gold)}
                result = discover(chosen.texts(), chosen.goal, **options)
                line = quality.measure(chosen, result, cache)
                typer.echo(json.dumps({c.name: c.count for c in result.taxonomy.categories}), err=True)
        lines.append(line | (peer.one_round(chosen) if time_peer else {}))
        typer.echo(json.dumps(lines[-1]), err=True)
    columns = list(dict.fromkeys(column for line in lines for column in line))
    for cells in (columns, ["---"] * len(columns), *([_cell(line.get(c)) for c in columns] for line in lines)):
        typer.echo(f"| {' | '.join(cells)} |")


def _cell(value: object) -> str:
    return "" if value is None else f"{value:.1f}" if isinstance(value, float) else str(value)


if __name__ == "__main__":
    main(app)
