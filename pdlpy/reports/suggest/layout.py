"""Lays out a pattern for one shape so that it is easy to edit: each setting has its own line."""

import re
from collections.abc import Iterator, Mapping, Sequence
from types import MappingProxyType

from pdlpy.export.pattern_language.text import comment, filled, key_text
from pdlpy.ir.attributes import Attribute
from pdlpy.ir.literals.cursor import STRING
from pdlpy.records import frozen
from pdlpy.reports.configs import Settings
from pdlpy.reports.suggest.subject import Subject
from pdlpy.rules.printer import mlir_text, string_text
from pdlpy.source import printable

_TOKEN = re.compile(rf"(?P<key> *(?:(?<= )\{{)?(?:[\w.]+|{STRING}) = )|{STRING}|->|[][<>(){{}}]")


@frozen
class Body:
    """What a pattern has besides its match."""

    settings: Settings
    conditions: Sequence[str] = ()
    requires: Sequence[str] = ()
    withheld: Settings = MappingProxyType({})  # written as a comment
    names: Mapping[str, str] = MappingProxyType({})  # for the settings that a requirement needs


def pattern_text(
    name: str, priority: int, notes: Sequence[str], subject: Subject, body: Body
) -> str:
    lines = [*map(comment, notes), f"pattern {name} priority {priority} {{", subject.statement]
    for group in subject.conditions, body.conditions:
        lines += filled("  where ", "  where ", group, ", ") if group else ()
    for key, own in body.names.items():
        lines += _one_key_a_line(f"  let {own} = ", body.settings[key], "")
    lines += filled("  require ", "  require ", body.requires, ", ") if body.requires else ()
    lines.append(f"  annotate {subject.names[0][0]} {{")
    lines += (f"    {key} = {own}," for key, own in body.names.items())
    lines += _entries({key: one for key, one in body.settings.items() if key not in body.names})
    lines += (f"    // {printable(line[4:])}" for line in _entries(body.withheld))
    return "\n".join([*lines, "  }", "}"])


def _entries(settings: Settings) -> Iterator[str]:
    for key, value in settings.items():
        if value.kind == "unit":
            yield f"    {key_text(key)},"
        elif value.kind == "string":
            yield f"    {key_text(key)} = {string_text(value.value)},"
        elif value.kind == "type":
            yield f"    {key_text(key)} = as_attr(`{value}`),"
        else:
            yield from _one_key_a_line(f"    {key_text(key)} = ", value, ",")


def _one_key_a_line(head: str, attribute: Attribute, tail: str) -> list[str]:
    """A key is indented once for each pair of brackets around it that has keys."""
    margin, has_keys = " " * (len(head) - len(head.lstrip())), [False]

    def laid_out(token: re.Match[str]) -> str:
        text = token[0]
        if token["key"]:
            opens = text.lstrip().startswith("{")
            if opens and token.string.endswith("=", 0, token.start() + text.index("{") - 1):
                has_keys.append(True)  # a dictionary that is the value of the key before it
                return f"{{\n{margin}{'  ' * sum(has_keys)}{text.lstrip()[1:]}"
            has_keys[-1] = True
            has_keys.extend([False] * opens)
            return f"\n{margin}{'  ' * sum(has_keys)}{text.lstrip()}"
        if text in "[<({":
            has_keys.append(False)
        elif text in "]>)}" and has_keys[1:]:
            has_keys.pop()
        return text

    return (head + _TOKEN.sub(laid_out, mlir_text(attribute.text)) + tail).split("\n")
