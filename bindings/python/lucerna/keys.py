"""Python's values as the text of a setup's keys, and back."""

import json
import os
import re
import tomllib
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np


def to_text(value: Any) -> str:
    """As it would stand after the = in a setup file."""
    if isinstance(value, np.ndarray | np.generic):
        return to_text(value.tolist())
    if isinstance(value, str | os.PathLike):
        return json.dumps(os.fspath(value), ensure_ascii=False)
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{to_text(key)} = {to_text(item)}" for key, item in value.items()) + "}"
    if isinstance(value, Iterable):
        return "[" + ", ".join(map(to_text, value)) + "]"
    return '"none"' if value is None else json.dumps(value)


def look_up(setup: str, key: str) -> Any:
    """The value of a key in the text of a setup, or None. Parts of it choose as they do for --set."""
    value: Any = tomllib.loads(setup)
    for part in (part.strip("\"'") for part in re.findall(r"\"[^\"]*\"|'[^']*'|[^.]+", key)):
        value = _item(value, part) if isinstance(value, list) else value.get(part) if isinstance(value, dict) else None
    return value


def _item(items: list[Any], part: str) -> Any:
    if not all(isinstance(item, dict) for item in items):
        return dict(zip("xyz", items, strict=False)).get(part)
    for number, item in enumerate(items, 1):
        if part in (str(number), item.get("name"), item.get("volumes")):
            return item
    return items[0].get(part) if len(items) == 1 else None
