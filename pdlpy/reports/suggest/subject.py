"""Writes the match of a draft: an op's kind, dtypes and sizes, in terms that a tuning spec has."""

from collections.abc import Hashable, Sequence
from math import prod

from pdlpy.analysis.sizes.inference import SizeFacts
from pdlpy.analysis.sizes.intervals import Number, Size
from pdlpy.dialects.reading import SEGMENTS
from pdlpy.dialects.registry import definition_of
from pdlpy.export.pattern_language.text import call_lines, fresh, key_text, op_name
from pdlpy.ir.literals.parse import parse_attribute
from pdlpy.ir.nodes import Op, Value
from pdlpy.ir.types import SCALAR, Type
from pdlpy.records import frozen
from pdlpy.reports.configs import CONFIGS
from pdlpy.rules import builtins as fn
from pdlpy.rules.meanings.convolution.layout import ConvolutionLayout
from pdlpy.rules.meanings.found import Extent, Found, dimensions
from pdlpy.rules.meanings.meaning import Meaning
from pdlpy.rules.meanings.nest import Window
from pdlpy.rules.meanings.table import MEANINGS
from pdlpy.rules.model import Term
from pdlpy.rules.printer import string_text, value_text
from pdlpy.rules.terms import ROOT, make_term

_NO_BOUND = 1 << 52  # IREE assumes about twice this of any size, which is not worth a condition
_LONGEST_ATTRIBUTE = 400


@frozen
class Subject:
    """Ops with equal subjects have one shape, and get one draft."""

    statement: str
    conditions: tuple[str, ...]
    names: tuple[tuple[str, Term], ...]  # of the op, then of its operands
    title: str  # for the name of the pattern
    breadth: tuple[int, ...]  # a subject that takes all the ops of another has a greater one


def meaning_of(op: Op) -> Meaning | None:
    """With the accumulator, if the op has one."""
    return next(
        (meaning for meaning in MEANINGS if op.name in meaning.op_names and meaning.found(op)), None
    )


def size_of(op: Op, extent: Extent, facts: SizeFacts) -> Number:
    if isinstance(extent, int):
        return extent
    if extent.value in op.operand_list:
        return facts.operand_size(op, op.operand_list.index(extent.value), extent.dim)
    return facts.size(*extent)


def subject_of(op: Op, facts: SizeFacts, declared: set[str]) -> Subject:
    """`declared` has the names that mean something else in the file."""
    writer, meaning = _SubjectWriter(op, facts, declared), meaning_of(op)
    found = meaning.found(op) if meaning else None
    return writer.by_meaning(meaning, found) if meaning and found else writer.by_name()


class _SubjectWriter:
    def __init__(self, op: Op, facts: SizeFacts, declared: set[str]) -> None:
        self._op, self._facts = op, facts
        self._taken = set(declared)
        self._names: list[tuple[str, Term]] = []
        self._conditions: list[str] = []
        self._letters: dict[Hashable, str] = {}  # the name of each dynamic size
        self._dynamic: list[Size] = []

    def by_meaning(self, meaning: Meaning, found: Found) -> Subject:
        form, name = found.form, self._name(meaning.usual_name, ROOT)
        self._conditions += _about_meaning(name, meaning, found)
        operands = []
        for index in range(meaning.functions.operand_count(form)):
            sizes = []
            axes = zip(form.maps[index], form.spelt_axes(index), found.extents(index))
            for axis, spelt, extent in axes:
                usual = f"{spelt[1]}_in" if isinstance(axis, Window) else spelt
                sizes.append(self._size(extent, axis, usual.upper() if usual.isascii() else "D"))
            usual = meaning.operand_names[index] if meaning.operand_names else f"x{index}"
            operands.append(self._operand(usual, index, sizes))
        # IREE changes the type of attention's result before a tuning spec sees the op.
        has_total = not meaning.functions.has_results and bool(found.casts)
        tail = f" -> {value_text(_dtype(found.values[-1]))}[...]" if has_total else ""
        head = f"{name} = {meaning.keyword} {value_text(form)} "
        loops = [size_of(self._op, found.along(loop)[0], self._facts) for loop in form.loops]
        title = _title(meaning.keyword, loops, found.values[0])
        return self._subject(call_lines(head, operands, tail), title, int(has_total))

    def by_name(self) -> Subject:
        op, name = self._op, self._name("op", ROOT)
        operands = []
        for index, value in enumerate(op.operand_list):
            sizes = [
                self._size(dimension, (index, dimension.dim), f"D{index}_{dimension.dim}")
                for dimension in dimensions(value)
            ]
            operands.append(self._operand(f"x{index}", index, sizes))
        entries = _own_attributes(op)
        tail = " {\n" + "".join(f"    {entry},\n" for entry in entries) + "  }" if entries else ""
        main = (*op.results, *op.operand_list)[:1]
        sizes_shown = [
            size_of(op, dimension, self._facts) for value in main for dimension in dimensions(value)
        ]
        title = _title(op.name.rpartition(".")[2], sizes_shown, *main)
        return self._subject(call_lines(f"{name} = {op_name(op.name)}", operands, tail), title, 2)

    def _subject(self, statement: str, title: str, kind: int) -> Subject:
        width = sum(size.high - size.low for size in self._dynamic)
        divisors = prod(size.step for size in self._dynamic)
        breadth = kind, width, -divisors, -len(statement) - len(self._conditions)
        return Subject(statement, tuple(self._conditions), tuple(self._names), title, breadth)

    def _name(self, usual: str, named: Term) -> str:
        self._names.append((fresh(usual, self._taken), named))
        return self._names[-1][0]

    def _operand(self, usual: str, index: int, sizes: Sequence[str]) -> str:
        name, type_ = (
            self._name(usual, make_term(fn.OPERAND, ROOT, index)),
            self._op.operands[index].type,
        )
        if type_ and type_.shape is not None:
            return f"{name}: {value_text(type_.dtype)}[{', '.join(sizes)}]"
        return f"{name}: {type_}" if type_ and SCALAR.fullmatch(type_.text) else name

    def _size(self, extent: Extent, place: Hashable, usual: str) -> str:
        """A number, or a name with all that is proved of it where it first stands."""
        size = size_of(self._op, extent, self._facts)
        if isinstance(size, int):
            return str(size)
        if place not in self._letters:
            name = self._letters[place] = fresh(usual, self._taken)
            self._dynamic.append(size)
            self._conditions += _proved(name, size)
        return self._letters[place]


def _proved(name: str, size: Size) -> list[str]:
    conditions = [f"{name} % {size.step} == 0"] if size.step > 1 else []
    if size.high < _NO_BOUND:
        conditions.append(f"{f'{size.low} <= ' if size.low else ''}{name} <= {size.high}")
    elif size.low:
        conditions.append(f"{name} >= {size.low}")
    return conditions


def _about_meaning(name: str, meaning: Meaning, found: Found) -> list[str]:
    conditions = []
    if found.sliding:
        moves = {"strides": found.sliding.strides, "dilations": found.sliding.dilations}
        conditions += [f"{word}({name}) == {list(move)}" for word, move in moves.items() if move]
    if isinstance(found.form, ConvolutionLayout) and found.form.orders[1:]:
        conditions.append(f"loop_order({name}) == {string_text(found.order or found.form.letters)}")
    if "masked" in meaning.functions.by_spelling and found.masked is not None:
        conditions.append(f"{'' if found.masked else 'not '}masked({name})")
    return conditions


def _own_attributes(op: Op) -> list[str]:
    """Those that say what the op computes, unless they have their defaults."""
    entries = []
    for key, declared in definition_of(op).attributes.items():
        value = op.attribute(key)
        if value is None or key in (SEGMENTS, *CONFIGS) or len(value.text) > _LONGEST_ATTRIBUTE:
            continue
        if not declared.default or value != parse_attribute(declared.default):
            entries.append(f"{key_text(key)} = {value_text(value)}")
    return entries


def _dtype(value: Value) -> Type | None:
    return value.type.dtype if value.type else None


def _title(kind: str, sizes: Sequence[Number], *typed: Value) -> str:
    spelt = "x".join(str(size) if isinstance(size, int) else "D" for size in sizes)
    dtypes = [str(dtype) for dtype in map(_dtype, typed) if SCALAR.fullmatch(str(dtype))]
    return "_".join(filter(None, [kind, spelt, *dtypes]))
