"""A chat about a run, as a graph that stops whenever it is the user's turn.

listen → understand ─┬─ a question about the run → listen
                     ├─ a goal, before any row is labelled → draft → listen
                     └─ a change → preview → confirm ─ yes → change → listen

Whatever it shows is an object that the run's own operations returned. No model writes a reply.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from math import ceil
from typing import Any, TypedDict

from langchain_core.runnables import RunnableConfig
from langgraph.graph import START, StateGraph
from langgraph.types import Command, interrupt
from langsmith import tracing_context

from ..core.change import NONE, Change, Edit
from ..core.errors import GoalsortError, InputError
from ..core.intent import Intent, is_vague
from ..core.review import Draft
from ..core.settings import Settings
from ..core.taxonomy import Category, Taxonomy
from ..graph.checkpoints import checkpointer
from . import commands
from .drafting import NO_GOAL, Drafting
from .result import Result, opened
from .workspace import reading

YES = {"y", "yes", "yeah", "yep", "ok", "okay", "sure", "go", "go ahead", "do it", "yes please", "apply", "looks good"}
NO = {"n", "no", "nope", "cancel", "no thanks", "never mind", "don't"}
FEWER, MORE = 0.6, 1.5
CONFIG: RunnableConfig = {"configurable": {"thread_id": "chat"}}
Step = Command[str]


class Talk(TypedDict, total=False):
    """`edit` waits for a yes, with its `preview` and the `version` of the run that it was worked out on."""

    line: str
    offers: list[str]
    draft: dict[str, Any] | None
    k: int | None
    edit: dict[str, Any] | None
    preview: dict[str, Any] | None
    version: str


class Conversation:
    def __init__(self, drafting: Drafting, options: dict[str, Any], show: Callable[[object], None]) -> None:
        self._drafting, self._options, self._show = drafting, options, show
        self._graph: Any = None
        self._previewed: Result | None = None

    @contextmanager
    def opened(self) -> Iterator[None]:
        self._drafting.status()
        graph = StateGraph(Talk)
        for node in (self.listen, self.understand, self.draft, self.preview, self.confirm, self.change):
            graph.add_node(node.__name__, self._forgiving(node))
        graph.add_edge(START, "listen")
        with checkpointer(self._drafting.folder.conversation) as saver, tracing_context(enabled=False):
            self._graph = graph.compile(saver)
            yield

    def begin(self, goal: str | None) -> str:
        """Show where things stand, and return the prompt for the user's turn."""
        status, stood = self._drafting.status(), self._graph.get_state(CONFIG)
        talk: Talk = stood.values
        goal = None if goal == status.settings.goal and (status.labelled or talk.get("draft")) else goal
        if status.labelled:
            self._show_run()
        if stood.next == ("change",) and not goal:  # It was cut off while doing what the user had agreed to.
            return self._turn(None)
        if stood.next == ("confirm",) and stood.interrupts and not goal:
            self._show(Change.model_validate(preview) if (preview := talk.get("preview")) else self._draft_of(talk))
            return stood.interrupts[0].value
        prompt = self._turn({"edit": None})
        if not (status.labelled or goal) and talk.get("draft"):
            self._show_draft(self._draft_of(talk))
        elif goal or not status.labelled:
            # A goal that was cut off in an earlier chat is not tried again unasked. That of `goalsort run` is.
            usable = status.settings.goal != NO_GOAL and not talk
            return self.say(f"/goal {goal or (status.settings.goal if usable else 'anything')}")
        return prompt

    def say(self, line: str) -> str:
        """Take the user's turn, and return the prompt for the next."""
        return self._turn(Command(resume=line.strip()))

    def _turn(self, given: Any) -> str:
        return self._graph.invoke(given, CONFIG, durability="sync")["__interrupt__"][0].value

    def _forgiving(self, node: Callable[[Talk], Step]) -> Any:
        def step(state: Talk) -> Any:
            try:
                return node(state)
            except GoalsortError as error:
                self._show(error)
                return Command(goto="listen", update={"edit": None})

        return step

    def listen(self, _: Talk) -> Step:
        line = interrupt("> ")
        return Command(goto="understand" if line else "listen", update={"line": line})

    def understand(self, talk: Talk) -> Step:
        line, status = talk.get("line", ""), self._drafting.status()
        if _bare(line) in YES and not status.complete and (status.labelled or talk.get("draft")):
            return Command(goto="change", update={"edit": None, "line": ""})
        if not status.labelled:
            return self._before_labelling(talk, line, status.settings)
        result = self._result()
        with reading(self._drafting.folder) as database:  # The result's own is counted, which reads every row.
            taxonomy = database.head().taxonomy
        intent = self._intent(line, taxonomy)
        match intent.action:
            case _ if intent.question:
                self._show(intent.question)
            case "overview":
                self._show(result.summary)
            case "show" | "leftovers":
                self._show(result.show(intent.categories[0] if intent.action == "show" else NONE))
            case "explain":
                self._show(result.explain(intent.row or 0))
            case _:
                return Command(goto="preview", update={"edit": _edit(intent, len(taxonomy.categories))})
        return Command(goto="listen")

    def _before_labelling(self, talk: Talk, line: str, settings: Settings) -> Step:
        offered, draft = talk.get("offers", []), self._draft_of(talk) if talk.get("draft") else None
        goal = draft.goal if draft else settings.goal
        if not draft or (offered and line.isdecimal()):
            picked = [f"Sort by {offer}." for number, offer in enumerate(offered, 1) if line.rstrip(".") == str(number)]
            if _bare(line) in YES | NO or (line.startswith("/") and not line.startswith("/goal ")):
                raise InputError("First say what to sort by.")
            intent = Intent(action="refine", goal=next(iter(picked), line.removeprefix("/goal ")))
            intent.k = settings.k if intent.goal == settings.goal else None
        elif _bare(line) in NO:
            intent = Intent(
                action="unclear", question="What should be different? Name another goal, or ask for fewer or more."
            )
        else:
            listed = [
                Category(id=f"c{n}", name=c.name, predicate=c.predicate) for n, c in enumerate(draft.categories, 1)
            ]
            intent = self._intent(line, Taxonomy(goal=goal, categories=listed))
        if intent.question:
            self._show(intent.question)
        elif intent.action in ("refine", "fewer", "more"):
            asked = _edit(intent, len(draft.categories) if draft else 0)
            return Command(goto="draft", update={"edit": asked | {"goal": asked["goal"] or goal}})
        elif intent.action == "overview" and draft:
            self._show_draft(draft)
        elif intent.action == "undo":
            self._show("Nothing has been changed yet. Name the goal that you want.")
        else:
            self._show("That needs every row labelled first.")
            return Command(goto="confirm", update={"edit": None, "preview": None})
        return Command(goto="listen")

    def draft(self, talk: Talk) -> Step:
        asked = talk.get("edit") or {}
        if not is_vague(asked["goal"]):
            self._show_draft(draft := self._drafting.draft(asked["goal"], asked["k"]))
            return Command(
                goto="listen", update={"draft": draft.model_dump(), "k": asked["k"], "offers": [], "edit": None}
            )
        offers = self._drafting.offers()
        self._show("These texts could be sorted by:")
        for number, offer in enumerate(offers, 1):
            self._show(f"{number}. {offer}")
        self._show("Pick a number, or say in your own words what you want to know.")
        return Command(goto="listen", update={"offers": offers, "edit": None})

    def preview(self, talk: Talk) -> Step:
        result = self._previewed = self._result()
        self._show(change := _do(result, talk.get("edit") or {}, preview=True))
        return Command(goto="confirm", update={"preview": change.model_dump(), "version": _version(result)})

    def confirm(self, talk: Talk) -> Step:
        """Anything but a plain yes leaves the run as it is."""
        answer = interrupt("Make this change? [y/n] " if talk.get("edit") else "Label every row now? [y/n] ")
        if _bare(answer) in YES:
            return Command(goto="change")
        self._show("Nothing was changed.")
        return Command(goto="listen" if not answer or _bare(answer) in NO else "understand", update={"line": answer})

    def change(self, talk: Talk) -> Step:
        if not (asked := talk.get("edit")):
            goal = self._draft_of(talk).goal if talk.get("draft") else self._drafting.status().settings.goal
            self._drafting.finish(goal, talk.get("k"))
            self._show_run()
            return Command(goto="understand" if talk.get("line") else "listen", update={"draft": None})
        if _version(latest := self._result()) != talk.get("version"):
            raise InputError("The run has changed since that preview, so nothing more was done.")
        result, self._previewed = self._previewed or latest, None
        self._show(f"Done: {_do(result, asked, preview=False).edit}.")
        self._show(result.summary)
        return Command(goto="listen", update={"edit": None})

    def _intent(self, line: str, taxonomy: Taxonomy) -> Intent:
        if command := commands.as_command(line):
            return commands.parse(command, taxonomy)
        return self._drafting.understand(line, list(taxonomy.by_id().values()))

    def _result(self) -> Result:
        return opened(self._drafting.folder.path, self._options)

    def _show_run(self) -> None:
        self._show(summary := self._result().summary)
        for note in [*summary.notes, *["It is not finished. Say yes to go on."] * (not summary.complete)]:
            self._show(note)

    def _draft_of(self, talk: Talk) -> Draft:
        return Draft.model_validate(talk.get("draft"))

    def _show_draft(self, draft: Draft) -> None:
        self._show(draft)
        self._show(f"That is “{draft.goal}” on a sample. Say yes to label every row, or say what to change.")


def _bare(line: str) -> str:
    return line.casefold().replace(",", "").strip(" .!")


def _edit(intent: Intent, categories: int) -> dict[str, Any]:
    details = intent.model_dump(include={"action", "categories", "row", "name", "k", "goal"}) | {"into": intent.parts}
    if intent.action in ("fewer", "more"):
        usual = max(2, int(FEWER * categories)) if intent.action == "fewer" else ceil(MORE * max(categories, 2))
        details |= {"action": "refine", "k": intent.k or usual, "goal": None}
    if intent.action == "move":
        details["categories"] = intent.categories or [NONE]
    return details


def _do(result: Result, asked: dict[str, Any], *, preview: bool) -> Change:
    details = {
        name: value for name, value in asked.items() if name in Edit.model_fields.keys() - {"action", "categories"}
    }
    return result.edit(asked["action"], *asked["categories"], preview=preview, **details)


def _version(result: Result) -> str:
    return " ".join(f"{entry.number}{'-' * entry.undone}" for entry in result.history)
