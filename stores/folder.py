"""A run's folder: where its private state lies, and who may write there."""

import errno
import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TextIO

from filelock import FileLock, Timeout

from ..core.errors import GoalsortError, InputError

LITTER = {".DS_Store", "Thumbs.db", "desktop.ini"}  # What a file browser leaves in a folder it has shown.


@dataclass(frozen=True)
class RunFolder:
    path: Path

    @property
    def private(self) -> Path:
        return self.path / ".goalsort"

    @property
    def database(self) -> Path:
        return self.private / "run.sqlite"

    @property
    def cache(self) -> Path:
        return self.private / "cache.sqlite"

    @property
    def checkpoints(self) -> Path:
        return self.private / "checkpoints.sqlite"

    @property
    def keyphrases(self) -> Path:
        return self.private / "keyphrases"

    @property
    def conversation(self) -> Path:
        return self.private / "chat.sqlite"

    @contextmanager
    def claim(self) -> Iterator[None]:
        """Become the folder's one writer. The lock goes with the process, however that ends."""
        lock = FileLock(self.private / "lock", blocking=False)
        with self.plain_failures():
            self._refuse_if_foreign()
            self.private.mkdir(parents=True, exist_ok=True)
            try:
                lock.acquire()
            except Timeout:
                raise InputError(
                    f"Another goalsort is writing to {self.path}. Wait for it, or choose another --out."
                ) from None
            try:
                yield
            finally:
                lock.release()

    def refuse_other_files(self) -> None:
        if others := {entry.name for entry in self.path.iterdir()} - LITTER - {self.private.name}:
            raise InputError(f"{self.path} holds other files ({min(others)}). Give --out a new or empty folder.")

    def _refuse_if_foreign(self) -> None:
        if any(place.exists() and not place.is_dir() for place in (self.path, *self.path.parents)):
            raise InputError(f"{self.path} is a file, or lies under one. Give --out a folder.")
        if self.path.exists() and not self.database.exists():
            self.refuse_other_files()
        # A link in a folder from someone else could steer a write to any file of ours.
        if self.private.is_symlink() or any(entry.is_symlink() for entry in self.private.rglob("*")):
            raise InputError(f"{self.private} holds a symbolic link, so goalsort will not write there.")

    @contextmanager
    def plain_failures(self) -> Iterator[None]:
        """Turn what a disk can do wrong into a message."""
        full = "No room is left on the disk. Nothing stored is lost: free some space, then run the same command."
        try:
            yield
        except sqlite3.DatabaseError as error:
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            if code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
                raise GoalsortError(f"Could not write to {self.path} ({error}). {full}") from None
            if code in (
                sqlite3.SQLITE_CORRUPT,
                sqlite3.SQLITE_NOTADB,
                sqlite3.SQLITE_CANTOPEN,
                sqlite3.SQLITE_READONLY,
            ):
                raise InputError(f"The run in {self.path} cannot be opened ({error}).") from None
            raise
        except OSError as error:
            if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
                raise GoalsortError(full) from None
            if error.errno in (errno.EACCES, errno.EPERM, errno.EROFS, errno.ENAMETOOLONG):
                raise InputError(
                    f"Cannot write to {self.path}: {error.strerror}. Is a file there open elsewhere?"
                ) from None
            raise

    @contextmanager
    def writing(self, name: str, encoding: str = "utf-8") -> Iterator[TextIO]:
        """Replace a file all at once, or not at all."""
        draft = self.private / f"{name}.draft"
        try:
            with draft.open("w", encoding=encoding, errors="backslashreplace", newline="") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            draft.replace(self.path / name)
        finally:
            draft.unlink(missing_ok=True)
