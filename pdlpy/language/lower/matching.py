"""Compiles the ops and conditions of a pattern or a constraint to tests."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import count

from pdlpy import limits
from pdlpy.ir.literals.cursor import integer
from pdlpy.language.lower.expressions import Expressions, blaming, with_numbered_cases
from pdlpy.language.lower.scope import Declaration, Scope
from pdlpy.language.parse import Node
from pdlpy.rules import build
from pdlpy.rules.build import Search
from pdlpy.rules.functions import term
from pdlpy.rules.model import Test
from pdlpy.rules.terms import TRUE, Term, literal

OPS = ("op", "contraction")
_LIKE_A_DTYPE = re.compile(
    r"(?:b?f|fp|[su]?i|u?int|b?float)\d\w+|[if][48]|half|float|double", re.IGNORECASE
)


class Matching:
    """One reading of a block. Bit i of `swaps` turns the i-th commutative op around."""

    def __init__(self, statements: Sequence[Node], scope: Scope, swaps: int) -> None:
        self.scope = scope.inner()
        self.ops: list[Term] = []
        self.commutative_ops = 0
        self._statements = statements
        self._swaps = swaps
        self._expressions = Expressions()
        self._steps: list[Test | Search] = []
        self._later: list[tuple[int, Node, Callable[[], Term]]] = []
        self._lets = {node.children[0].text for node in statements if node.kind == "let"}
        self._waiting: dict[str, list[Node]] = {}
        for node in statements:
            if node.kind == "match":
                self._waiting.setdefault(node.children[0].text, []).append(node.children[1])

    def bind_op(self, name: str, op: Term) -> None:
        self.scope.names[name] = op
        for node in self._waiting.pop(name):
            self._op(node, op)

    def tests(self) -> list[Test]:
        while self._waiting:
            self._reach_next()
        for node in self._statements:
            if node.kind == "let":
                value = self._expressions.term(node.children[1], self.scope)
                self.scope.declare(node.children[0], value)
        # These may use any name, so they wait until all are bound, but keep their place.
        for position, node, condition in self._later:
            with blaming(node):
                self._steps[position] = Test(condition(), node.location)
        for node in self._statements:
            for clause in node.children if node.kind == "where" else ():
                self._where(clause)
        return build.close_searches(self._steps)

    def _where(self, clause: Node) -> None:
        declared = self.scope.find(clause.children[0].text) if clause.kind == "call" else None
        if clause.kind == "and":
            for part in clause.children:
                self._where(part)
        elif isinstance(declared, Declaration) and declared.node.kind == "constraint":
            name, *arguments = clause.children
            self.scope.loading.enter(clause)
            self._steps += self._expressions.constraint(name, arguments, self.scope)
            self.scope.loading.depth -= 1
        else:
            called = clause.children[1].children[:1] if clause.kind == "not" else ()
            negated = self.scope.find(called[0].text) if called else None
            is_constraint = isinstance(negated, Declaration) and negated.node.kind == "constraint"
            via = f"not {called[0].text}" if is_constraint else None
            condition = self._expressions.term(clause, self.scope, "bool")
            self._steps.append(Test(condition, clause.location, via))

    def _test(self, condition: Term, node: Node) -> None:
        self._steps.append(Test(condition, node.location))

    def _reach_next(self) -> None:
        """Match a statement about a given name, or else one that uses a value that is bound."""
        for name, nodes in self._waiting.items():
            given = self.scope.find(name)
            if isinstance(given, Term) and not given.constant:
                for node in self._waiting.pop(name):
                    with blaming(node):
                        self._defined_by(node, given)
                return
            if given is None and (user := self._search(nodes[0])):
                self.bind_op(name, user)
                return
        name, nodes = next(iter(self._waiting.items()))
        if self.scope.find(name):
            raise nodes[0].error(f"'{name}' is already a constant; give this op another name")
        raise nodes[0].error(
            f"'{name}' is not connected to the rest: use it as an operand of another op here,"
            " or give it an operand that one of them has"
        )

    def _search(self, node: Node) -> Term | None:
        for entry in operand_nodes(node):
            used = None
            if entry.kind in OPS:
                used = self._search(entry)
            elif isinstance(self.scope.find(entry.text.partition(".")[0]), Term):
                used = self._expressions.term(entry, self.scope)
            if used is not None and not used.constant:
                with blaming(entry):
                    first = build.item(used, literal(0)) if used.sort == "[value]" else used
                    value = build.convert(first, "value")
                user = self.scope.loading.variable("op")
                self._steps.append(Search(user, value, node.location))
                return user
        return None

    def _defined_by(self, node: Node, value: Term) -> None:
        self._op(node, build.convert(value, "op"))
        if value.sort != "op":
            self._test(term("eq", term("result_index", value), 0), node)

    def _op(self, node: Node, op: Term) -> None:
        self.scope.loading.enter(node)
        with blaming(node):
            self._op_parts(node, op)
        self.scope.loading.depth -= 1

    def _op_parts(self, node: Node, op: Term) -> None:
        marker, name, operands, attributes, results = node.children
        entries = list(operands.children)
        self.ops.append(op)
        if name.text == "_":
            self._test(
                term("present", term("layout", op) if marker.kind == "CONTRACTION" else op), node
            )
        elif node.kind == "contraction":
            layout = self._expressions.constant(name, self.scope, "layout")
            self._test(term("same", term("layout", op), layout), name)
            _check_ranks(name, layout, entries)
        else:
            self._test(
                term("same", term("name", op), self._expressions.text(name, self.scope)), name
            )
        if marker.kind == "COMMUTATIVE":
            if len(entries) != 2 or entries[1].kind in ("spread", "ELLIPSIS"):
                raise marker.error("a commutative op has two operands")
            if self._swaps >> self.commutative_ops & 1:
                entries.reverse()
            self.commutative_ops += 1
        self._sequence(entries, op, "operand", name, counted=node.kind == "op")
        for attribute in with_numbered_cases(name, attributes).children:
            self._attribute(attribute, op)
        if results:
            listed = results.children if results.kind == "tuple" else (results,)
            self._sequence(listed, op, "result", results, counted=True)

    def _sequence(
        self, entries: Sequence[Node], op: Term, part: str, node: Node, counted: bool
    ) -> None:
        fixed, tail = _split_tail(entries)
        length = term(f"{part}_count", op)
        if counted and (fixed or not tail):
            self._test(
                term("le", len(fixed), length) if tail else term("eq", length, len(fixed)), node
            )
        for index, entry in enumerate(fixed):
            (self._value if part == "operand" else self._type)(entry, term(part, op, index))
        if tail and tail.kind == "spread":
            rest = term(f"{part}s", op, len(fixed))
            if part == "operand":
                self._values(tail.children[0], rest)
            else:
                self._bind(tail.children[0], term("types", rest))

    def _values(self, node: Node, values: Term) -> None:
        """`c...`, where c is an op, stands for all its results."""
        if node.kind not in OPS and not (node.text in self._waiting and self._is_free(node)):
            self._bind(node, values, builtins=False)
            return
        op = term("definer", term("operand", *values.args))
        if node.kind in OPS:
            self._op(node, op)
        else:
            self.bind_op(node.text, op)
        self._test(term("same", values, term("results", op, 0)), node)

    def _value(self, node: Node, value: Term) -> None:
        name, _, index = node.text.partition(".") if node.kind == "RESULT" else (node.text, "", "")
        if node.kind == "typed":
            self._value(node.children[0], value)
            self._type(node.children[1], value)
        elif node.kind in OPS:
            self._defined_by(node, value)
        elif name in self._waiting and self.scope.find(name) is None:
            self.bind_op(name, term("definer", value))
            self._test(term("eq", term("result_index", value), integer(index or "0")), node)
        else:
            self._bind(node, value, builtins=False)

    def _type(self, node: Node, value: Term) -> None:
        type_ = term("type", value)
        if node.kind != "subscript":
            self._dtype(node, type_)
            return
        dtype, *entries = node.children
        sizes, tail = _split_tail(entries)
        if tail and tail.kind == "spread":
            raise tail.error("a shape can end in `...`, but the rest of it cannot be named")
        rank = term("rank", type_)
        self._test(term("le", len(sizes), rank) if tail else term("eq", rank, len(sizes)), node)
        self._dtype(dtype, term("dtype", type_))
        for dim, size in enumerate(sizes):
            if size.kind != "QUESTION":
                self._bind(size, build.size(value, dim))

    def _dtype(self, node: Node, type_: Term) -> None:
        if self._is_free(node) and _LIKE_A_DTYPE.fullmatch(node.text):
            self._expressions.name(node, self.scope)  # a slip such as fp16 is no new variable

        def condition(wanted: Term) -> Term:
            return (build.is_in if wanted.sort.startswith("[") else build.equals)(type_, wanted)

        self._bind(node, type_, condition=condition)

    def _attribute(self, node: Node, op: Term) -> None:
        key, wanted, default = node.children
        found = term("attr", op, self._expressions.text(key, self.scope))
        if default:
            fallback = self._expressions.term(default, self.scope, "attr")
            found = term("or_else", found, fallback, sort="attr")
        elif not wanted or (self._is_free(wanted) and not self.scope.word(wanted.text)):
            self._test(term("present", found), key)
        if wanted:
            self._bind(wanted, found)

    def _is_free(self, node: Node) -> bool:
        return node.kind == "NAME" and not (node.text in self._lets or self.scope.find(node.text))

    def _bind(
        self,
        node: Node,
        found: Term,
        builtins: bool = True,
        condition: Callable[[Term], Term] | None = None,
    ) -> None:
        """A new name is bound to what was found. Anything else must equal it."""
        if self._is_free(node) and not (builtins and self.scope.word(node.text)):
            if node.text in self._waiting:
                raise node.error(f"'{node.text}' names an op, so it cannot stand here")
            if node.text != "_":
                self.scope.names[node.text] = found
            return
        compare = condition or (lambda wanted: build.equals(found, wanted))
        expressions, scope = self._expressions, self.scope
        self._later.append((len(self._steps), node, lambda: compare(expressions.term(node, scope))))
        self._test(TRUE, node)


def operand_nodes(op: Node) -> Iterator[Node]:
    for entry in op.children[2].children:
        yield entry.children[0] if entry.kind in ("typed", "spread") else entry


def _split_tail(entries: Sequence[Node]) -> tuple[Sequence[Node], Node | None]:
    for entry in entries[:-1]:
        if entry.kind in ("spread", "ELLIPSIS"):
            raise entry.error("in a match, `...` can only come last")
    has_tail = entries and entries[-1].kind in ("spread", "ELLIPSIS")
    return (entries[:-1], entries[-1]) if has_tail else (entries, None)


def _check_ranks(name: Node, layout: Term, entries: Sequence[Node]) -> None:
    fixed, tail = _split_tail(entries)
    if len(fixed) > 3 or (len(fixed) < 3 and not tail):
        raise name.error("a contraction has three operands: two inputs and an accumulator")
    for entry, loops in zip(fixed, layout.value.maps):
        shape = entry.children[1] if entry.kind == "typed" else entry
        sizes, rest = _split_tail(shape.children[1:] if shape.kind == "subscript" else ())
        if shape.kind == "subscript" and not rest and len(sizes) != len(loops):
            raise shape.error(f"the layout gives this operand rank {len(loops)}, not {len(sizes)}")


def readings(
    block: Node, statements: Sequence[Node], scope: Scope, start: Callable[[Matching], None]
) -> Iterator[tuple[Matching, list[Test]]]:
    """The block's tests, once for each way to turn its commutative ops."""
    for swaps in count():
        matching = Matching(statements, scope, swaps)
        start(matching)
        with blaming(block):
            tests = matching.tests()
        if matching.commutative_ops > limits.COMMUTATIVE_OPS:
            limit = limits.COMMUTATIVE_OPS
            raise block.error(f"this has more than the limit of {limit} commutative ops")
        yield matching, tests
        if swaps + 1 >= 1 << matching.commutative_ops:
            return


def constraint_tests(block: Node, scope: Scope) -> list[Test]:
    for node in block.children:
        if node.kind not in ("match", "where", "let"):
            raise node.error("a constraint can hold only ops to match, `where` and `let`")
    ways = [tests for _, tests in readings(block, block.children, scope, lambda _: None)]
    if len(ways) == 1:
        return ways[0]
    with blaming(block):
        either = build.any_of(build.all_of(test.term for test in tests) for tests in ways)
    return [Test(either, block.location)]
