"""Feeds damaged GDML, npy, CSV and setup files to a build, and reports each crash, hang or status but 0 and 2.

    python tests/fuzz/fuzz.py --exe build/lucerna --seconds 120 --keep findings

A case follows from the seed and its number alone, so `--first N --cases 1` repeats it. A build with sanitizers finds
more: their reports end the program with status 1.
"""

import argparse
import collections
import itertools
import random
import re
import shlex
import shutil
import struct
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SEEDS = Path(__file__).resolve().parent / "seeds"
DATA = ROOT / "tests" / "data" / "format-1"
EXAMPLES = ROOT / "assets" / "examples"

NUMBER = re.compile(rb"(?<![\w.])-?\d+\.?\d*(?:e-?\d+)?")
QUOTED = re.compile(rb"""(?<=["'])[\w.<>|-]+(?=["'])""")
EXTREMES = b"0 -1 -0 1 2 0.5 360 1e-9 1e-30 1e-320 1e9 1e30 1e308 -1e308 nan inf 4294967296 9223372036854775807".split()
SCRAPS = [b"", b"\0", b"\xff\xfe", b"\n", b"\r", *(bytes([c]) for c in b"\"'<>&,;=[]{}()#%*-")]
FLOATS = [0, -1, 1e-45, 1e-20, 1e20, 3e38, float("nan"), float("inf")]
WORDS = [*(struct.pack("<f", value) for value in FLOATS), *(struct.pack("<i", n) for n in (1, 7, 17, -1, -(2**31)))]

Mutation = Callable[[bytes, random.Random], bytes]


def replace_match(pattern: re.Pattern[bytes], choices: list[bytes], data: bytes, rng: random.Random) -> bytes:
    matches = list(pattern.finditer(data))
    if not matches:
        return data
    match = rng.choice(matches)
    return data[: match.start()] + rng.choice(choices) + data[match.end() :]


def extreme_number(data: bytes, rng: random.Random) -> bytes:
    return replace_match(NUMBER, EXTREMES, data, rng)


def other_number(data: bytes, rng: random.Random) -> bytes:
    """Equal numbers make the degenerate cases: no width, coinciding corners, repeated energies."""
    return replace_match(NUMBER, NUMBER.findall(data), data, rng)


def other_name(data: bytes, rng: random.Random) -> bytes:
    return replace_match(QUOTED, [b"", *QUOTED.findall(data)], data, rng)


def move_line(data: bytes, rng: random.Random) -> bytes:
    """Drops, repeats or moves one."""
    lines = data.split(b"\n")
    place = rng.randrange(len(lines))
    line = lines.pop(place)
    for _ in range(rng.randrange(3)):
        lines.insert(rng.choice([min(place, len(lines)), rng.randint(0, len(lines))]), line)
    return b"\n".join(lines)


def splice(data: bytes, rng: random.Random) -> bytes:
    place = rng.randint(0, len(data))
    rest = b"" if rng.random() < 0.2 else data[place + rng.randrange(3) :]
    return data[:place] + rng.choice(SCRAPS) * rng.choice([1, 1, 1, 2, 50_000]) + rest


def extreme_word(data: bytes, rng: random.Random) -> bytes:
    place = 4 * rng.randint(0, len(data) // 4)
    return data[:place] + rng.choice(WORDS) + data[place + 4 :]


def npy_header(data: bytes, rng: random.Random) -> bytes:
    """Keeps the header's length, so that the reader gets as far as its content."""
    header, _, body = data[10:].partition(b"\n")
    changed = rng.choice([extreme_number, other_name, splice])(header, rng)
    return data[:10] + changed.ljust(len(header))[: len(header)] + b"\n" + body


TEXT: list[Mutation] = [extreme_number, extreme_number, extreme_number, other_number, other_name, move_line, splice]
BINARY: list[Mutation] = [extreme_word, extreme_word, extreme_word, npy_header, splice]


@dataclass(frozen=True)
class Target:
    seed: Path
    command: str  # {} is the damaged file


# The limits keep short what is valid but long, such as a count of 1e9, which is no hang.
LIMITS = "--max-bounce 20 --backend cpu --threads 1 --out out"
TARGETS = [
    *[Target(SEEDS / "solids.gdml", f"run {{}} --count 50 {LIMITS}")] * 3,
    Target(DATA / "cell.gdml", f"run {{}} --count 50 {LIMITS}"),
    *(Target(EXAMPLES / f"{name}.gdml", f"run {{}} --count 50 {LIMITS}") for name in ("crystal", "fibre", "rich")),
    *[Target(SEEDS / "setup.toml", f"run {{}} --count 50 --events 1 {LIMITS}")] * 2,
    Target(DATA / "setup.toml", f"run {{}} --count 50 --events 1 {LIMITS}"),
    Target(DATA / "event" / "inphoton.npy", f"run cell.gdml --photons {{}} {LIMITS}"),
    Target(SEEDS / "genstep.npy", f"run cell.gdml --gensteps {{}} {LIMITS}"),
    *(
        Target(DATA / "event" / f"{name}.npy", f"export . --array {name} --out out.csv")
        for name in ("genstep", "record", "seq")
    ),
    Target(SEEDS / "photons.csv", f"run cell.gdml --photons {{}} {LIMITS}"),
    Target(SEEDS / "photons.csv", "trace cell.gdml --rays {} --backend cpu --out out.csv"),
    Target(SEEDS / "steps.csv", f"run cell.gdml --steps {{}} {LIMITS}"),
    Target(SEEDS / "curve.csv", f"run setup.toml --count 50 {LIMITS}"),
]


def prepare(target: Target, folder: Path, rng: random.Random | None) -> list[str]:
    """Writes the case's files, undamaged if there is no `rng`, and returns its arguments."""
    for file in (DATA / "cell.gdml", SEEDS / "setup.toml", SEEDS / "curve.csv"):
        shutil.copy(file, folder)
    data = target.seed.read_bytes()
    if rng is not None:
        for mutate in rng.choices(BINARY if target.seed.suffix == ".npy" else TEXT, k=rng.choice([1, 1, 2, 3])):
            data = mutate(data, rng)
    (folder / target.seed.name).write_bytes(data)
    return target.command.format(target.seed.name).split()


def attempt(exe: Path, arguments: list[str], folder: Path, patience: float) -> tuple[str, str]:
    """The outcome, and the end of what the program said."""
    try:
        done = subprocess.run([exe, *arguments], cwd=folder, capture_output=True, timeout=patience, check=False)
    except subprocess.TimeoutExpired:
        return "hang", f"still running after {patience:g} s"
    outcome = {0: "accepted", 2: "refused"}.get(done.returncode, f"status {done.returncode}")
    return outcome, done.stderr.decode(errors="replace").strip()[-300:]


def check_seeds(exe: Path, patience: float) -> None:
    """A seed that is refused as it stands would test nothing beyond that refusal."""
    for target in dict.fromkeys(TARGETS):
        with tempfile.TemporaryDirectory() as name:
            outcome, message = attempt(exe, prepare(target, Path(name), None), Path(name), patience)
        if outcome != "accepted":
            sys.exit(f"{target.seed}, undamaged: {outcome}: {message}")


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--exe", type=Path, default=ROOT / "build" / "lucerna")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--first", type=int, default=0, help="the number of the first case")
    parser.add_argument("--cases", type=int, help="stop after this many")
    parser.add_argument("--seconds", type=float, default=120, help="stop after this long")
    parser.add_argument("--patience", type=float, default=10, help="the seconds that make a hang")
    parser.add_argument("--keep", type=Path, help="a folder for the files of each finding")
    return parser.parse_args()


def main() -> int:
    options = parse_options()
    exe = options.exe.resolve()
    check_seeds(exe, options.patience)
    tallies: dict[str, collections.Counter[str]] = collections.defaultdict(collections.Counter)
    end = time.monotonic() + options.seconds
    for case in itertools.islice(itertools.count(options.first), options.cases):
        if time.monotonic() > end:
            break
        target = TARGETS[case % len(TARGETS)]
        with tempfile.TemporaryDirectory() as name:
            arguments = prepare(target, Path(name), random.Random(f"{options.seed}/{case}"))
            outcome, message = attempt(exe, arguments, Path(name), options.patience)
            if outcome not in ("accepted", "refused"):
                print(f"case {case}: {outcome}: lucerna {shlex.join(arguments)}: {message}", flush=True)
                outcome = "findings"
                if options.keep:
                    shutil.copytree(name, options.keep / f"{options.seed}-{case}", dirs_exist_ok=True)
        tallies[target.seed.suffix][outcome] += 1
    for suffix, tally in tallies.items():
        print(f"{suffix}: " + ", ".join(f"{tally[key]} {key}" for key in ("accepted", "refused", "findings")))
    return 1 if any(tally["findings"] for tally in tallies.values()) else 0


if __name__ == "__main__":
    sys.exit(main())
