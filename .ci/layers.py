"""Fails if a source file includes from a layer after its own, or knows what its layer may not know."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
# "lucerna" is the folder of the public headers.
ENGINE = "lucerna core gdml geometry optics pmt scene source transport readout io setup run study view".split()
LAYERS = [*ENGINE, "ui", "app"]
GRAPHICS = r"imgui|implot|GLFW/|GL/|EGL/|epoxy/"
CUDA = r"cuda|thrust/|.*\.cuh$"
INCLUDE = re.compile(r'^\s*#\s*include\s*["<]([^">]+)[">]')
PRINTING = re.compile(r"std::(cout|cerr|clog)|\b(f?printf|f?puts|print(ln)?)\(")
ASSEMBLY = re.compile(r"\b(EventRunner|Launcher)(>| \w+[({;]|[({])")


def include_fault(layer: str, header: str) -> str | None:
    """Why that layer may not include that header."""
    source = header.split("/")[0]
    if layer == "lucerna" and source != "lucerna" and not re.fullmatch(r"[a-z_]+", header):
        return "a public header may use only the standard library"
    if source in LAYERS and LAYERS.index(source) > LAYERS.index(layer):
        return f"{layer} may not use {source}"
    if layer in ENGINE and re.match(GRAPHICS, header):
        return "the engine may not use OpenGL or ImGui"
    if layer == "ui" and re.match(CUDA, header):
        return "ui may not use CUDA"
    return None


def line_fault(layer: str, line: str) -> str | None:
    if match := INCLUDE.match(line):
        return include_fault(layer, match[1])
    if layer in ENGINE and PRINTING.search(line):
        return "the engine may not print; return a warning"
    if LAYERS.index(layer) > LAYERS.index("run") and ASSEMBLY.search(line):
        return "only engine/run builds what runs events; use a Simulation"
    return None


def faults() -> Iterator[str]:
    for top in ("engine", "ui", "app"):
        for file in sorted(path for path in (ROOT / top).rglob("*") if path.suffix in (".cpp", ".hpp", ".cu", ".cuh")):
            name = file.relative_to(ROOT)
            layer = top if top != "engine" else name.parts[2 if name.parts[1] == "include" else 1]
            if layer not in LAYERS:
                yield f"{name}: its folder is not among the layers"
                continue
            for number, line in enumerate(file.read_text(encoding="utf-8").splitlines(), 1):
                if cause := line_fault(layer, line):
                    yield f"{name}:{number}: {cause}"


if __name__ == "__main__":
    sys.exit("\n".join(faults()) or None)
