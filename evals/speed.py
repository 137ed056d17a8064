"""Each piece of work beside its peer, in one run. A whole process starts with its models downloaded and no cache."""

import json
import os
import re
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import cycle, islice
from pathlib import Path
from typing import Any, NamedTuple

from ..core.errors import GoalsortError
from ..core.settings import DEFAULT_ASSIGNER
from ..models.embedder import ENGLISH, Embedder
from ..models.judge import LocalJudge
from ..stores.cache import Cache
from .tasks import Task

WORK = ("judge", "embedding", "selection", "run", "scale", "apply", "interfaces", "stream")
PAPER_CANDIDATES = 30
TOPIC_GOAL = "Sort these by topic."
EMBEDDED_TEXTS, FEW_TEXTS, STREAMED_ROWS = 4096, 300, 1_000_000
SHORT_TEXTS, LONG_TEXTS = {"checked": 250, "timed": 40}, {"checked": 40, "timed": 10}  # Each makes four pairs.
READ = "import json, sys; texts = [json.loads(line) for line in open(sys.argv[1])]\n"
BERTOPIC = READ + "from bertopic import BERTopic; BERTopic().fit_transform(texts)"

Line = dict[str, Any]


class Process(NamedTuple):
    seconds: float
    gigabytes: float
    output: str

    @property
    def judge_pairs(self) -> int:
        return json.loads(self.output)["usage"]["judge_pairs"]


@dataclass
class Benchmark:
    """`task` is timed whole. `many` are short texts, for scale, and `long` are long ones."""

    task: Task
    many: list[str]
    long: list[str]
    scratch: Path

    def judge(self) -> Iterator[Line]:
        from .judge_speed import compare

        yield {"work": "judge, short texts, pairs/s"} | self._short_pairs
        long = compare(DEFAULT_ASSIGNER, self.long[: LONG_TEXTS["checked"]], LocalJudge.threshold, LONG_TEXTS["timed"])
        yield {"work": "judge, long texts, pairs/s"} | long

    def embedding(self) -> Iterator[Line]:
        yield {"work": "embedding, texts/s"} | self._embedded

    def selection(self) -> Iterator[Line]:
        from .selection_speed import compare

        yield {"work": "selection, s"} | compare()

    def run(self) -> Iterator[Line]:
        file = self._file("task", texts := self.task.texts())
        ours = self._goalsort("run", file, "--goal", self.task.goal, "-k", self.task.k, out="task")
        one_round = len(texts) * PAPER_CANDIDATES / self._short_pairs["peer"]
        yield _line(f"{self.task.name} against one round of GoalEx, s", ours, one_round)

    def scale(self) -> Iterator[Line]:
        ours, tenth, file = self._whole, self._tenth, self._file("many", self.many)
        yield _line(f"{len(self.many):,} texts against BERTopic, s", ours, _python("-c", BERTOPIC, file).seconds)
        line = _line("the same against a tenth of them, s", ours, tenth.seconds)
        yield line | {"notes": f"{ours.judge_pairs:,} judge pairs against {tenth.judge_pairs:,}"}

    def apply(self) -> Iterator[Line]:
        file, _ = self._file("unseen", texts := self.many[len(self.many) // 10 :]), self._tenth
        ours = self._goalsort("apply", self.scratch / "tenth", file, out="applied")
        yield _line(
            f"apply, {len(texts):,} texts, against embedding them, s", ours, len(texts) / self._embedded["peer"]
        )

    def interfaces(self) -> Iterator[Line]:
        from .interfaces import timed

        few, _ = self._file("few", self.many[:FEW_TEXTS]), self._whole
        self._goalsort("run", few, "--goal", TOPIC_GOAL, out="few")
        fresh = self._file("fresh", [f"{text} again" for text in self.many[: FEW_TEXTS // 10]])
        for run in ("few", "many"):
            yield from timed(self.scratch / run, fresh)

    def stream(self) -> Iterator[Line]:
        """Each text is two words and a number, so that the time is goalsort's more than the embedder's."""
        openings = [" ".join(re.findall(r"[a-z]+", text)[:2]) for text in self.many]
        for rows in (STREAMED_ROWS // 10, STREAMED_ROWS):
            texts, _ = [f"{text} {n}" for n, text in enumerate(islice(cycle(openings), rows))], self._tenth
            ours = self._goalsort("apply", self.scratch / "tenth", self._file("streamed", texts), out=str(rows))
            yield {"work": f"apply, {rows:,} rows, s", "goalsort": ours.seconds, "notes": f"{ours.gigabytes:.1f} GB"}

    @cached_property
    def _embedded(self) -> Line:
        from sentence_transformers import SentenceTransformer

        texts, rates = self.many[:EMBEDDED_TEXTS], []
        for embed in (Embedder(ENGLISH, Cache(":memory:")), SentenceTransformer(ENGLISH).encode):
            embed(self.long[:8])
            started = time.perf_counter()
            embed(texts)
            rates.append(len(texts) / (time.perf_counter() - started))
        return {"goalsort": rates[0], "peer": rates[1], "ratio": rates[0] / rates[1]}

    @cached_property
    def _whole(self) -> Process:
        return self._goalsort("run", self._file("many", self.many), "--goal", TOPIC_GOAL, out="many")

    @cached_property
    def _short_pairs(self) -> Line:
        from .judge_speed import compare

        return compare(
            DEFAULT_ASSIGNER, self.task.texts()[: SHORT_TEXTS["checked"]], LocalJudge.threshold, SHORT_TEXTS["timed"]
        )

    @cached_property
    def _tenth(self) -> Process:
        file = self._file("tenth", self.many[: len(self.many) // 10])
        return self._goalsort("run", file, "--goal", TOPIC_GOAL, out="tenth")

    def _file(self, name: str, texts: Sequence[str]) -> Path:
        (path := self.scratch / f"{name}.jsonl").write_text("".join(json.dumps(text) + "\n" for text in texts))
        return path

    def _goalsort(self, *arguments: object, out: str) -> Process:
        return _python("-m", "goalsort", *arguments, "--json", "--out", self.scratch / out)


def _python(*arguments: object) -> Process:
    started = time.perf_counter()
    with subprocess.Popen([sys.executable, *map(str, arguments)], stdout=subprocess.PIPE, text=True) as process:
        output = process.stdout.read() if process.stdout else ""
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise GoalsortError("A timed process failed, as it says above. BERTopic comes with: pip install '.[peers]'")
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Process(time.perf_counter() - started, peak / 1e9, output)


def _line(work: str, ours: Process, peer: float) -> Line:
    notes = f"{ours.gigabytes:.1f} GB, {ours.judge_pairs:,} judge pairs"
    return {"work": work, "goalsort": ours.seconds, "peer": peer, "ratio": peer / ours.seconds, "notes": notes}
