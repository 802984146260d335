#!/usr/bin/env python3
"""Time the loading of GDML files, and measure its peak memory.

Each file is read, compiled, audited as for a run, and crossed by one ray, in a process of its own. A folder stands for
the files in its INDEX.tsv, or else for every .gdml and .gdml.gz below it.
"""

import argparse
import csv
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BAD_INPUT = 2


@dataclass
class Load:
    file: Path
    wall_s: float
    cpu_s: float
    peak_mb: float
    status: int
    last_message: str


def files_in(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    index = path / "INDEX.tsv"
    if not index.is_file():
        return sorted(file for file in path.rglob("*") if file.name.lower().endswith((".gdml", ".gdml.gz")))
    with index.open(newline="", encoding="utf-8") as table:
        return [path / row["path"] for row in csv.DictReader(table, delimiter="\t")]


def measure(exe: Path, file: Path, threads: int) -> Load:
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile("w+", errors="replace") as messages:
        rays = Path(folder, "ray.csv")
        rays.write_text("x,y,z,dx,dy,dz\n0,0,0,0,0,1\n")
        options = ["--rays", str(rays), "--backend", "cpu", "--threads", str(threads), "--out", f"{folder}/out"]
        start = time.perf_counter()
        process = subprocess.Popen([exe, "run", file, *options], stdout=subprocess.DEVNULL, stderr=messages)
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        messages.seek(0)
        last = messages.read().strip().rpartition("\n")[2]
    return Load(file, wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, process.returncode, last)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="+", type=Path, metavar="FILE_OR_FOLDER")
    parser.add_argument("--exe", type=Path, default=ROOT / "build" / "lucerna")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--max-seconds", type=float, default=10, help="of CPU time, which a busy machine leaves alone")
    parser.add_argument("--max-mb", type=float, default=2000)
    args = parser.parse_args()

    loads = [measure(args.exe, file, args.threads) for path in args.paths for file in files_in(path)]
    loaded = sorted((load for load in loads if load.status == 0), key=lambda load: -load.cpu_s)
    print(f"{'wall s':>8}{'CPU s':>8}{'peak MB':>9}  file")
    for load in loaded:
        print(f"{load.wall_s:8.2f}{load.cpu_s:8.2f}{load.peak_mb:9.0f}  {load.file}")
    for load in loads:
        if load.status != 0:
            print(f"{'refused' if load.status == BAD_INPUT else 'FAILED'} {load.file}: {load.last_message}")

    over = [load for load in loads if load.cpu_s > args.max_seconds or load.peak_mb > args.max_mb]
    print(f"{len(loaded)} of {len(loads)} loaded; {len(over)} took over {args.max_seconds:g} s or {args.max_mb:g} MB")
    return 1 if over or not loaded or any(load.status not in (0, BAD_INPUT) for load in loads) else 0


if __name__ == "__main__":
    sys.exit(main())
