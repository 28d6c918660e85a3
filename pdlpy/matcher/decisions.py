"""The decision tree, and two ways to walk it: node by node, or as one generated function."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

from attrs import Factory, define

from pdlpy.matcher.evaluate import Environment, compiled
from pdlpy.rules.model import Calling, Term, Unproved
from pdlpy.rules.rule import Rule
from pdlpy.rules.sorts import BOOL
from pdlpy.rules.terms import ROOT, strictly

_FEW_ANSWERS = 6  # with more, a look-up beats a row of comparisons
_DEEPEST = 60  # Python allows 100 levels of indentation
_LONGEST = 3_000  # lines


class Reached(NamedTuple):
    """A rule whose shared tests have all passed. `rank` is its place among the rules."""

    rank: int
    rule: Rule
    unshared: list[Term]


Walk = Callable[[Environment], list[Reached]]


@define(eq=False)
class DecisionNode:
    """A point in the tree: the rules that end here, and the questions that lead on."""

    switches: dict[Term, dict[Any, DecisionNode]] = Factory(dict)
    finished: list[Reached] = Factory(list)

    def walk(self, env: Environment) -> list[Reached]:
        reached: list[Reached] = []
        pending = [self]
        while pending:
            node = pending.pop()
            reached += node.finished
            for asked, children in node.switches.items():
                if child := children.get((asked.code or compiled(asked))(env)):
                    pending.append(child)
        return reached


def generated_walk(tree: DecisionNode) -> Walk:
    """A function that does what `tree.walk` does, in nested `if`s with a variable for each term:

        v1 = k2(root, k3)
        if v1 == k4:
            reached += k5

    The source has only such made-up names. All that comes from a rule is an object behind a `k`.
    """
    writer = _WalkWriter()
    writer.write(tree, {ROOT: "root"}, 1)
    exec("\n".join([*writer.lines, " return reached"]), writer.objects)
    return writer.objects["walk"]  # type: ignore[no-any-return]


class _WalkWriter:
    """Collects the lines of the function, and the objects that they refer to."""

    def __init__(self) -> None:
        self.lines = ["def walk(env):", " root, reached = env[ROOT], []"]
        self.objects: dict[str, Any] = {"ROOT": ROOT, "Unproved": Unproved, "strictly": strictly}

    def write(self, node: DecisionNode, known: dict[Term, str], depth: int) -> None:
        """`known` has the variable of each term that is worked out on the way to this node."""
        if depth > _DEEPEST or len(self.lines) > _LONGEST:
            self._line(depth, f"reached += {self._name(node)}.walk(env)")
            return
        if node.finished:
            self._line(depth, f"reached += {self._name(node.finished)}")
        for asked, children in node.switches.items():
            found = self._value(asked, known, depth)
            if len(children) > _FEW_ANSWERS:
                self._line(depth, f"if child := {self._name(children)}.get({found}):")
                self._line(depth + 1, "reached += child.walk(env)")
                continue
            for answer, child in children.items():
                self._line(depth, f"if {found} == {self._name(answer)}:")
                self.write(child, dict(known), depth + 1)

    def _value(self, term: Term, known: dict[Term, str], depth: int) -> str:
        if term.constant:
            return self._name(term.value)
        if term not in known:
            expression = self._expression(term, known, depth)
            known[term] = f"v{len(self.lines)}"
            self._line(depth, f"{known[term]} = env[{self._name(term)}] = {expression}")
        return known[term]

    def _expression(self, term: Term, known: dict[Term, str], depth: int) -> str:
        builtin = term.builtin
        has_doubt = any(
            argument.constant and _is_doubtful(argument.value) for argument in term.args
        )
        if builtin is None or builtin.calling is not Calling.STRICT or has_doubt:
            return f"{self._name(compiled(term))}(env)"
        names = [self._value(argument, known, depth) for argument in term.args]
        arguments = ", ".join(names)
        call = f"{self._name(builtin.evaluate)}({arguments})" + " or False" * (term.sort is BOOL)
        unsure = [
            name
            for name, argument in zip(names, term.args)
            if not (argument.constant or argument is ROOT)
        ]
        if not unsure:
            return call
        are_there = " and ".join(f"{n} is not None and type({n}) is not Unproved" for n in unsure)
        otherwise = f"strictly({self._name(builtin)}, {self._name(term.sort)}, [{arguments}])"
        return f"({call}) if {are_there} else {otherwise}"

    def _name(self, thing: object) -> str:
        name = f"k{len(self.objects)}"
        self.objects[name] = thing
        return name

    def _line(self, depth: int, text: str) -> None:
        self.lines.append(" " * depth + text)


def _is_doubtful(value: object) -> bool:
    return value is None or type(value) is Unproved
