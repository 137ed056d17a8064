"""A chat's slash commands, and the plainest requests. They need no model."""

import re

from ..core.errors import InputError
from ..core.intent import Intent
from ..core.taxonomy import Taxonomy

HELP = {
    "/show [CATEGORY]": "the counts, or one category's examples",
    "/leftovers": "texts that fit nothing",
    "/why ROW": "why a row has its label",
    "/merge CATEGORY CATEGORY…": "make one of several",
    "/split CATEGORY [PART…]": "divide one",
    "/rename CATEGORY NAME": "",
    "/add NAME": "",
    "/drop CATEGORY…": "",
    "/move ROW CATEGORY": "correct a row",
    "/goal TEXT": "sort by something else",
    "/fewer [N], /more [N]": "change how many categories there are",
    "/undo": "",
    "/quit": "the conversation is kept",
}
PLAIN = {
    r"undo( that| it)?": "/undo",
    r"(show|overview|counts)": "/show",
    r"(what'?s in |show )?(the )?leftovers": "/leftovers",
    r"(?:why is|why|explain) row (\d{1,9})(?: there| here)?": "/why {}",
}
WORD = re.compile(r'"([^"]*)"(?!\S)|(\S+)')  # Quotes group only whole words, so 15" is a word like any other.


def as_command(line: str) -> str | None:
    for pattern, command in PLAIN.items():
        if found := re.fullmatch(pattern, line.casefold().rstrip("?.! ").replace("’", "'")):
            return command.format(*found.groups())
    return line if line.startswith("/") else None


def parse(command: str, taxonomy: Taxonomy) -> Intent:
    verb, _, rest = command[1:].partition(" ")
    words = [quoted or bare for quoted, bare in WORD.findall(rest)]
    whole = " ".join(words)
    if any(one.name.casefold() == whole.casefold() for one in taxonomy.by_id().values()):
        words = [whole]  # A name with spaces needs no quotes when it stands alone.

    def ids(wanted: list[str]) -> list[str]:
        return [taxonomy.find(one).id for one in wanted]

    match verb.casefold(), words:
        case "show", []:
            return Intent(action="overview")
        case "show", _:
            return Intent(action="show", categories=ids([whole]))
        case "leftovers" | "undo" as action, []:
            return Intent(action=action)
        case "why" | "explain", [row] if _is_number(row):
            return Intent(action="explain", row=int(row))
        case ("merge", [_, _, *_]) | ("drop", [_, *_]):
            return Intent.model_validate({"action": verb.casefold(), "categories": ids(words)})
        case "split", [category, *parts]:
            return Intent(action="split", categories=ids([category]), parts=parts)
        case "rename", [category, *name] if name:
            return Intent(action="rename", categories=ids([category]), name=" ".join(name))
        case "add", [_, *_]:
            return Intent(action="add", name=whole)
        case "move", [row, *target] if _is_number(row) and target:
            return Intent(action="move", row=int(row), categories=[] if target == ["none"] else ids([" ".join(target)]))
        case "goal", [_, *_]:
            return Intent(action="refine", goal=rest.strip())
        case "fewer" | "more" as action, _ if not words or _is_number(whole):
            return Intent(action=action, k=int(whole) if words else None)
    usage = next((usage for usage in HELP if f"/{verb}" in usage and verb), None)
    raise InputError(
        f"Use it as: {usage}. Put a name with spaces in double quotes." if usage else "No such command. Type /help."
    )


def _is_number(word: str) -> bool:
    return word.isdecimal() and len(word) < 10
