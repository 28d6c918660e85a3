"""The ops that a rule matches, with unknown sizes, attributes and dtypes.

Each op is made by running its meaning, on a view that makes up whatever the meaning asks for. Only
ranks and the lengths of lists fork the path. The invariant is that every valid match of the rule,
with no rank above `most_rank`, is some sketch with numbers for its unknowns, but for what the path
`assumes`. The rule's other tests come later, so a sketch may stand for more than the rule matches.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from attrs import evolve

from pdlpy.dialects.attribute_kinds.structs import Struct
from pdlpy.dialects.new_attributes import in_kind
from pdlpy.dialects.registry import Catalog
from pdlpy.ir.attributes import Attribute
from pdlpy.ir.literals.parse import parse_attribute
from pdlpy.ir.literals.spell import to_attribute
from pdlpy.ir.types import Type, is_integer
from pdlpy.proofs.verify.semantics.scalars import NotModelledError
from pdlpy.proofs.verify.semantics.table import semantics_of
from pdlpy.proofs.verify.tensors.integers import Num, Sym, Truth, eq, inside, same, unknown
from pdlpy.proofs.verify.tensors.meanings.table import meaning_of
from pdlpy.proofs.verify.tensors.path import Path
from pdlpy.proofs.verify.tensors.tensor import SHAPE, Body, Element, Tensor, code_of, is_a
from pdlpy.proofs.verify.tensors.view import Choice, Constant, DType, Symbolic, View
from pdlpy.rules import builtins as fn
from pdlpy.rules.builtins import blocks
from pdlpy.rules.model import Term
from pdlpy.rules.pattern_graph import PatternGraph
from pdlpy.rules.sorts import OP, VALUE
from pdlpy.rules.terms import ROOT, make_term


class Unread(Symbolic):
    """An attribute that has no bearing on the op's value. A rule can only pass it on."""


class Block:
    """A region's arguments read the elements that its `Body` was last called with."""

    def __init__(self, name: str, dtypes: Sequence[Num], container: str | None) -> None:
        self.elements: Sequence[Element] = [unknown(f"{name} {at}") for at in range(len(dtypes))]
        self.arguments = [self._argument(*each, container) for each in enumerate(dtypes)]
        self.last: View | None = None  # its terminator, unless the rule does not look inside
        self.result: Num = 0  # the dtype that it gives
        self.body = Body(self._call)

    def _argument(self, at: int, dtype: Num, container: str | None) -> Tensor:
        return Tensor((), dtype, lambda _: self.elements[at], container)

    def _call(self, *elements: Element) -> Element:
        assert self.last is not None
        self.elements = elements
        return self.last.operands[0].at(())


class Sketch:
    def __init__(self, path: Path, graph: PatternGraph, catalog: Catalog, most_rank: int) -> None:
        self.path, self.graph, self.catalog = path, graph, catalog
        self.ranks = range(most_rank + 1)
        self.ops: dict[Term, SketchedOp] = {}
        self.values: dict[Term, Tensor] = {}
        self.definers: dict[Tensor, View] = {}
        self.results: dict[View, Tensor] = {}
        self.blocks: dict[View, Block] = {}
        self.inputs: list[Tensor] = []
        self.inner: dict[Tensor, Block] = {}  # the inputs that are first met in a region
        self.listed: dict[Tensor, Sequence[Num]] = {}  # the values that must hold these sizes
        self.aliases: dict[Tensor, Tensor] = {}
        self.open: list[Block] = []
        self.has_twin = self.is_unused = False  # its root
        self.static: set[Tensor] = set()  # the results whose ops allow no `?`
        ties = (pair for pair in graph.equalities if pair[0].sort in (VALUE, OP))
        self._same = {asked: bound for asked, bound in ties if asked is not bound}
        self._not_from: set[tuple[Tensor, str]] = set()
        self._entered: set[Term] = set()
        if graph.searches:
            raise NotModelledError("an op that is sought among users is not modelled")
        self.root = self._op(ROOT, None, "tensor")

    def _op(self, term: Term, rank: int | None, container: str | None) -> SketchedOp:
        term = self._same.get(term, term)
        if term not in self.ops:
            names = self.graph.possible_names(term)
            if not names or term in self._entered:
                raise NotModelledError("an op of any name has no semantics")
            self._entered.add(term)
            op = SketchedOp(self, term, self.path.among(names), rank, container)
            self.add(op, meaning_of(op.name, op.definition)(op))
            if op.definition.written and term is ROOT and not self.graph.result_count(term).least:
                self.path.assumes[f"each {op.name} is on tensors"] = None
            self.path.require(self.results[op].rank in self.ranks or container == SHAPE)
            self.ops[term] = op
            self.path.sizes += self.results[op].sizes if container != SHAPE else ()
            self.static.update([self.results[op]] if op.gives_static_sizes else ())
        return self.ops[term]

    def add(self, op: View, result: Tensor) -> None:
        self.results[op], self.definers[result] = result, op

    def value(
        self, term: Term, rank: int | None, dtype: Num | None, container: str | None
    ) -> Tensor:
        """What the rule says it is, and else an input of the kind that its user needs."""
        bound, definer = self._same.get(term), make_term(fn.DEFINER, term)
        if term in self.values:
            return self.values[term]
        if bound is not None and bound.builtin is fn.RESULT:
            found = self.results[self._op(bound.args[0], rank, container)]
        elif bound is not None and (bound.builtin is fn.OPERAND or bound in self.values):
            found = self.value(bound, rank, dtype, container)
        elif definer in self._same or self.graph.possible_names(definer):
            found = self.results[self._op(definer, rank, container)]
        else:
            found = self.any_tensor(rank, dtype, container)
            self.inputs.append(
                found := self._in_block(found, self.open[-1]) if self.open else found
            )
        named = self.graph.constants.get(make_term(fn.DTYPE, make_term(fn.TYPE_OF, term)))
        if named and isinstance(named.value, Type) and isinstance(found.dtype, Sym):
            self.path.stated[found.dtype] = code_of(named.value)
        return self.values.setdefault(term, found)

    def is_constant(self, value: Tensor | None, name: str) -> bool | None:
        """Whether an input comes from this op, which forks the path. None if it is no constant."""
        definition = self.catalog.find(name)
        semantics = semantics_of(definition)
        is_free = value in self.inputs and value not in self.inner
        if not (
            value and is_free and value.container != SHAPE and semantics and semantics.constant_key
        ):
            return None
        if (value, name) in self._not_from or not self.path.among([True, False]):
            self._not_from.add((value, name))
            return False
        op = SketchedOp(self, ROOT, name, value.rank, value.container)
        op.attributes[semantics.constant_key] = Constant(value)
        self.inputs.remove(value)
        self.static.add(value)
        self.add(op, value)
        return True

    def are_one(self, first: Tensor, second: Tensor) -> bool:
        """Whether two inputs are one value, which forks the path."""
        if not all(one in self.inputs and one not in self.inner for one in (first, second)):
            raise NotModelledError("whether two values are the same is not modelled")
        is_possible = (first.rank, first.container) == (second.rank, second.container)
        if not (is_possible and self.path.among([True, False])):
            return False
        self.path.premises += same(first.sizes, second.sizes), eq(first.dtype, second.dtype)
        self.path.elements.know(first, second.at)
        self.aliases[first] = second
        return True

    def _in_block(self, value: Tensor, block: Block) -> Tensor:
        """What the rule leaves open inside a region may be made from the region's arguments."""
        name = self.path.name()
        found = evolve(value, at=lambda index: unknown(name, *block.elements, *index))
        self.inner[found] = block
        return found

    def any_tensor(self, rank: int | None, dtype: Num | None, container: str | None) -> Tensor:
        path, name = self.path, self.path.name()
        rank = 0 if container is None else path.among(self.ranks) if rank is None else rank
        sizes = [path.new("number" if container == SHAPE else "size") for _ in range(rank)]
        dtype = 0 if container == SHAPE else path.new("dtype") if dtype is None else dtype
        return Tensor(sizes, dtype, lambda index: path.elements.read(name, index, sizes), container)


class SketchedOp(View):
    def __init__(
        self, sketch: Sketch, term: Term, name: str, rank: int | None, container: str | None
    ) -> None:
        super().__init__(sketch.path, name, sketch.catalog.find(name))
        self.wanted_rank, self._container = rank, container
        self.defaults: dict[str, tuple[list[Num], int]] = {}  # of those that may yet be left out
        self.left_out: dict[str, bool] = {}  # each with whether it is a flag
        self.gives_static_sizes = False
        self._sketch, self._path, self._term = sketch, sketch.path, term
        self._fields: dict[str, dict[str, Any]] = {}
        self._settled: set[str] = set()

    def count(self, usual: Sequence[int], assuming: str = "") -> int:
        asked = self._sketch.graph.operand_count(self._term)
        if asked.is_exact:
            return asked.least
        if assuming:
            self._path.assumes[f"each {self.name} {assuming}"] = None
        return self._path.among([number for number in usual if asked.allows(number)])

    def container(self, at: int) -> str | None:
        return self._container

    def rank_among(self, at: int, ranks: Sequence[int]) -> int:
        return self._path.among(ranks)

    def operand(
        self,
        at: int,
        rank: int | None = None,
        dtype: Num | None = None,
        container: str | None = "tensor",
    ) -> Tensor:
        if at not in self.operands:
            term = make_term(fn.OPERAND, self._term, at)
            self.operands[at] = self._sketch.value(term, rank, dtype, container)
        return super().operand(at, rank, dtype, container)

    def index(self, at: int, rank: int | None = None) -> Tensor:
        found = self.operand(at, rank)
        self.require(is_a(found.dtype, lambda dtype: is_integer(dtype) and dtype.bits != 1))
        return found

    def lists(self, at: int, sizes: Sequence[Num]) -> None:
        super().lists(at, sizes)
        self._sketch.listed[self.operands[at]], self.gives_static_sizes = sizes, False

    def shape(self, at: int, length: int | None = None) -> Sequence[Num]:
        self.gives_static_sizes = False
        return super().shape(at, length)

    def set(self, path: str, value: Any) -> None:
        key, _, field = path.partition(".")
        written = to_attribute(self._path.placeholders(value))
        kind = self.definition.kind_of(key)
        if isinstance(kind, Struct):
            fields = self._fields.setdefault(key, {})
            fields[field] = written
            self.attributes[key] = kind.of_fields(fields)
        else:
            self.attributes |= in_kind(self.definition, {key: written})

    def integers(
        self, path: str, length: int | None = None, default: int | None = None, group: int = 1
    ) -> list[Num]:
        length = self._path.among(self._sketch.ranks) if length is None else length
        self.require(length >= 0)
        found: list[Num] = [self._path.new("number") for _ in range(length * group)]
        rows = [found[at : at + group] for at in range(0, len(found), group)]
        self.set(path, rows if group > 1 else found)
        if group > 1 and not length:
            self.attributes[path] = parse_attribute(f"dense<> : tensor<0x{group}xi64>")
        if default is not None:
            self.defaults[path] = found, default
        return found

    def integer(self, path: str) -> Num:
        self.set(path, found := self._path.new("number"))
        return found

    def has(self, key: str, is_flag: bool = False) -> bool:
        self.left_out |= {key: is_flag} if key in self.definition.attributes else {}
        return False

    def prefer(self, truth: Truth) -> None:
        self._path.wishes.append(truth)

    def fixed(self, key: str) -> Attribute | None:
        asked = self._sketch.graph.constants.get(make_term(fn.ATTR_OF, self._term, key))
        declared = self.definition.attributes.get(key)
        if asked and isinstance(asked.value, Attribute):
            self.attributes[key] = asked.value
        elif declared and declared.required:
            raise NotModelledError(f"the {key} of a {self.name} must be written in the pattern")
        elif declared:
            self._path.assumes[f"each {self.name} has its usual {key}"] = None
            self.attributes |= {key: parse_attribute(declared.default)} if declared.default else {}
        return super().fixed(key)

    def scalar_or_tensor(self, at: int) -> str | None:
        return self._path.among([None, "tensor"])

    def dtype(self, key: str) -> Num:
        self.attributes[key] = DType(self._path.new("dtype"))
        return super().dtype(key)

    def groups(self, key: str, rank: int) -> list[list[int]]:
        found: list[list[int]] = []
        for axis in range(rank if self._path.among([True, False] if rank else [True]) else 0):
            found += [[]] if not axis or self._path.among([True, False]) else []
            found[-1].append(axis)
        self.set(key, found)
        return found

    def flags(self, key: str, length: int) -> list[Num]:
        found: list[Num] = [self._path.among([0, 1]) for _ in range(length)]
        self.set(key, list(map(bool, found)))
        self.defaults[key] = found, 0
        return found

    def as_axes(self, axes: list[Num], rank: int) -> list[Num]:
        unknowns = self._path.unknowns
        unknowns |= {
            axis: "axis" for axis in axes if not isinstance(axis, int) and axis in unknowns
        }
        return super().as_axes(axes, rank)

    def options(self) -> tuple[Num, ...]:
        semantics = semantics_of(self.definition)
        for key, options in semantics.options.items() if semantics else ():
            is_flag = semantics is not None and key in semantics.flags
            position = self._path.new("flag" if is_flag else "option")
            self.require(inside([position], [len(options)]))
            self.attributes[key] = Choice(position, options)
        return super().options()

    def value(self, key: str) -> Tensor:
        found = self._sketch.any_tensor(self.wanted_rank, None, self._container)
        self.attributes[key], self.gives_static_sizes = Constant(found), True
        self._sketch.static.add(found)
        return found

    def body(self, dtypes: Sequence[Num], result: Num, container: str | None = "tensor") -> Body:
        sketch, block = self._sketch, Block(self._path.name(), dtypes, container)
        sketch.blocks[self], last = block, make_term(blocks.TERMINATOR, self._term, 0)
        if sketch.graph.operand_count(last).exact is None:
            name = self._path.name()
            block.body = Body(lambda *elements: unknown(name, *elements))
        else:
            for at, argument in enumerate(block.arguments):
                sketch.values[make_term(blocks.ARGUMENT, self._term, 0, at)] = argument
            ending = self.definition.traits.ends_with or sketch.graph.name(last) or ""
            sketch.ops[last] = block.last = SketchedOp(sketch, last, ending, 0, container)
            sketch.open.append(block)
            block.last.operand(0, 0, result, container)
            sketch.open.pop()
        block.result = result
        self.bodies.append(block.body)
        return block.body

    def result_sizes(self) -> Sequence[Num]:
        self.gives_static_sizes = True  # unless an operand turns out to list them
        return self._sketch.any_tensor(self.wanted_rank, 0, "tensor").sizes

    def result_dtype(self, usual: Num | None = None) -> Num:
        return self._path.new("dtype")

    def settle(self, key: str) -> Attribute | Symbolic | None:
        """The attribute as a rule sees it. Whether an optional one is there forks the path."""
        if key not in self._settled:
            self._settled.add(key)
            if key in self.defaults and not self._path.among([True, False]):
                numbers, default = self.defaults[key]
                self._path.premises.append(same(numbers, [default] * len(numbers)))
                del self.attributes[key]
            elif key in self.left_out and self._path.among([False, True]):
                is_flag = self.left_out[key]
                is_set = not is_flag or self._path.among([False, True])
                self._path.assume(not is_set, f"no {self.name} has {key}")
                self.attributes[key] = to_attribute(is_set) if is_flag else Unread()
            elif key not in (*self.attributes, *self.left_out) and self._path.among([False, True]):
                self.attributes[key] = Unread()
        return self.attributes.get(key)
