"""goalsort chat: the terminal's side of a conversation."""

import shlex
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ..api import commands
from ..api.conversation import Conversation
from ..api.drafting import Drafting
from ..api.explain import Contents, Explanation
from ..api.job import Batch
from ..api.options import ModelOptions, Models, among
from ..core.change import Change
from ..core.errors import GoalsortError, InputError
from ..core.review import Draft
from ..core.summary import Summary
from ..stores.folder import RunFolder
from . import terminal, views

VIEWS: dict[type, Callable[[Any], None]] = {
    str: terminal.say,
    Summary: views.show_tree,
    Draft: views.show_draft,
    Change: views.show_change,
    Contents: views.show_contents,
    Explanation: views.show_explanation,
}
LEAVING = ("/quit", "/exit", "/q", "quit", "exit", "bye")


def converse(source: Path | None, goal: str | None, out: Path | None, options: Any) -> None:
    source = source or _ask_for_a_file()
    if str(source) == "-":
        raise InputError("A chat reads your requests from standard input, so its texts must come from a file.")
    resuming = RunFolder(source).database.is_file()
    if resuming and (unused := sorted(options.keys() - ModelOptions.__optional_keys__) + ["out"] * bool(out)):
        raise InputError(f"--{unused[0].replace('_', '-')} goes with a file of texts, and {source} is a run's folder.")
    folder = RunFolder(source if resuming else out or Path("runs") / (source.resolve().stem or "chat"))
    with terminal.live_progress() as progress:
        models = among(options, ModelOptions.__optional_keys__) | {"progress": progress}
        drafting = Drafting(folder, Models.of(models))
        if not resuming:
            drafting.take_in(batch := Batch.of(source, options))
            terminal.say(f"{len(batch.table.rows):,} rows from {' and '.join(map(repr, batch.table.text_columns))}.")

        def show(thing: object) -> None:
            progress.pause()
            terminal.show_error(str(thing)) if isinstance(thing, GoalsortError) else VIEWS[type(thing)](thing)

        conversation = Conversation(drafting, models, show)
        terminal.say("Ask in plain words. /help lists the commands, and /quit leaves.", "dim")
        with conversation.opened():
            read, prompt = _reader(folder), conversation.begin(goal)
            while (line := read(prompt)) is not None and line.strip().casefold() not in LEAVING:
                if line.strip().casefold() in ("/help", "help", "?"):
                    views.show_commands(commands.HELP)
                else:
                    prompt = conversation.say(line)
                    progress.pause()
        where = shlex.quote(str(folder.path))
        named = [f"--{n.replace('_', '-')}={options[n]}" for n in ("llm", "assigner", "max_cost") if n in options]
        flags = " ".join(["", *map(shlex.quote, named), *["--base-url=URL"] * ("base_url" in options)])
        terminal.say(f"To pick this up again: goalsort chat {where}{flags}")
        if drafting.status().complete:
            terminal.say(f"To label new texts the same way: goalsort apply {where} NEW_FILE --out NEW_DIR{flags}")
            terminal.say(f"The report is {folder.path / 'report.html'}")


def _ask_for_a_file() -> Path:
    try:
        return Path(input("Which file of texts, or which run's folder? ").strip().strip("'\"") or "?").expanduser()
    except EOFError:
        raise InputError("Give a file of texts or a run's folder: goalsort chat FILE") from None


def _echoed(prompt: str) -> str:
    """So that piped output reads as a conversation."""
    line = input()
    terminal.say(prompt + line, "bold")
    return line


def _reader(folder: RunFolder) -> Callable[[str], str | None]:
    """The user's next line, or None at the end."""
    ask: Callable[[str], str] = _echoed
    if sys.stdin.isatty() and sys.stdout.isatty():
        from prompt_toolkit import PromptSession
        from prompt_toolkit.history import FileHistory

        ask = PromptSession[str](history=FileHistory(folder.private / "chat.history")).prompt

    def read(prompt: str) -> str | None:
        try:
            return ask(prompt).encode(errors="replace").decode()
        except EOFError, KeyboardInterrupt:
            return None

    return read
