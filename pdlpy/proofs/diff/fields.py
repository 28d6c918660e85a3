"""Tells how an attribute has changed. A long one, such as a config, is told field by field."""

import re
from collections.abc import Iterator
from itertools import count, takewhile

from pdlpy.ir.attributes import Attribute, mnemonic
from pdlpy.source import shorten

_LONGEST_VALUE = 100
_KEY = re.compile(r"([^\W\d][\w$.]*+) ?=")


def changed_fields(path: str, old: Attribute | None, new: Attribute | None) -> Iterator[str]:
    """A line for each, as in `config.workgroup: [64, 64] -> [64, 128]`."""
    if old == new:
        return
    lines: list[str] = []
    if old and new and _is_long(old, new) and _outline(old) == _outline(new):
        before, after = _fields(old), _fields(new)
        for step in before | after:
            lines += changed_fields(path + step, before.get(step), after.get(step))
    yield from lines or [f"{path}: {_contrasted(old, new)}"]


def _is_long(old: Attribute, new: Attribute) -> bool:
    return len(old.text) + len(new.text) > _LONGEST_VALUE


def _outline(attribute: Attribute) -> object:
    """What no field shows."""
    return attribute.kind, mnemonic(attribute), attribute.type


def _fields(attribute: Attribute) -> dict[str, Attribute]:
    """By the step that leads to each: `.key` or `[0]`."""
    if attribute.kind == "dictionary":
        return {f".{key}": value for key, value in attribute.value.items()}
    if attribute.kind == "array":
        return {f"[{index}]": item for index, item in enumerate(attribute.value)}
    if mnemonic(attribute) is None:
        return {}
    keys = dict.fromkeys(_KEY.findall(attribute.text))
    fields = {f".{key}": value for key in keys if (value := attribute.get(key))}
    for index, item in enumerate(filter(None, takewhile(bool, map(attribute.get, count())))):
        fields |= _fields(item) if item.kind == "dictionary" else {f"[{index}]": item}
    return fields


def _contrasted(old: Attribute | None, new: Attribute | None) -> str:
    """What two long texts start with is cut, up to a little before they part."""
    texts = ["not set" if value is None else value.text for value in (old, new)]
    shared = next((at for at, (a, b) in enumerate(zip(*texts)) if a != b), 0)
    start = max(0, shared - _LONGEST_VALUE // 3)
    if max(map(len, texts)) > _LONGEST_VALUE and start:
        texts = [f"...{text[start:]}" for text in texts]
    return " -> ".join(shorten(text, _LONGEST_VALUE) for text in texts)
