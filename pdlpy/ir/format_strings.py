"""Compiles an op's format string to steps, and checks the names in it."""

import re
from functools import partial

from pdlpy.ir.directives import DIRECTIVES, RESULT, Reading, Step, read_attribute, read_operands
from pdlpy.ir.literals.cursor import LimitError, MalformedError

_WORD = re.compile(r"[a-z-]+\([^()]*\)|\S+")
_DECLARED = re.compile(r"(?:^|\s)([%$]\w+)|\b(?:mixed|named-operands)\((\w+)")
_LEAST_ARGUMENTS = {"implied": 2, "mixed": 2, "named-operands": 2, "symbol-pairs": 2}
_LEAST_ARGUMENTS |= dict.fromkeys(("type", "types", "tensors", "each-result", "spread"), 1)


def compile_format(format_: str) -> list[Step]:
    outside_directives = re.sub(r"implied\([^()]*\)", "", format_)
    declared = {name or f"%{group}" for name, group in _DECLARED.findall(outside_directives)}
    declared |= {f"%{RESULT}", "%operands"} if "int-assumptions" in format_ else {f"%{RESULT}"}
    nested: list[list[Step]] = [[]]
    for word in _WORD.findall(format_):
        if word == "[[":
            nested.append([])
        elif word == "]]" and len(nested) > 1:
            steps = nested.pop()
            nested[-1].append(partial(_optional, steps))
        else:
            nested[-1].append(_step(word, declared))
    if len(nested) > 1:
        raise MalformedError("'[[' is never closed")
    return nested[0]


def _step(word: str, declared: set[str]) -> Step:
    name, _, detail = word[1:].partition(":")
    if word[0] in "%$" and (not re.fullmatch(r"\w+\*?", name) or word[-1] in ",)]"):
        raise MalformedError(f"'{word}' is not one word; put spaces around punctuation")
    if word[0] == "%":
        return partial(read_operands, name.rstrip("*"), name.endswith("*"), detail)
    if word[0] == "$":
        return partial(read_attribute, name, detail)
    name, bracket, listed = word.removesuffix(")").partition("(")
    if name not in DIRECTIVES:
        if name and bracket:
            raise MalformedError(f"'{name}' is not a directive; put spaces around literal brackets")
        return lambda reading: reading.cursor.expect(word)
    if bracket and not word.endswith(")"):
        raise MalformedError(f"'{name}(' is never closed")
    arguments = [part.strip() for part in listed.split(",") if part.strip()]
    if len(arguments) < _LEAST_ARGUMENTS.get(name, 0):
        raise MalformedError(f"{word} needs more arguments")
    for used in _references(name, arguments):
        if used not in declared:
            raise MalformedError(f"{word} needs {used}, which the format does not have")
    return partial(DIRECTIVES[name], arguments)


def _references(directive: str, arguments: list[str]) -> list[str]:
    if directive == "implied":
        return [f"%{arguments[0]}", *(one for one in arguments[1:2] if one[0] in "%$")]
    if directive in ("type", "types", "tensors", "each-result", "order"):
        return [f"%{group}" for group in arguments]
    return [f"${arguments[0]}"] if directive == "spread" else []


def _optional(steps: list[Step], reading: Reading) -> None:
    cursor = reading.cursor
    before = cursor.last, dict(reading.groups), dict(reading.types), dict(reading.entries)
    try:
        for step in steps:
            step(reading)
    except LimitError:
        raise
    except MalformedError:
        last, reading.groups, reading.types, reading.entries = before
        cursor.move(last)
