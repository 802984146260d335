"""What the package leaves to the program that it carries, such as the pictures, which need OpenGL."""

import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from ._core import Error, InputError
from .common import FilePath, replacing

PROGRAM = Path(__file__).parent / "bin" / "lucerna"


@dataclass(frozen=True, repr=False)
class Picture:
    """A PNG, which a notebook shows."""

    png: bytes

    def save(self, out: FilePath, overwrite: bool = False) -> None:
        """Writes it to a file."""
        with replacing(out, overwrite) as draft:
            draft.write_bytes(self.png)

    def _repr_png_(self) -> bytes:
        return self.png


def call(*words: FilePath) -> None:
    """Runs the program, and raises what it reports."""
    done = subprocess.run([PROGRAM, *words], capture_output=True, text=True, errors="replace", check=False)
    if done.returncode != 0:
        message = done.stderr.strip().rpartition("\n")[2].removeprefix("lucerna: ")
        raise (InputError if done.returncode == 2 else Error)(
            message or f"{PROGRAM} ended with status {done.returncode}"
        )


@contextmanager
def output_of(setup: str, before: Sequence[str], after: Sequence[str], name: str) -> Iterator[Path]:
    """Runs `lucerna BEFORE SETUP AFTER FILE`, and gives that file, which has this name."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "setup.toml").write_text(setup, encoding="utf-8")
        call(*before, Path(folder, "setup.toml"), *after, Path(folder, name))
        yield Path(folder, name)
