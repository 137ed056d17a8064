"""Plan: read the goal into an aspect and a predicate form, and draw the sample that discovery is measured on."""

import re

import numpy as np

from ..core import names
from ..core.progress import Progress
from ..core.search import Search
from ..core.space import FIT_TEXTS
from ..core.taxonomy import SLOT, Plan
from ..models.tasks import Whole
from ..prompts import aspect as aspect_prompt
from ..prompts import reading, usual_values
from .goal_check import is_a
from .scope import Scope

TEXTS_A_CATEGORY = 15
SMALLEST_SAMPLE = 160
CLOSED_LOG_ODDS = 1.5  # The judge is this sure that "French" is a language, and never that "late bus" is a reason.
EXCLUDES = r"(\b(not|no matter|ignor\w+|regardless|irrespective|whatever|whichever|except|rather|instead)|n't)\b[^.;]*"
# A form the user spelled out, as in: each group should be described as 'mentions <something>'.
SPELLED_FORM = re.compile(r"""(?:^|\s)['"‘“]([^'"‘“<>]+?)<[^<>]+>([^'"’”<>]*)['"’”]""")


def sample_size(categories: int) -> int:
    return max(SMALLEST_SAMPLE, TEXTS_A_CATEGORY * categories)


def plan(scope: Scope, search: Search) -> None:
    sample, weights = scope.corpus.sample(sample_size(scope.expected), scope.settings.seed)
    search.sample, search.weights = sample.tolist(), weights.tolist()
    search.focus = sorted({*range(min(len(scope.corpus), FIT_TEXTS)), *search.sample})
    scope.step("plan", "reading the goal")
    if strong := scope.roles.strong:
        search.plan = strong.require(Whole(reading.request(scope.settings.goal)))
    scope.roles.check_judge()
    if not strong:
        search.plan = _read_by_small_model(scope)
    search.plan.form = search.plan.form or _form(scope.settings.goal, search.plan)
    search.pool = [
        given.model_copy(update={"predicate": given.predicate or search.plan.predicate(given.name)})
        for given in scope.settings.categories
    ]
    message = f"sorting by {search.plan.aspect}: “{search.plan.predicate('…')}”"
    scope.report(Progress(stage="plan", message=message, finished=True))


def _read_by_small_model(scope: Scope) -> Plan:
    goal, proposer, progress = scope.settings.goal, scope.roles.small, scope.step("plan", "reading the goal")
    (reply,) = proposer.lines([aspect_prompt.prompt(goal)], aspect_prompt.MAX_TOKENS, progress)
    aspect, ignore = aspect_prompt.parse(reply.text)
    aspect = aspect or names.snippet(goal, 12).rstrip("?.!")
    if not (ignore and re.search(EXCLUDES + re.escape(ignore), goal, re.I)) or ignore.casefold() in aspect.casefold():
        ignore = ""  # The model made it up.
    (reply,) = proposer.lines([usual_values.prompt(aspect)], usual_values.MAX_TOKENS, progress)
    usual = names.parse(reply.text, cut_off=reply.cut_off, limit=8)
    closed = bool(usual) and bool(np.median(scope.is_true(is_a(aspect), usual)) >= CLOSED_LOG_ODDS)
    return Plan(aspect=aspect, form="", ignore=ignore, usual=usual, closed=closed)


def _form(goal: str, plan: Plan) -> str:
    """A small model's own sentences were judged worse than these on every goal tried."""
    if not (spelled := SPELLED_FORM.search(goal)):
        return f"The {plan.aspect} of this text is {SLOT}." if plan.closed else f"This text is about {SLOT}."
    before, after = spelled.groups()
    if attribute := re.fullmatch(r"has an? (.+) of ", before):  # The same claim, in words that NLI models read better.
        return f"The {attribute[1]} of this text is {SLOT}."
    return f"{'' if before[0].isupper() else 'This text '}{before}{SLOT}{after.rstrip('.')}."
