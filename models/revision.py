"""What identifies a local model's answers in the cache."""

from functools import cache
from pathlib import Path

from transformers.utils.hub import cached_file

from . import hardware, loading


@cache
def fingerprint(name: str) -> str:
    """The model's name, revision and number format. A folder's revision is its files' sizes and times."""
    with loading.plain_failures(name):
        folder = Path(cached_file(name, "config.json") or name).parent
    revision: object = folder.name
    if Path(name).is_dir():
        revision = sorted((file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in Path(name).iterdir())
    return f"{name} {revision} {hardware.detect().precision}"
