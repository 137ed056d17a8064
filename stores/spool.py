"""Rows that were read once and can be gone through again, without being held in memory."""

import json
import weakref
from collections.abc import Iterable, Iterator
from itertools import batched
from tempfile import SpooledTemporaryFile

from ..core.errors import GoalsortError
from ..core.table import Row

ROWS_A_LINE = 500
BYTES_IN_MEMORY = 32 * 2**20  # Beyond this they go to a temporary file that has no name.


class Spool:
    def __init__(self, rows: Iterable[Row]) -> None:
        self._file, self._count = SpooledTemporaryFile(BYTES_IN_MEMORY), 0  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        for some in batched(rows, ROWS_A_LINE, strict=False):
            try:
                self._file.write(json.dumps(some).encode() + b"\n")
                self._file.flush()
            except OSError as error:
                raise GoalsortError(
                    f"Could not keep the input in a temporary file ({error.strerror}). Set TMPDIR to a disk with room."
                ) from None
            self._count += len(some)

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> Iterator[Row]:
        place = self._file.seek(0)
        while line := self._file.readline():
            place += len(line)
            yield from json.loads(line)
            self._file.seek(place)  # Another pass may have moved it meanwhile.
