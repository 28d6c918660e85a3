"""Parses an `assemblyFormat` string to a tree."""

from __future__ import annotations

import re
from typing import NamedTuple

from pdlpy import limits
from pdlpy.dialects.tablegen.records import UntranslatableError

_TOKEN = re.compile(r'`[^`]*+`|"(?>[^"\\]++|\\.)*+"|\$?[\w-]++|//.*+|\S')


class FormatElement(NamedTuple):
    """One element. `head` is a `literal`, a $variable, a "string", a directive's name, or "(".

    A group in brackets has its two branches as `arguments`, and an `oilist` has its clauses.
    """

    head: str
    arguments: tuple[tuple[FormatElement, ...], ...] = ()
    is_anchor: bool = False

    @property
    def is_literal(self) -> bool:
        return self.head.startswith("`")

    @property
    def is_space(self) -> bool:
        return self.is_literal and self.head[1:-1] in ("", " ", "\\n")


def parse_assembly_format(text: str) -> tuple[FormatElement, ...]:
    tokens = [token for token in _TOKEN.findall(text) if not token.startswith("//")]
    parser = _AssemblyParser(tokens[::-1])
    nodes = parser.sequence()
    if parser.tokens:
        raise UntranslatableError(f"its assemblyFormat has a stray '{parser.tokens[-1]}'")
    return nodes


class _AssemblyParser:
    def __init__(self, tokens: list[str]) -> None:
        self.tokens = tokens  # the next one is last
        self.depth = 0

    def accept(self, token: str) -> bool:
        if self.tokens[-1:] != [token]:
            return False
        self.tokens.pop()
        return True

    def expect(self, token: str) -> None:
        if not self.accept(token):
            raise UntranslatableError(f"its assemblyFormat lacks a '{token}'")

    def sequence(self) -> tuple[FormatElement, ...]:
        self.depth += 1
        if self.depth > limits.FORMAT_DEPTH:
            raise UntranslatableError("its assemblyFormat nests too deeply")
        nodes = []
        while self.tokens and self.tokens[-1] not in (")", ",", "|"):
            node = self.element()._replace(is_anchor=self.accept("^"))
            if not node.is_space:
                nodes.append(node)
        self.depth -= 1
        return tuple(nodes)

    def element(self) -> FormatElement:
        head = self.tokens.pop()
        if head == "(":
            return self.group()
        if head == "custom":
            self.expect("<")
            head = f"custom<{self.tokens.pop() if self.tokens else ''}>"
            self.expect(">")
        elif head not in ("functional-type", "oilist", "qualified", "ref", "type"):
            return FormatElement(head)
        self.expect("(")
        arguments = [self.sequence()]
        while self.accept(",") or self.accept("|"):
            arguments.append(self.sequence())
        self.expect(")")
        return FormatElement(head, tuple(arguments))

    def group(self) -> FormatElement:
        branches = [self.sequence()]
        self.expect(")")
        if self.accept(":"):
            self.expect("(")
            branches.append(self.sequence())
            self.expect(")")
        self.expect("?")
        return FormatElement("(", tuple(branches))
