"""Partial evaluation: works out as much of a term as one case of a pattern decides."""

from collections.abc import Mapping

from pdlpy.export.pdl.graph import SIDES, PdlGraph, PdlNode, is_place
from pdlpy.ir.attributes import string_of
from pdlpy.rules import build
from pdlpy.rules import builtins as fn
from pdlpy.rules.builtins.ops import Side
from pdlpy.rules.model import Builtin, Term, Unproved
from pdlpy.rules.sorts import STR, TYPES, VALUES
from pdlpy.rules.terms import listed, literal, make_term, with_args

SIDE_OF_RANGE: dict[Builtin | None, Side] = {side.rest: side for side in SIDES}


class Folding:
    """For the graph as it is now. `assigned` has the values of a rewrite's variables.

    An attribute that the graph must have only because PDL has no defaults goes into `demanded`.
    """

    def __init__(
        self, graph: PdlGraph, demanded: list[PdlNode], assigned: Mapping[Term, Term]
    ) -> None:
        self._graph = graph
        self._demanded = demanded
        self._assigned = assigned
        self._done: dict[Term, Term] = {}

    def of(self, term: Term) -> Term:
        if term not in self._done:
            self._done[term] = self._folded(term)
        return self._done[term]

    def _folded(self, term: Term) -> Term:
        if term.constant:
            is_plain = term.value is not None and not isinstance(term.value, Unproved)
            return literal(term.value, term.sort) if is_plain and term.from_parameter else term
        if term in self._assigned:
            return self.of(self._assigned[term])
        if term.builtin is None or term.calls_python:
            return term
        if written := self._without_default(term):
            return self.of(written)
        args = list(map(self.of, term.args))
        if term.builtin is fn.IF and args[0].constant and isinstance(args[0].value, bool):
            return args[1] if args[0].value else args[2]
        made = with_args(term, args)
        node = self._graph.find(made)
        if node and node.constant is not None:
            return literal(node.constant)
        simpler = None if made.constant else self._word(made) or self._of_lists(made)
        return self.of(simpler) if simpler else made

    def _without_default(self, term: Term) -> Term | None:
        """PDL cannot ask that an attribute is missing, so it takes the ops that have it."""
        if term.builtin is fn.OR_ELSE:
            attribute = written = term.args[0]
        elif term.builtin is fn.IF and term.args[1].builtin is fn.WORD:
            attribute, written = make_term(fn.ATTR_OF, *term.args[1].args), term.args[1]
            if term.args[0] is not make_term(fn.PRESENT, attribute):
                return None
        else:
            return None
        if attribute.builtin is not fn.ATTR_OF or not is_place(attribute):
            return None
        if self._graph.find(attribute) is None:
            self._demanded.append(self._graph.node(attribute))
        return written

    def _word(self, term: Term) -> Term | None:
        if term.builtin is not fn.WORD:
            return None
        op = self._graph.find(term.args[0])
        attribute = self._graph.find(make_term(fn.ATTR_OF, *term.args))
        if op is None or attribute is None or attribute.constant is None:
            return None
        kind = self._graph.definition(op).kind_of(term.args[1].value)
        return literal(kind.word_for(attribute.constant) or string_of(attribute.constant), STR)

    def _of_lists(self, term: Term) -> Term | None:
        """A list of a known length becomes its items."""
        first = term.args[0]
        if term.builtin in SIDE_OF_RANGE and term.args[1].constant:
            side, start = SIDE_OF_RANGE[term.builtin], term.args[1].value
            op = self._graph.find(first)
            if op is None or op.known(side.length) is None:
                return None
            count = len(self._graph.values(op, side))
            items = [make_term(side.one, first, index) for index in range(count)]
            return listed(items[start:], VALUES) if start in range(count + 1) else None
        if term.builtin is fn.JOIN:
            parts = [arg.args if arg.builtin is fn.LIST_OF else (arg,) for arg in term.args]
            items = [item for part in parts for item in part]
            return None if any(item.sort.item for item in items) else listed(items, term.sort)
        if first.builtin is not fn.LIST_OF:
            return None
        match term.builtin:
            case fn.TYPES_OF:
                return listed([make_term(fn.TYPE_OF, value) for value in first.args], TYPES)
            case fn.FIRST_RESULTS:
                return listed([make_term(fn.RESULT, op, 0) for op in first.args], VALUES)
            case fn.COUNT:
                return literal(len(first.args))
            case fn.AT if term.args[1].constant and term.args[1].value in range(len(first.args)):
                return build.item(first, term.args[1])
        return None
