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
from ..api.options import ModelOptions, among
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
    with terminal.live_progress() as progress:
        drafting, table = Drafting.of(source, out, options | {"progress": progress})
        folder, models = drafting.folder, among(options, ModelOptions.__optional_keys__)
        if table:
            terminal.say(f"{len(table.rows):,} rows from {' and '.join(map(repr, table.text_columns))}.")

        def show(thing: object) -> None:
            progress.pause()
            terminal.show_error(str(thing)) if isinstance(thing, GoalsortError) else VIEWS[type(thing)](thing)

        conversation = Conversation(drafting, models | {"progress": progress}, show)
        terminal.say("Ask in plain words. /help lists the commands, and /quit leaves.", "dim")
        with conversation.opened():
            read, prompt = _reader(folder), conversation.begin(goal)
            while (line := read(prompt)) is not None and line.strip().casefold() not in LEAVING:
                if line.strip().casefold() in ("/help", "help", "?"):
                    views.show_commands(commands.HELP)
                else:
                    prompt = conversation.say(line)
                    progress.pause()
        where, flags = shlex.quote(str(folder.path)), _flags(models)
        terminal.say(f"To pick this up again: goalsort chat {where}{flags}")
        if drafting.status().complete:
            terminal.say(f"To label new texts the same way: goalsort apply {where} NEW_FILE --out NEW_DIR{flags}")
            terminal.say(f"The report is {folder.path / 'report.html'}")


def _flags(models: dict[str, Any]) -> str:
    """The model options as they are typed. An address may carry a password, so it is not shown."""
    shown = {name: ",".join(map(str, value)) if name == "price" else value for name, value in models.items()}
    shown |= {"base_url": "URL"} if "base_url" in models else {}
    return "".join(" " + shlex.quote(f"--{name.replace('_', '-')}={value}") for name, value in shown.items())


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
