"""An input file, or standard input, that can be read more than once and a line at a time."""

import codecs
import io
import json
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any

from ..core.errors import InputError

STANDARD_INPUT = "-"
MAX_BYTES = 4 * 2**30


@dataclass(frozen=True)
class Source:
    """One pass over `file` must end before the next begins."""

    path: Path
    file: IO[bytes]
    encoding: str | None

    def lines(self, newline: str | None = "") -> Iterator[str]:
        """As UTF-8, or what the byte-order mark says. `newline` is as in `open`."""
        os.lseek(self.file.fileno(), 0, io.SEEK_SET)
        data = open(self.file.fileno(), "rb", closefd=False)  # noqa: SIM115
        encoding = marked = json.detect_encoding(data.peek(4)[:4])
        try:
            encoding = codecs.lookup(self.encoding or marked).name
            if encoding in ("utf-16", "utf-32") and encoding != marked:  # No mark gives the bytes' order.
                encoding += "-be" if marked.endswith("-be") else "-le"
            with data, io.TextIOWrapper(data, encoding, newline=newline) as text:
                yield from filter(None, chain([text.readline().removeprefix("\ufeff")], text))
        except LookupError:
            raise InputError(f"There is no encoding called {self.encoding!r}. Try cp1252, utf-8 or utf-16.") from None
        except UnicodeError as error:
            near = error.object[max(0, error.start - 20) : error.end] if isinstance(error, UnicodeDecodeError) else b""
            raise InputError(
                f"{self.path} is not {encoding} text{f' (near {near!r})' if near else ''}. Save it as UTF-8, or name "
                "its encoding, such as --encoding cp1252."
            ) from None


@contextmanager
def opened(path: Path, encoding: str | None = None) -> Iterator[Source]:
    try:
        file: Any = sys.stdin.buffer if str(path) == STANDARD_INPUT else path.open("rb")
        if str(path) == STANDARD_INPUT or not file.seekable():
            file = _copy(file)
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot read {str(path)[:200]}: {getattr(error, 'strerror', error)}.") from None
    with file:
        if file.seek(0, io.SEEK_END) > MAX_BYTES:
            raise InputError(f"{path} is larger than the limit of {MAX_BYTES >> 30} GB. Split it, or run on a sample.")
        file.seek(0)
        yield Source(path, file, encoding)


def read_text(path: Path, encoding: str | None = None, newline: str | None = "") -> str:
    with opened(path, encoding) as source:
        return "".join(source.lines(newline))


def _copy(pipe: IO[bytes]) -> IO[bytes]:
    copy = TemporaryFile()  # noqa: SIM115
    while copy.tell() <= MAX_BYTES and (data := pipe.read(2**20)):
        copy.write(data)
    copy.flush()
    return copy
