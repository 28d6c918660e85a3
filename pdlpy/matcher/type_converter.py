"""Matches a type against the `type` lines of a conversion. The first that matches converts it."""

from collections.abc import Hashable
from functools import cached_property

from pdlpy.ir.literals.parse import parse_type
from pdlpy.ir.nodes import Value
from pdlpy.ir.respelling import parameters_of
from pdlpy.ir.types import CONTAINERS, Type, held_by, signature_of, with_element
from pdlpy.matcher.compiler import evaluate
from pdlpy.matcher.environment import Environment
from pdlpy.records import frozen
from pdlpy.rules import builtins as fn
from pdlpy.rules.model import Term
from pdlpy.rules.sorts import TYPE, VALUE
from pdlpy.rules.terms import plain, subterms, variable
from pdlpy.source import Location, PdlError

SUBJECT = variable(-1, VALUE)  # any value of the type that is asked about


@frozen
class TypeLine:
    tests: tuple[Term, ...]
    results: tuple[Term, ...]
    location: Location


@frozen(eq=False, repr=False, slots=False)
class TypeLines:
    lines: tuple[TypeLine, ...]

    @cached_property
    def _known(self) -> dict[Type, tuple[Type, ...]]:
        return {}

    def convert(self, type_: Type) -> tuple[Type, ...]:
        if type_ not in self._known:
            self._known[type_] = self._convert(type_)
        return self._known[type_]

    def is_old(self, type_: Type) -> bool:
        if self.convert(type_) != (type_,):
            return True
        if self._by_a_line(type_):
            return False
        # With `type f32 -> !my.box<f32>`, the box is no old type.
        boxed = ((one, self.convert(one)) for one in parameters_of(type_))
        return any(map(self.is_old, held_by(type_))) or any(
            new != (one,) and type_ not in new for one, new in boxed
        )

    def _convert(self, type_: Type) -> tuple[Type, ...]:
        if found := self._by_a_line(type_):
            line, new = found
            # Or a value of that type could be one that is converted already, or one that is not.
            for one in new if new != (type_,) else ():
                if self._changes_again(one):
                    problem = f"{type_} becomes {one}, which this conversion changes too"
                    raise PdlError(f"{problem}; write two conversions", line.location)
            return new
        if type_.container in CONTAINERS:
            element, *more = self.convert(type_.dtype)
            can_hold = element.container in (None, "vector") and not more
            if can_hold and element != type_.dtype:
                return (parse_type(with_element(type_, element.text)),)
        elif type_.text.startswith("tuple"):
            members = [self.convert(member) for member in held_by(type_)]
            if all(len(new) == 1 for new in members):
                return (parse_type(f"tuple<{', '.join(new.text for (new,) in members)}>"),)
        elif type_.text.startswith("("):
            inputs, results = (
                ", ".join(new.text for old in side for new in self.convert(old))
                for side in signature_of(type_)
            )
            is_bare = results and "," not in results and not results.startswith("(")
            new_type = parse_type(f"({inputs}) -> {results if is_bare else f'({results})'}")
            return (type_ if new_type == type_ else new_type,)
        return (type_,)

    def _changes_again(self, new: Type) -> bool:
        again = self._by_a_line(new)
        return again[1] != (new,) if again else any(map(self._changes_again, held_by(new)))

    def _by_a_line(self, type_: Type) -> tuple[TypeLine, tuple[Type, ...]] | None:
        env: Environment = {SUBJECT: Value.of_type(type_)}
        for line in self.lines:
            if all(evaluate(test, env) is True for test in line.tests):
                new = tuple(evaluate(result, env) for result in line.results)
                if not all(isinstance(one, Type) for one in new):
                    raise PdlError(
                        f"this line matches {type_}, but gives it no type", line.location
                    )
                return line, new
        return None

    @property
    def splits(self) -> bool:
        return any(line.results[1:] for line in self.lines)

    @cached_property
    def reads_shapes(self) -> bool:
        parts = subterms(term for line in self.lines for term in (*line.tests, *line.results))
        return any(map(_reads_a_shape, parts))

    @property
    def examples(self) -> list[Type]:
        tests = (test for line in self.lines for test in line.tests if test.builtin is fn.SAME)
        return [side.value for test in tests for side in test.args if isinstance(side.value, Type)]

    @cached_property
    def key(self) -> Hashable:
        return tuple(
            (tuple(map(plain, line.tests)), tuple(map(plain, line.results))) for line in self.lines
        )

    def __str__(self) -> str:
        """A constant term is known by this."""
        return f"the types of {self.key}"


def _reads_a_shape(part: Term) -> bool:
    if part.constant or part.builtin is None:
        return isinstance(part.value, Type) and part.value.container is not None
    takes_a_type = TYPE in part.builtin.parameters or VALUE in part.builtin.parameters
    return takes_a_type and not (part.builtin.ignores_shapes or part.builtin is fn.TYPE_OF)
