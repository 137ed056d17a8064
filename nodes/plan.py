"""Plan: read the goal into an aspect and a predicate form, and draw the sample that discovery is measured on."""

import re

import numpy as np

from ..core import names
from ..core.basis import FIT_TEXTS
from ..core.outsiders import find_outsiders
from ..core.progress import Progress
from ..core.search import Search
from ..core.taxonomy import SLOT, Plan
from ..models.tasks import Whole
from ..prompts import aspect as aspect_prompt
from ..prompts import keyphrase, reading, usual_values, wording
from .goal_check import CLOSED_LOG_ODDS, OFF_KIND_LOG_ODDS, kind_fit, usual_fit
from .reasons import asks_for_reasons
from .scope import SMALL_CORPUS, Scope

TEXTS_A_CATEGORY = 15
SMALLEST_SAMPLE = 160
FEWEST_OUTSIDERS = 0.035  # Up to this share, odd texts are just a corpus's own tail.
TRIAL_TEXTS = 12
WORDS_A_VALUE = 2  # "Where is my order" is a question to the judge, but it is no kind of question.
EXCLUDES = r"(\b(not|no matter|ignor\w+|regardless|irrespective|whatever|whichever|except|rather|instead)|n't)\b[^.;]*"
# A form the user spelled out, as in: each group should be described as 'mentions <something>'.
SPELLED_FORM = re.compile(r"""(?:^|\s)['"‘“]([^'"‘“<>]+?)<[^<>]+>([^'"’”<>]*)['"’”]""")
WHO = re.compile(
    r"whom? (?P<verb>is|was|are|were) (?P<subject>(?:the \w+|this|these|each \w+)(?: \w+){0,2}?|they|it|he|she) "
    r"(?P<rest>(?:(?:\w+(?:ed|en|ing)|sent|meant|angry|happy|unhappy|upset) )?(?:with|to|for|from|by|at))\s*(?:\?|$)",
    re.IGNORECASE,
)


def sample_size(categories: int, effort: float = 1.0) -> int:
    return round(max(SMALLEST_SAMPLE, TEXTS_A_CATEGORY * categories) * effort**0.5)


def plan(scope: Scope, search: Search) -> None:
    if scope.plan:
        reasons = scope.plan.reasons and not scope.ancestors  # In a branch, every text would give its parent again.
        search.plan = scope.plan.model_copy(update={"usual": [], "shapes": {}, "reasons": reasons})
    else:
        _read_goal(scope, search)
    search.pool = [
        given.model_copy(update={"predicate": given.predicate or search.plan.predicate(given.name)})
        for given in scope.settings.categories
    ]
    if scope.settings.multi_label:
        sample, weights = scope.corpus.sample(FIT_TEXTS, scope.settings.seed)
        search.sample, search.weights = sample.tolist(), weights.tolist()
        search.focus = np.flatnonzero(np.isin(scope.corpus.text_of_chunk, sample))[: 2 * FIT_TEXTS].tolist()
    else:
        draw_sample(scope, search)


def _read_goal(scope: Scope, search: Search) -> None:
    scope.step("plan", "reading the goal")
    if strong := scope.roles.strong:
        search.plan = strong.require(Whole(reading.request(scope.settings.goal)))
    scope.roles.check_judge()
    if not strong:
        search.plan = _read_by_small_model(scope)
    search.plan.form = search.plan.form or _form(scope.settings.goal, search.plan)
    message = f"sorting by {search.plan.aspect}: “{search.plan.predicate('…')}”"
    scope.report(Progress(stage="plan", message=message, finished=True))


def draw_sample(scope: Scope, search: Search) -> None:
    settings, texts = scope.settings, len(scope.corpus)
    # An NLI judge finds "a person" or "a company" in almost anything. Tone and language, though, every text has.
    wary = texts > SMALL_CORPUS and not (settings.assign_all or settings.exhaustive)
    wary = wary and not (search.plan.closed or scope.roles.judge.in_bulk)
    outsiders = find_outsiders(scope.space) if wary and not scope.plan else np.zeros(texts, dtype=bool)
    if outsiders.mean() < FEWEST_OUTSIDERS:
        outsiders[:] = False
    search.outsiders = np.flatnonzero(outsiders).tolist()
    # When K is given, the categories are not spent on outsiders. When it is free, they may get their own.
    left_out = outsiders & (settings.k is not None)
    sample, weights = scope.corpus.sample(
        round(sample_size(scope.expected, scope.effort) / (1 - left_out.mean())), settings.seed
    )
    weights = weights[~left_out[sample]]
    search.sample, search.weights = sample[~left_out[sample]].tolist(), (weights / weights.mean()).tolist()
    search.focus = sorted({*np.flatnonzero(~left_out[:FIT_TEXTS]).tolist(), *search.sample})


def _read_by_small_model(scope: Scope) -> Plan:
    goal, proposer, progress = scope.settings.goal, scope.roles.small, scope.step("plan", "reading the goal")
    (reply,) = proposer.lines([aspect_prompt.prompt(goal)], aspect_prompt.MAX_TOKENS, progress)
    aspect, ignore = aspect_prompt.parse(reply.text)
    aspect = _qualified(aspect, goal) if aspect else names.snippet(goal, 12).rstrip("?.!")
    if not (ignore and re.search(EXCLUDES + re.escape(ignore), goal, re.I)) or ignore.casefold() in aspect.casefold():
        ignore = ""  # The model made it up.
    if asks_for_reasons(scope, aspect):
        return Plan(aspect="reason given", form="", ignore=ignore, reasons=True)
    (reply,) = proposer.lines([usual_values.prompt(aspect)], usual_values.MAX_TOKENS, progress)
    usual = names.parse(reply.text, cut_off=reply.cut_off, limit=8)
    usual = [value for value in usual if not names.says_nothing(value, aspect, goal)]
    # "The product of this text is X" allows one answer, and a text may have several labels.
    closed = not scope.settings.multi_label and (usual_fit(scope, aspect, usual) or 0) >= CLOSED_LOG_ODDS
    return Plan(aspect=aspect, form="", ignore=ignore, usual=usual, closed=closed and _knows_the_values(scope, aspect))


def _qualified(aspect: str, goal: str) -> str:
    """Asked "Which corporate event is it?", the model says "event", and then thinks of birthdays."""
    found = re.search(rf"\b(?:which|what) ([\w-]+) {re.escape(aspect)}", goal, re.IGNORECASE)
    return f"{found[1].lower()} {aspect}" if found and names.content_words(found[1]) else aspect


def _knows_the_values(scope: Scope, aspect: str) -> bool:
    """Whether the judge also knows the values that these texts have. To it a wedding is an event, and a merger is not.

    If it does, `propose` asks the same of the same texts, so this costs nothing.
    """
    texts, _ = scope.corpus.sample(TRIAL_TEXTS, scope.settings.seed)
    prompts = [keyphrase.prompt(aspect, scope.corpus.texts[text]) for text in texts]
    lines = scope.roles.small.lines(prompts, keyphrase.MAX_TOKENS, scope.step("plan", "trying the goal on a few texts"))
    values = [name for line in lines for name in names.parse(line.text, cut_off=line.cut_off, limit=1)]
    brief = np.array([len(names.key(value).split()) <= WORDS_A_VALUE for value in values], dtype=bool)
    return not values or float(np.mean(brief & (kind_fit(scope, aspect, values) > OFF_KIND_LOG_ODDS))) >= 0.5


def _form(goal: str, plan: Plan) -> str:
    """A small model's own sentences were judged worse than these on every goal tried."""
    if (who := WHO.match(goal)) and not SPELLED_FORM.search(goal):  # Any text is "about" the person who wrote it.
        return f"{who['subject'][0].upper()}{who['subject'][1:]} {who['verb']} {who['rest']} {SLOT}."
    if not (spelled := SPELLED_FORM.search(goal)):
        return f"The {plan.aspect} of this text is {SLOT}." if plan.closed else wording.ABOUT
    before, after = spelled.groups()
    if attribute := re.fullmatch(r"has an? (.+) of ", before):  # The same claim, in words that NLI models read better.
        return f"The {attribute[1]} of this text is {SLOT}."
    return f"{'' if before[0].isupper() else 'This text '}{before}{SLOT}{after.rstrip('.')}."
