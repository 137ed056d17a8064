"""taxonomy.yaml: writing it, and reading it back after a hand edit."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from ..core.errors import InputError
from ..core.taxonomy import FORMAT, MAX_DEPTH, Category, Taxonomy, either
from .source import read_text

NAME = "taxonomy.yaml"
HEADER = """\
# You may edit this file; the next goalsort command takes the changes in. Change a name or a predicate, delete a
# category, or add one with a name and no id. To merge, list the predicates under `any_of` in one; delete the rest.
"""
TEXT_FIELDS = ("id", "name", "predicate", "clarification", "example")
NULLS = ("null", "Null", "NULL", "~")
MOST_ENTRIES = 20_000  # An alias can repeat a list inside itself without end.


def render(taxonomy: Taxonomy) -> str:
    def entry(category: Category) -> dict[str, Any]:
        fields = category.model_dump(exclude={"children"})
        return {k: v for k, v in fields.items() if v or k == "count"} | {
            "children": list(map(entry, category.children))
        }

    document = {"format": taxonomy.format, "goal": taxonomy.goal, "categories": list(map(entry, taxonomy.categories))}
    return HEADER + yaml.safe_dump(document, sort_keys=False, allow_unicode=True, width=120)


def is_null(node: Any) -> bool:
    return isinstance(node, yaml.ScalarNode) and not node.style and node.value in NULLS


@dataclass
class EditedFile:
    """The taxonomy that a file asks for, and the line of each category in it."""

    path: Path
    stored: Taxonomy

    def read(self) -> Taxonomy:
        self._lines: dict[int, int] = {}
        self._known = self.stored.by_id()
        try:
            document = yaml.compose(read_text(self.path), yaml.BaseLoader)  # Strings only: "no" and "007" stay so.
        except (yaml.YAMLError, RecursionError) as error:
            mark = getattr(error, "problem_mark", None)
            raise self.error(
                mark.line + 1 if mark else 1, f"not valid YAML ({getattr(error, 'problem', error)})."
            ) from None
        fields = self._fields(document, ("format", "goal", "categories"))
        if "categories" not in fields:
            raise self.error(1, "`categories` is missing.")
        if "format" in fields and self._text(fields["format"]) != str(FORMAT):
            raise self._at(fields["format"], f"`format` must stay {FORMAT}.")
        if "goal" in fields and self._text(fields["goal"]).split() != self.stored.goal.split():
            raise self._at(fields["goal"], "the goal cannot be changed here. Use `goalsort edit DIR refine --goal`.")
        return Taxonomy(goal=self.stored.goal, categories=self._categories(fields["categories"], 1))

    def line_of(self, category: Category) -> int:
        return self._lines.get(id(category), 1)

    def error(self, line: int, problem: str) -> InputError:
        return InputError(f"{self.path}, line {line}: {problem} To discard your edits, delete the file.")

    def _at(self, node: Any, problem: str) -> InputError:
        return self.error(node.start_mark.line + 1 if node else 1, problem)

    def _categories(self, node: Any, depth: int) -> list[Category]:
        entries = self._list(node)
        if entries and (depth > MAX_DEPTH or len(self._lines) > MOST_ENTRIES):
            raise self._at(node, f"the tree is past the limit of {MAX_DEPTH} levels or {MOST_ENTRIES:,} categories.")
        return [self._category(entry, depth) for entry in entries]

    def _category(self, node: Any, depth: int) -> Category:
        bare = isinstance(node, yaml.ScalarNode)
        fields = {"name": node} if bare else self._fields(node, (*TEXT_FIELDS, "any_of", "count", "children"))
        texts = {name: self._text(fields[name]) if name in fields else "" for name in TEXT_FIELDS}
        texts |= {name: "" for name in texts if name != "name" and name in fields and is_null(fields[name])}
        any_of = [self._text(one) for one in self._list(fields.get("any_of"))]
        if (known := self._known.get(texts["id"])) and known.any_of and texts["predicate"] != either(any_of):
            if any_of == known.any_of and texts["predicate"]:
                raise self._at(fields["predicate"], "a merged category's predicates are edited under `any_of`.")
            if not any_of and texts["predicate"] == known.predicate:
                raise self._at(node, "without `any_of`, this merged category needs a new `predicate`.")
        elif any_of and texts["predicate"] not in ("", *any_of, either(any_of)):  # Only the others were listed.
            any_of.insert(0, texts["predicate"])
        children = self._categories(fields.get("children"), depth + 1)
        category = Category(**texts, any_of=any_of, children=children)  # pyright: ignore[reportArgumentType]
        self._lines[id(category)] = node.start_mark.line + 1
        return category

    def _fields(self, node: Any, allowed: tuple[str, ...]) -> dict[str, Any]:
        if not isinstance(node, yaml.MappingNode):
            raise self._at(node, f"expected entries such as `{allowed[1]}: ...`.")
        fields = {}
        for key, value in node.value:
            if self._text(key) not in allowed:
                raise self._at(key, f"`{key.value[:40]}` is not one of {', '.join(allowed)}.")
            if key.value in fields:
                raise self._at(key, f"`{key.value}` is given twice. A new category starts with `- `.")
            fields[key.value] = value
        return fields

    def _list(self, node: Any) -> list[Any]:
        if node is None or is_null(node):
            return []
        if node.value and not isinstance(node, yaml.SequenceNode):
            raise self._at(node, "expected a list, with `- ` before each entry.")
        return node.value or []

    def _text(self, node: Any) -> str:
        if not isinstance(node, yaml.ScalarNode):
            raise self._at(node, "expected text. Put quotes around text that holds a colon or starts with a bracket.")
        return node.value if node.value.strip() else ""
