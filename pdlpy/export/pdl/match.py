"""Takes a rule's tests into a graph. One that is left over is what PDL cannot say."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import count

from attrs import evolve

from pdlpy.dialects.registry import Catalog
from pdlpy.export.converted import UnsayableError
from pdlpy.export.pdl import choices
from pdlpy.export.pdl.choices import ChoiceError
from pdlpy.export.pdl.definitions import tie_types
from pdlpy.export.pdl.folding import SIDE_OF_RANGE, Folding
from pdlpy.export.pdl.graph import SIDES, NeverError, PdlGraph, PdlNode, is_place
from pdlpy.ir.literals.parse import parse_attribute
from pdlpy.rules import build
from pdlpy.rules import builtins as fn
from pdlpy.rules.builtins.ops import OPERAND_SIDE, Side
from pdlpy.rules.meanings import meaning_asked
from pdlpy.rules.model import Builtin, Term
from pdlpy.rules.printer import Printer
from pdlpy.rules.rule import Rule, Test
from pdlpy.rules.terms import ROOT, literal, make_term, subterms
from pdlpy.source import shorten

_SIDE_OF_COUNT: dict[Builtin | None, Side] = {side.length: side for side in SIDES}


class CaseMatch:
    """One case of a rule."""

    def __init__(self, rule: Rule, catalog: Catalog) -> None:
        self.rule = rule
        self.new_variables = count(-1, -1)  # for new ops; a rule's own count upwards
        self._demanded: list[PdlNode] = []  # attributes for which the rule has a default
        self.is_narrowed = False  # whether it also asks for what only the rewrite needs
        self.graph = PdlGraph(catalog, Test(ROOT, rule.location))
        self.roots = [self.graph.node(ROOT)]  # then those that are sought among a value's users

    def folded(self, term: Term, assigned: Mapping[Term, Term] | None = None) -> Term:
        return Folding(self.graph, self._demanded, assigned or {}).of(term)

    def gaps(self) -> dict[PdlNode, str]:
        """Which ops it leaves although no choice was made, by the node that is the cause."""
        gaps = {
            node.leader: f"it does not take an op that leaves out '{node.term.args[1].value}',"
            " which has a default"
            for node in self._demanded
        }
        for op in filter(self._is_matched, self.graph.ops()):
            declared, name = self.graph.definition(op).attributes, op.known(fn.NAME)
            for key, attribute in op.all(fn.ATTR_OF).items():
                default = declared[key].default if key in declared else None
                if default and attribute.constant in (None, parse_attribute(default)):
                    gaps[attribute] = (
                        f"it takes a {name} that leaves out '{key}' only if MLIR"
                        f" fills in the default, {default}, as its generic form then shows"
                    )
            # An op that has segments has two at least.
            listed = op.listed(OPERAND_SIDE)
            if name is None and op.known(fn.OPERAND_COUNT) is None and listed > 1:
                gaps[op] = f"it takes an op with operand segments only if it has segment {listed}"
        return gaps

    @staticmethod
    def _is_matched(op: PdlNode) -> bool:
        return all(number >= 0 for number in op.term.variables)

    def shown(self, term: Term) -> str:
        return f"`{shorten(Printer(self.rule.bindings).text(term))}`"

    def unsayable(self, test: Test, why: str = "") -> UnsayableError:
        return UnsayableError(f"PDL cannot say {self.shown(test.term)}{why}", test.location)

    def settle(self) -> None:
        graph, before = self.graph, -1
        while before != graph.changes:
            before = graph.changes
            for op in graph.ops():
                tie_types(graph, op)
            graph.settle()

    def take(self, tests: Iterable[Test], decided: Mapping[Term, Term]) -> None:
        """`decided` has the option that this case takes of each `or`."""
        left = [part for test in tests for part in self._opened(test, decided)]
        before = -1
        while before != self.graph.changes:
            before = self.graph.changes
            left = [test for test in left if not self._takes(test)]
            self.settle()
        for test in left:
            if options := _options(test.term):
                raise EitherError(test.term, options)
        folded = [self.folded(test.term) for test in left]
        for test, term in zip(left, folded):
            self.graph.cause = test
            if choice := choices.for_attribute(self.graph, term, folded):
                raise choice
        if choice := choices.for_shapes(self.graph):
            raise choice
        for test, term in zip(left, folded):
            self.graph.cause = test
            if not self._takes_ranges(term):
                raise self.unsayable(test, _why(term))

    def _opened(self, test: Test, decided: Mapping[Term, Term]) -> Iterator[Test]:
        term = test.term
        if term in decided:
            parts: Iterable[Term] = [decided[term]]
        elif term.builtin is fn.AND:
            parts = term.args
        elif term.builtin is fn.SOME_USER:
            self.graph.cause = test
            self.roots.append(self.graph.node(term.args[0]))
            parts = [term.args[2]]
        else:
            yield test
            return
        for part in parts:
            yield from self._opened(evolve(test, term=part), decided)

    def _takes(self, test: Test) -> bool:
        self.graph.cause = test
        return not _options(test.term) and self._says(self.folded(test.term))

    def _says(self, term: Term) -> bool:
        graph = self.graph
        if term.constant:
            if term.value is not True:
                raise NeverError
        elif term.builtin in (fn.IS_READ, fn.PRESENT) and is_place(term.args[0]):
            graph.node(term.args[0])
        elif term.builtin in (fn.EQ, fn.SAME) and all(map(is_place, term.args)):
            first, second = sorted(term.args, key=lambda arg: arg.constant)
            graph.merge(graph.node(first), graph.node(second))
        elif term.builtin is fn.SAME and (parts := _item_by_item(*term.args)):
            return all(self._says(self.folded(part)) for part in parts)
        elif term.builtin is fn.LE and term.args[1].builtin in _SIDE_OF_COUNT:
            least, length = term.args
            if not (least.constant and is_place(length)):
                return False
            op = graph.node(length.args[0])
            if least.value > 0:
                graph.part(op, _SIDE_OF_COUNT[length.builtin].one, least.value - 1)
        else:
            return False
        return True

    def _takes_ranges(self, first_range: Term) -> bool:
        """Operands that are those of another op, or all its results, however many there are."""
        if first_range.builtin is not fn.SAME or not all(map(_is_range, first_range.args)):
            return False
        operands, other = sorted(first_range.args, key=lambda arg: arg.builtin is fn.RESULTS)
        if operands.builtin is not fn.OPERANDS:
            return False
        graph, op, start = self.graph, self.graph.node(operands.args[0]), operands.args[1].value
        tail, source = self._tail(op, start), graph.node(other.args[0])
        if other.builtin is fn.OPERANDS:
            graph.merge(tail, self._tail(source, other.args[1].value))
            return True
        if (
            other.args[1].value
            or tail.parts.setdefault((fn.DEFINER, None), source).leader is not source
        ):
            return False
        first = op.get(fn.OPERAND, start)
        is_bare = first and not first.is_shared and len(first.parts) == 1
        if first and is_bare and first.get(fn.DEFINER) is source:
            del op.leader.parts[fn.OPERAND, start]  # it was only the way to that op
        return True

    def _tail(self, op: PdlNode, start: int) -> PdlNode:
        if start:
            self.graph.part(op, fn.OPERAND, start - 1)
        return self.graph.part(op, fn.OPERANDS, start)


class EitherError(ChoiceError):
    """The case must be split at an `or`."""

    def __init__(self, either: Term, options: Iterable[Term]) -> None:
        super().__init__(options)
        self.either = either


def _options(term: Term) -> list[Term]:
    if term.constant:
        return []
    if term.builtin is fn.MEMBER and term.args[1].constant and term.args[1].value:
        return [build.equals(term.args[0], literal(item)) for item in term.args[1].value]
    return list(term.args) if term.builtin is fn.OR else []


def _is_range(term: Term) -> bool:
    if term.builtin not in SIDE_OF_RANGE:
        return False
    op, start = term.args
    return is_place(op) and start.constant and start.value >= 0


def _item_by_item(first: Term, second: Term) -> list[Term] | None:
    """That two lists are equal, if one of them is written out."""
    if first.builtin is not fn.LIST_OF:
        first, second = second, first
    if first.builtin is not fn.LIST_OF:
        return None
    if second.builtin is fn.LIST_OF:
        is_as_long = literal(len(first.args) == len(second.args))
        return [is_as_long, *map(build.equals, first.args, second.args)]
    values = second.args[0] if second.builtin is fn.TYPES_OF else second
    if not _is_range(values):
        return None
    op, start = values.args
    length = make_term(SIDE_OF_RANGE[values.builtin].length, op)
    return [
        make_term(fn.EQ, length, start.value + len(first.args)),
        make_term(fn.SAME, first, second),
    ]


def _why(term: Term) -> str:
    if term.uses_python:
        return ", which calls Python"
    if meaning := next(filter(None, map(meaning_asked, subterms([term]))), None):
        return f": it matches an op by its name, and not as {meaning.noun}"
    if term.builtin is fn.SAME and all(arg.builtin is fn.TYPES_OF for arg in term.args):
        return ": MLIR does not compare two ranges of types"
    return ": it can ask only that something is there, or equals another thing or a constant"
