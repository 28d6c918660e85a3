"""Small modules on which a rule may fire: a sketch, with numbers for its unknowns."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from random import Random
from typing import Any

from pdlpy.dialects.attribute_kinds import array_text
from pdlpy.dialects.bodies import block_arguments, spell_body
from pdlpy.dialects.builder import FunctionText, Handle
from pdlpy.dialects.definition import OpDefinition
from pdlpy.dialects.reading import SEGMENTS
from pdlpy.ir import floats
from pdlpy.ir.attributes import Attribute, number_of
from pdlpy.ir.literals.elementwise import nested
from pdlpy.ir.literals.parse import parse_attribute, parse_type
from pdlpy.ir.literals.spell import spell, to_attribute
from pdlpy.ir.text.writer import generic_text
from pdlpy.ir.types import Type, dense, is_float
from pdlpy.proofs.verify.decisions import DeadEndError
from pdlpy.proofs.verify.semantics.scalars import is_modelled
from pdlpy.proofs.verify.solving import Solution, value_in
from pdlpy.proofs.verify.tensors.integers import Num, Sym, Truth, eq, le, total
from pdlpy.proofs.verify.tensors.path import PLACEHOLDER, Path, solution_of, solver_for
from pdlpy.proofs.verify.tensors.running import Number, number_as
from pdlpy.proofs.verify.tensors.sketch import Block, Sketch
from pdlpy.proofs.verify.tensors.tensor import DTYPES, SHAPE, Tensor, code_of, is_a
from pdlpy.proofs.verify.tensors.view import Choice, Constant, DType, View
from pdlpy.rules.solver.formulas import UndecidedError

_SECONDS = 0.5  # for one question about small numbers
_MOST_ELEMENTS = 1_500
_F32, _I32 = parse_type("f32"), parse_type("i32")
_WHOLE = -3, -2, -1, 0, 1, 2, 3, 5
_SPECIAL = -0.0, 0.0, 1.0, -1.0, math.inf, -math.inf, math.nan
_ROUGH = 0.1, -0.7, 1 / 3, 3.0, 1e-3, 1025.5, 1e7 + 1, 3e38, -3e38


def _bounds(path: Path, most: int) -> list[Truth]:
    found: list[Truth] = []
    for unknown, kind in path.unknowns.items():
        if kind in ("size", "number"):
            found += le(-most, unknown), le(unknown, most)
        elif kind == "dtype":
            found.append(is_a(unknown, is_modelled))
    return found


def _pinned(truths: Sequence[Truth], wishes: Sequence[Truth]) -> Solution | None:
    """A solution that grants as many of the wishes as it readily can, the earlier ones first."""
    solver, kept = (
        solver_for(truths),
        [wish for wish in dict.fromkeys(wishes) if isinstance(wish, Sym)],
    )
    with suppress(UndecidedError):
        while (solution := solution_of(solver, _SECONDS, *kept)) is None:
            blamed = {formula.get_id() for formula in solver.unsat_core()}
            if not blamed:
                return None
            kept.remove(next(wish for wish in kept[::-1] if wish.formula.get_id() in blamed))
        return solution
    return None


def _of_kind(path: Path, *kinds: str) -> list[Sym]:
    return [unknown for unknown, kind in path.unknowns.items() if kind in kinds]


def smallest(path: Path, truths: Sequence[Truth]) -> Iterator[Solution]:
    """Solutions with the least sizes, and then with plain attributes. Few tensors are empty."""
    sizes, dtypes = _of_kind(path, "size"), _of_kind(path, "dtype")
    first = [*path.wishes, *(eq(one, code_of(dtype)) for dtype in (_F32, _I32) for one in dtypes)]
    first += [le(1, size) for size in sizes]
    last = [eq(one, n) for n in (0, 1) for one in _of_kind(path, "flag", "number")]
    for most in 3, 5, 12, 70:
        sums = [le(total(sizes), n) for n in range(min(most, 5) * len(sizes), -1, -1)]
        solution = _pinned([*truths, *_bounds(path, most)], [*first, *sums, *last])
        if solution is not None:
            yield solution


def at_random(
    path: Path,
    truths: Sequence[Truth],
    random: Random,
    named: Sequence[int],
    has_empty: bool = True,
) -> Solution | None:
    """Bugs hide behind equal sizes, which keep a wrong shape valid, and behind sizes of 0 and 1."""
    sizes = random.choice(
        [[2], [2], [3], [1, 2], [1, 2, 3], [2, 3, 4], [0, 1, 2, 3][not has_empty :]]
    )
    numbers = random.choice([[0, 1], [0, 1, 1, 2], [-2, -1, 0, 1, 1, 2, 3, 4]])
    usual = code_of(random.choice([_F32, _F32, _I32]))
    pools = {
        "size": sizes,
        "number": numbers,
        "axis": range(4),
        "option": range(6),
        "flag": [0],
        "dtype": [usual] * len(path.dtypes) * 4 + list(path.dtypes),
    }
    unknowns = random.sample(_of_kind(path, *pools), len(_of_kind(path, *pools)))
    wishes = [*path.wishes, *(le(1, size) for size in path.sizes if 0 not in sizes)]
    wishes += [eq(one, random.choice(pools[path.unknowns[one]])) for one in unknowns]
    wishes += [eq(one, code_of(dtype)) for dtype in (_I32, _F32) for one in _of_kind(path, "dtype")]
    wishes += [le(1, one) for one in _of_kind(path, "size")]
    wishes += _bounds(path, 4)
    return _pinned([*truths, *_bounds(path, max([6, *named]))], wishes)


def elements_for(type_: Type, random: Random, kind: str, first: int = 1) -> list[Number]:
    """`kind` is "counting", "whole", "special" or "rough"."""
    count, dtype = math.prod(size or 0 for size in type_.shape or ()), type_.dtype
    pool: Sequence[float] = {"special": _SPECIAL, "rough": _ROUGH}.get(kind, _WHOLE)
    numbers = (
        range(first, first + count)
        if kind == "counting"
        else random.choices(pool if is_float(dtype) else _WHOLE, k=count)
    )
    found = (number_as(number, dtype) for number in numbers)
    return [one if one.text else Number(str(random.randrange(2))) for one in found]


def digits_of(number: Number, dtype: Type) -> str:
    value = number.value
    if not math.isfinite(value):
        return f"0x{floats.special_bits(dtype, value):X}"
    return spell(bool(value) if dtype.text == "i1" else value)


def dense_of(numbers: Sequence[Number], type_: Type) -> str:
    digits = [digits_of(number, type_.dtype) for number in numbers]
    sizes = [size or 0 for size in type_.shape or ()]
    if type_.text == "i1":
        return digits[0]
    return dense(
        "" if not digits else digits[0] if len(set(digits)) == 1 else nested(digits, sizes), type_
    )


class Example:
    """The text of a function that returns the root's result."""

    def __init__(
        self, sketch: Sketch, solution: Solution, random: Random, names: dict[Tensor, str]
    ) -> None:
        self._sketch, self._solution, self._random, self._names = sketch, solution, random, names
        self._function, self._count = FunctionText("example"), 0
        self._handles: dict[Tensor, Handle] = {}
        self._constants: dict[Constant, list[Number]] = {}
        self._lines = self._function.lines
        result = self._handle(sketch.results[sketch.root])
        if sketch.has_twin:
            self._lines.insert(-1, self._lines[-1].replace(result.name, "%earlier.one", 1))
        self.text = self._function.text([] if sketch.is_unused else [result])

    def _number(self, number: Num) -> int:
        return (
            number
            if isinstance(number, int)
            else int(value_in(self._solution, number.formula).as_long())
        )

    def _type(self, value: Tensor) -> Type:
        if value.container == SHAPE:
            return parse_type(f"{SHAPE}<{value.rank}>")
        sizes, dtype = list(map(self._number, value.sizes)), DTYPES[self._number(value.dtype)]
        if math.prod(sizes) > _MOST_ELEMENTS:
            raise DeadEndError
        return Type.shaped(value.container, sizes, dtype) if value.container else dtype

    def _new(self, value: Tensor) -> Handle:
        self._count += 1
        self._handles[value] = Handle(f"%{self._names.get(value, self._count)}", self._type(value))
        return self._handles[value]

    def _handle(self, value: Tensor) -> Handle:
        for _ in self._sketch.aliases:
            value = self._sketch.aliases.get(value, value)
        if value in self._handles:
            return self._handles[value]
        op = self._sketch.definers.get(value)
        block = self._sketch.inner.get(value)
        arguments = [self._handles.get(one) for one in block.arguments] if block else []
        alike = [one for one in arguments if one and one.type == self._type(value)]
        if alike and self._random.random() < 0.7:
            self._handles[value] = self._random.choice(alike)
        elif op is None and (value.container == SHAPE or value in self._sketch.listed):
            numbers = list(map(self._number, self._sketch.listed.get(value, value.sizes)))
            name, key, type_ = "arith.constant", "value", self._type(value).text
            if value.container == SHAPE:
                name, key, type_ = "tosa.const_shape", "values", f"tensor<{value.rank}xindex>"
            values = {key: parse_attribute(f"dense<{numbers or ''}> : {type_}")}
            self._function.lines.append(generic_text(name, [], values, [self._new(value)]))
        elif op is None:
            self._function.arguments.append(self._new(value))
        else:
            operands = [self._handle(one) for _, one in sorted(op.operands.items())]
            block = self._sketch.blocks.get(op)
            region = self._region(op, block) if block else ""
            attributes = {
                key: found for key in op.attributes if (found := self._attribute(op, key))
            }
            result, definition = self._new(value), op.definition
            if definition.traits.segmented:
                attributes[SEGMENTS] = _segments(definition, len(operands))
            if definition.body is not None:
                region = self._implied_region(op, operands, attributes)
            line = generic_text(
                op.name, operands, attributes, [result], region, definition.properties
            )
            self._lines.append(line)
        return self._handles[value]

    def _region(self, op: View, block: Block) -> str:
        arguments, outer = list(map(self._new, block.arguments)), self._lines
        self._lines = []
        if block.last:
            ending, given = block.last.name, self._handle(block.last.operands[0])
        else:
            ending = op.definition.traits.ends_with or "stablehlo.return"
            given = self._any_body(op, arguments, DTYPES[self._number(block.result)])
        lines, self._lines = [*self._lines, generic_text(ending, [given], {}, [])], outer
        return _region_text(arguments, lines)

    def _fresh(self, type_: Type) -> Handle:
        self._count += 1
        return Handle(f"%{self._count}", type_)

    def _any_body(self, op: View, arguments: Sequence[Handle], dtype: Type) -> Handle:
        """For a region that the rule does not look into."""
        if any(argument.type.container for argument in arguments):
            name = self._random.choice(["stablehlo.add", "stablehlo.maximum"])
        else:
            name = "arith.addf" if is_float(dtype) else "arith.addi"
        given = arguments[:-1] if op.name == "linalg.map" else arguments
        taken = [one for one in given if one.type.dtype == dtype]
        if not taken:
            (number,) = elements_for(dtype, self._random, "whole")
            value = {"value": parse_attribute(dense_of([number], dtype))}
            self._lines.append(
                generic_text("arith.constant", [], value, [found := self._fresh(dtype)])
            )
            return found
        found = self._fresh(taken[0].type)
        self._lines.append(generic_text(name, [taken[0], taken[-1]], {}, [found]))
        return found

    def _implied_region(
        self, op: View, operands: Sequence[Handle], attributes: dict[str, Attribute]
    ) -> str:
        types, lines = [operand.type for operand in operands], []
        assert op.definition.body is not None
        values = list(map(self._fresh, block_arguments(types)))
        for name, positions, type_ in spell_body(op.definition.body, types, attributes.get):
            results = [self._fresh(type_)] if type_ else []
            lines.append(generic_text(name, [values[at] for at in positions], {}, results))
            values += results
        return _region_text(values[: len(types)], lines)

    def _attribute(self, op: View, key: str) -> Attribute | None:
        found = op.attributes[key]
        if isinstance(found, Choice):
            return found.options[self._number(found.position)]
        if isinstance(found, DType):
            return to_attribute(DTYPES[self._number(found.code)])
        if isinstance(found, Constant):
            if isinstance(found.like, Attribute) and found.like.type == self._type(found.tensor):
                return found.like
            return parse_attribute(dense_of(self._elements(found), self._type(found.tensor)))
        if not isinstance(found, Attribute):
            return None
        decode = self._sketch.path.integer
        return parse_attribute(
            PLACEHOLDER.sub(lambda hit: str(self._number(decode(int(hit[0])))), found.text)
        )

    def _elements(self, constant: Constant) -> list[Number]:
        if constant not in self._constants:
            type_, like = self._type(constant.tensor), constant.like
            kind = self._random.choice(["counting", "whole", "whole", "special"])
            own = self._constants[constant] = elements_for(type_, self._random, kind)
            wanted: Any = own[:1] if constant.is_splat or self._random.random() < 0.3 else own
            if isinstance(like, Constant):
                wanted = self._elements(like)
            elif isinstance(like, Attribute) and (number := number_of(like)):
                wanted = [number_as(number.value, type_.dtype)]
            elif isinstance(like, int | float | Sym):
                wanted = [
                    number_as(like if isinstance(like, float) else self._number(like), type_.dtype)
                ]
            if own and not (wanted and all(one.text for one in wanted)):
                raise DeadEndError
            self._constants[constant] = [wanted[at % len(wanted)] for at in range(len(own))]
        return self._constants[constant]


def _region_text(arguments: Sequence[Handle], lines: Sequence[str]) -> str:
    head = ", ".join(f"{name}: {type_}" for name, type_ in arguments)
    return "\n".join([" ({", f"^bb0({head}):", *(f"  {line}" for line in lines), "})"])


def _segments(definition: OpDefinition, count: int) -> Attribute:
    """A sketch has one output, if any, and no operand for a size."""
    assert definition.signature is not None
    sizes = [group.least for group in definition.signature.operands]
    return parse_attribute(
        array_text("i32", (count - 1, 1) if definition.written == "outs" else tuple(sizes))
    )
