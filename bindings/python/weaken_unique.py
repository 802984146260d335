"""Turns the GNU_UNIQUE symbols of a 64-bit ELF library into weak ones.

The loader shares a unique symbol across a whole process. Two copies of the C++ library would then share the numbers of
their locales' facets, and crash.
"""

import struct
import sys
from pathlib import Path

DYNAMIC_SYMBOLS, UNIQUE, WEAK = 11, 10, 2


def weaken(library: bytearray) -> None:
    (sections,) = struct.unpack_from("<Q", library, 0x28)
    header_size, count = struct.unpack_from("<HH", library, 0x3A)
    for header in range(sections, sections + count * header_size, header_size):
        kind, start, size, symbol_size = struct.unpack_from("<4xI16xQQ16xQ", library, header)
        for info in range(start + 4, start + size, symbol_size) if kind == DYNAMIC_SYMBOLS else ():
            if library[info] >> 4 == UNIQUE:
                library[info] = WEAK << 4 | library[info] & 15


if __name__ == "__main__":
    file = Path(sys.argv[1])
    contents = bytearray(file.read_bytes())
    weaken(contents)
    file.write_bytes(contents)
