"""Cuts the executables out of a module that IREE printed, and puts others in their place.

An *executable* holds the functions of one or more dispatches. IREE configures and translates each
by itself, so they can go different ways, and still end up in one binary:

    module {                                   module {
      hal.executable @a { ... }    alone ->      hal.executable @a { ... }
      hal.executable @b { ... }                }
      util.func @main ...
    }

Invariant: texts from different prints can stand in one module. Each print has its own `#map` and
`#loc1`, so an executable that is cut out gets aliases with names that no other print has.
"""

import re
import zlib
from collections.abc import Iterable, Mapping
from functools import cached_property

from pdlpy import files
from pdlpy.analysis.symbol_tables import name_of
from pdlpy.dialects.registry import SHIPPED
from pdlpy.ir.attributes import Attribute
from pdlpy.ir.module import Module, read_module, source_of
from pdlpy.ir.nodes import Op
from pdlpy.ir.order import enclosing_ops
from pdlpy.records import frozen
from pdlpy.source import PdlError, Source

_EXECUTABLE, _VARIANT = "hal.executable", "hal.executable.variant"
_DEVICE = re.compile(r": !hal\.device\b")
_RESOURCE = re.compile(r'^ +("[^"]*"|[\w$.-]+): ("0x\w*")', re.MULTILINE)
_RESOURCE_USE = re.compile(r'dense_resource<("[^"]*"|[\w$.-]+)>')


def read(text: str) -> Module:
    return read_module(Source(text, "<IREE's output>"), SHIPPED.find)


def text_of(op: Op) -> str:
    assert op.span is not None
    return op.part.source.text[op.span.start : op.span.end]


def ops_in(op: Op) -> list[Op]:
    return [inner for region in op.regions for block in region.blocks for inner in block.ops]


def function_around(op: Op) -> Op | None:
    return next((outer for outer in enclosing_ops(op) if outer.kind.is_function), None)


def variant_around(op: Op) -> Op | None:
    return next((outer for outer in enclosing_ops(op) if outer.name == _VARIANT), None)


@frozen(slots=False)
class Executable:
    """`aliases` has the lines that define those of its text, each after those that it uses."""

    name: str
    text: str
    aliases: tuple[str, ...]

    def module(self) -> Module:
        """A new one each time, to be changed. Its first op is the executable."""
        return read("\n".join([*self.aliases, self.text]))

    @cached_property
    def op(self) -> Op:
        """To be looked at only."""
        return next(self.module().walk())

    @property
    def functions(self) -> list[Op]:
        return [op for op in self.op.walk() if op.kind.is_function]

    @property
    def exports(self) -> list[str]:
        """The names of its dispatches."""
        ops = (op for op in self.op.walk() if op.name == f"{_EXECUTABLE}.export")
        return list(dict.fromkeys(name_of(op) or "" for op in ops))

    @property
    def targets(self) -> list[Attribute]:
        """A `#hal.executable.target` for each variant."""
        return [target for op in ops_in(self.op) if (target := op.attribute("target"))]


def cut_out(op: Op) -> Executable:
    aliases, text = op.part.aliases, text_of(op)
    lines = aliases.definitions_for(text)
    suffix = f"_{zlib.crc32(files.encode(''.join([op.name, text, *lines]))):08x}"
    text, *lines = (aliases.substituted(one, lambda name: name + suffix) for one in (text, *lines))
    return Executable(name_of(op) or "", text, tuple(lines))


class Program:
    """A module at one of the two stages at which IREE has executables."""

    def __init__(self, text: str) -> None:
        self.module = read(text)
        self._text = source_of(self.module).text
        outer = next(self.module.walk(), None)
        if outer is None or outer.name != "builtin.module":
            raise PdlError("iree-compile printed no module; is the model empty?")
        self.ops = ops_in(outer)
        self._outer = outer
        self._places = {name_of(op): op for op in self.ops if op.name == _EXECUTABLE}

    @cached_property
    def executables(self) -> dict[str, Executable]:
        return {name or "": cut_out(op) for name, op in self._places.items()}

    @cached_property
    def devices(self) -> list[Op]:
        return [op for op in self.ops if op.name == "util.global" and _DEVICE.search(text_of(op))]

    def with_executables(self, others: Iterable[Executable]) -> str:
        """The whole module, with these in the place of those that have their names."""
        by_name = {executable.name: executable for executable in others}
        pieces, pos = [_definitions(by_name.values())], 0
        for name, op in self._places.items():
            if name in by_name:
                assert op.span is not None
                pieces += self._text[pos : op.span.start], by_name[name].text
                pos = op.span.end
        return "".join([*pieces, self._text[pos:]])

    def only(self, executables: Iterable[Executable], more: str = "") -> str:
        """A module of these and the devices. It has no host code, and so few of the weights."""
        parts = [*map(cut_out, self.devices), *executables]
        # IREE would drop a private one, since nothing dispatches it.
        texts = [part.text.replace(f"{_EXECUTABLE} private", _EXECUTABLE, 1) for part in parts]
        body = "\n".join([*texts, more])
        blobs = ", ".join(
            f"{name}: {self._resources[name]}"
            for name in dict.fromkeys(_RESOURCE_USE.findall(body))
            if name in self._resources
        )
        resources = f"{{-# dialect_resources: {{ builtin: {{ {blobs} }} }} #-}}" * bool(blobs)
        return f"{_definitions(parts)}module {{\n{body}\n}}\n{resources}"

    def taken_back(self, printed: "Program") -> Mapping[str, Executable]:
        """The executables of a module that came from `only`, as private as they are here."""
        found = dict(printed.executables)
        for name, executable in found.items():
            if text_of(self._places[name]).startswith(f"{_EXECUTABLE} private"):
                text = executable.text.replace(f"{_EXECUTABLE} public", f"{_EXECUTABLE} private", 1)
                found[name] = Executable(name, text, executable.aliases)
        return found

    @cached_property
    def _resources(self) -> dict[str, str]:
        assert self._outer.span is not None
        return dict(_RESOURCE.findall(self._text, self._outer.span.end))


def _definitions(executables: Iterable[Executable]) -> str:
    lines = dict.fromkeys(line for executable in executables for line in executable.aliases)
    return "".join(f"{line}\n" for line in lines)
