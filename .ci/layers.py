"""Fails if a source file includes from a layer below its own, or from a library that its layer may not know."""

import re
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
LAYERS = ["core", "gdml", "geometry", "optics", "pmt", "event", "io", "study", "ui", "app"]
GRAPHICS = r"imgui|implot|GLFW/|GL/|EGL/|epoxy/"
CUDA = r"cuda|thrust/|.*\.cuh$"
INCLUDE = re.compile(r'^\s*#\s*include\s*["<]([^">]+)[">]')


def fault(layer: str, header: str) -> str | None:
    """Why that layer may not include that header."""
    source = header.split("/")[0]
    if source in LAYERS and LAYERS.index(source) > LAYERS.index(layer):
        return f"{layer} may not use {source}"
    if layer not in ("ui", "app") and re.match(GRAPHICS, header):
        return "the engine may not use OpenGL or ImGui"
    if layer == "ui" and re.match(CUDA, header):
        return "ui may not use CUDA"
    return None


def main() -> int:
    faults = 0
    for layer in LAYERS:
        folder = ROOT / layer if layer in ("ui", "app") else ROOT / "engine" / layer
        for file in sorted(path for path in folder.rglob("*") if path.suffix in (".cpp", ".hpp", ".cu", ".cuh")):
            for number, line in enumerate(file.read_text(encoding="utf-8").splitlines(), 1):
                if (match := INCLUDE.match(line)) and (cause := fault(layer, match[1])):
                    print(f"{file.relative_to(ROOT)}:{number}: {cause}", file=sys.stderr)
                    faults += 1
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
