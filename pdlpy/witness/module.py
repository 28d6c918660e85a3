"""Writes the facts of an example as a small module."""

from __future__ import annotations

from collections import Counter
from math import gcd
from typing import Any

from pdlpy.builder import FunctionBuilder, Handle
from pdlpy.dialects.attribute_kinds import Unit
from pdlpy.dialects.registry import shipped
from pdlpy.facts.layout import Layout
from pdlpy.ir.attributes import Attribute
from pdlpy.ir.literals.cursor import quote
from pdlpy.ir.literals.parse import parse_attribute, parse_type
from pdlpy.ir.text.writer import entries_text
from pdlpy.ir.types import SCALAR, Type, is_float
from pdlpy.prover.smt import UndecidedError
from pdlpy.witness.example import Dynamic, Facts, Unnamed
from pdlpy.witness.spelling import Spelling, few

_ROOT = Unnamed("op", 0)
_USUAL_TYPE = parse_type("f32")
Sizes = dict[int, Any]


def write_witness(facts: Facts, apart: bool) -> tuple[str, int]:
    """The module, and the offset of its root op."""
    return _Witness(facts, apart).module()


class _Witness(FunctionBuilder):
    def __init__(self, facts: Facts, apart: bool) -> None:
        super().__init__("witness")
        self.get = facts.get
        self.facts = facts
        self.spelling = Spelling(facts, apart)
        self.handles: dict[Any, Handle] = {}
        self.results: dict[Any, tuple[Handle, ...] | None] = {}
        self.uses: Counter[Handle] = Counter()

    def module(self) -> tuple[str, int]:
        results = self.make_op(_ROOT, None, {})
        root_line = self._lines[-1].split("\n")[0]
        for value, handle in self.handles.items():
            for _ in range(few(self.get(("uses", value)), 0) - self.uses[handle]):
                self.op("test.use", [handle])
        counted = self.get(("op_uses", _ROOT)) is not None or any(
            ("uses", value) in self.facts for value in self.spelling.about("result", _ROOT).values()
        )
        around = [
            *self.spelling.about("enclosing", _ROOT),
            self.get(("name", self.get(("parent", _ROOT)))),
        ]
        wrappers = [
            name
            for name in around
            if isinstance(name, str) and name not in ("func.func", "builtin.module")
        ]
        for name in reversed(wrappers):
            inside = [f"  {line}" for line in "\n".join(self._lines).split("\n")]
            self._lines = [f"{quote(name)}() ({{", *inside, "}) : () -> ()"]
        text = self._text([] if counted or wrappers else list(results))
        return text, text.index(root_line)

    def type_of(self, value: Any, usual: Type | None) -> Type:
        found = self.get(("type", value))
        return self.spelling.type(found) if found else usual or _USUAL_TYPE

    def value(self, found: Any, usual: Type | None, sizes: Sizes) -> Handle:
        if found not in self.handles:
            sizes = self.spelling.about("size", found) | sizes
            if op := self.get(("definer", found)):
                results = self.make_op(op, (found, usual), sizes)
                self.handles[found] = results[self.facts["result_index", found]]
            else:
                self.handles[found] = self.source(self.type_of(found, usual), sizes)
        return self.handles[found]

    def source(self, type_: Type, sizes: Sizes) -> Handle:
        """An argument, or a new tensor if something must be proved of its dynamic sizes."""
        dynamic = [sizes.get(dim) for dim, size in enumerate(type_.shape or ()) if size is None]
        if not any(size is not None for size in dynamic) or type_.container == "vector":
            return self.argument(type_)
        names = ", ".join(self.index(size).name for size in dynamic)
        (made,) = self._fresh([type_])
        maker = "tensor.empty" if type_.container == "tensor" else "memref.alloc"
        self._lines.append(f"{made.name} = {maker}({names}) : {type_}")
        return made

    def index(self, size: Dynamic | int | None) -> Handle:
        if size is None:
            return self.argument("index")
        if size not in self.handles:
            low, high, step = (size, size, 1) if isinstance(size, int) else size[:3]
            given, (self.handles[size],) = self.argument("index"), self._fresh(["index"])
            bounds = f"umin = {low}, umax = {high}, udiv = {gcd(step, low, high) or 1}"
            self._lines.append(
                f"{self.handles[size].name} = util.assume.int {given.name}<{bounds}> : index"
            )
        return self.handles[size]

    def make_op(
        self, op: Any, wanted: tuple[Any, Type | None] | None, sizes: Sizes
    ) -> tuple[Handle, ...]:
        """`wanted` is the result that a user asks for, with the type that would suit that user."""
        if op in self.results:
            made = self.results[op]
            if made is None:
                raise UndecidedError("an example would use a value before it is defined")
            return made
        self.results[op] = None
        found = self.get(("name", op))
        name = self.spelling.string(found, "op") if found else "op"
        name = name if "." in name else f"test.{name}"
        values = self.spelling.about("result", op) | {
            self.facts["result_index", key[1]]: key[1]
            for key, definer in self.facts.items()
            if key[0] == "definer" and definer == op
        }
        count = few(self.get(("result_count", op)), 1)
        types = [self.type_of(values.get(n), wanted and wanted[1]) for n in range(count)]
        usual = {0: types[0].dtype, 1: types[0]} if name == "linalg.fill" and types else {}
        operands = []
        for index in range(few(self.get(("operand_count", op)), 0)):
            own = {k[3]: n for k, n in self.facts.items() if k[:3] == ("operand_size", op, index)}
            given = self.get(("operand", op, index)) or object()
            operands.append(
                self.value(given, usual.get(index), own | (sizes if index == 1 and usual else {}))
            )
        self.uses.update(operands)
        attributes = self.attributes(
            op, name, types[0] if name == "arith.constant" and types else None
        )
        layout = self.get(("layout", op))
        if isinstance(layout, Layout):
            made = self.contraction(op, name, layout, operands, attributes, values.get(0))
        elif usual and len(operands) == 2 and count == 1:
            made = self.structured(name, operands, attributes, types)
        else:
            made = self.op(name, operands, types, attributes)
        self.results[op] = made
        self.handles |= {value: made[n] for n, value in values.items() if n < len(made)}
        return made

    def attributes(self, op: Any, name: str, typed: Type | None) -> dict[str, Attribute]:
        found = self.spelling.about("attr", op)
        if op == _ROOT:
            inherited = (
                (k[2:], one) for k, one in self.facts.items() if k[0] == "inherited" and one
            )
            found |= {min(keys, key=lambda key: ":" in key): one for keys, one in inherited}
        spelt = {}
        for key, one in ((self.spelling.string(k), one) for k, one in found.items()):
            written = getattr(
                kind := shipped(name).kind_of(key),
                "type",
                getattr(kind, "prefix", "unit" if isinstance(kind, Unit) else ""),
            )
            own_type = parse_type(written) if SCALAR.fullmatch(written) else typed
            spelt[key] = "unit" if written == "unit" else self.spelling.attribute(one, own_type)
            if written.startswith("#") and spelt[key].startswith('"'):
                spelt[key] = kind.respell(spelt[key][1:-1])
        if typed and "value" not in spelt and ("attr", op, "value") not in self.facts:
            one = "1.0" if is_float(typed.dtype) else "1"
            spelt["value"] = f"{f'dense<{one}>' if typed.container else one} : {typed}"
        return {key: parse_attribute(text) for key, text in spelt.items()}

    def structured(
        self,
        head: str,
        operands: list[Handle],
        attributes: dict[str, Attribute],
        types: list[Type],
        body: str = "",
    ) -> tuple[Handle, ...]:
        """A linalg op in custom form, which spares writing out the body of a named one."""
        *inputs, output = operands
        names, input_types = (", ".join(map(str, column)) for column in zip(*inputs))
        entries = f" {{{entries_text(attributes)}}}" if attributes else ""
        values = f" ins({names} : {input_types}) outs({output.name} : {output.type})"
        text = (
            f"{head}{values}{entries and ' attrs =' + entries}{body}"
            if body
            else head + entries + values
        )
        made = self._fresh(types)
        self._lines.append(f"{made[0].name} = {text} -> {types[0]}" if made else text)
        return made

    def contraction(
        self,
        op: Any,
        name: str,
        layout: Layout,
        operands: list[Handle],
        attributes: dict[str, Attribute],
        result: Any,
    ) -> tuple[Handle, ...]:
        total = operands[2].type
        types = [self.type_of(result, total)] if total.container == "tensor" else []
        unsigned = [self.get(("cast", op, n)) == "unsigned" for n in range(2)]
        if name != "linalg.generic":
            if any(unsigned):
                attributes["cast"] = parse_attribute("#linalg.type_fn<cast_unsigned>")
            head = f"{name} indexing_maps = {layout.affine_maps()}"
            return self.structured(head, operands, attributes, types)
        kinds = ", ".join(
            '"parallel"' if n in layout.maps[2] else '"reduction"' for n in layout.loops
        )
        head = (
            f"linalg.generic {{indexing_maps = {layout.affine_maps()}, iterator_types = [{kinds}]}}"
        )
        body = _body([operand.type.dtype for operand in operands], unsigned)
        return self.structured(head, operands, attributes, types, body)


def _body(dtypes: list[Type], unsigned: list[bool]) -> str:
    total, factors, lines = dtypes[2], [], []
    for name, dtype, is_unsigned in zip(("%lhs", "%rhs"), dtypes, unsigned):
        if dtype != total:
            sign = "u" if is_unsigned else "s"
            cast = (
                "extf" if is_float(dtype) else f"{sign}itofp" if is_float(total) else f"ext{sign}i"
            )
            lines.append(f"{name}_wide = arith.{cast} {name} : {dtype} to {total}")
        factors.append(name if dtype == total else f"{name}_wide")
    kind = "f" if is_float(total) else "i"
    lines.append(f"%product = arith.mul{kind} {', '.join(factors)} : {total}")
    lines.append(f"%sum = arith.add{kind} %acc, %product : {total}")
    lines.append(f"linalg.yield %sum : {total}")
    label = f"^bb0(%lhs: {dtypes[0]}, %rhs: {dtypes[1]}, %acc: {total}):"
    return "\n".join([" {", label, *(f"  {line}" for line in lines), "}"])
