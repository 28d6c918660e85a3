"""Evaluates a rule's terms on a sketch.

The invariant is that the result over-approximates. A built-in whose arguments are all known is
really called. One that has a model here gives a formula. Any other raises NotModelledError, and
the nearest condition around it becomes an unknown truth, which can neither help nor stop a proof.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any

from pdlpy import limits
from pdlpy.proofs.verify.semantics.scalars import NotModelledError
from pdlpy.proofs.verify.tensors.builtins.attributes import is_known
from pdlpy.proofs.verify.tensors.builtins.table import Builtins
from pdlpy.proofs.verify.tensors.integers import Truth, every, neg, some
from pdlpy.proofs.verify.tensors.sketch import Sketch
from pdlpy.rules import builtins as fn
from pdlpy.rules.model import Calling, Term, Unproved
from pdlpy.rules.pattern_graph import name_test
from pdlpy.rules.sorts import BOOL
from pdlpy.rules.terms import ROOT, strictly


class Terms:
    def __init__(self, sketch: Sketch) -> None:
        self.builtins, self.path = Builtins(sketch), sketch.path
        self._sketch = sketch
        self.known: dict[Term, Any] = {ROOT: sketch.root}

    def require(self, test: Term) -> None:
        """A test that must hold. It forks no path on which it fails, and tells what is static."""
        if test.builtin is fn.AND:
            for part in test.args:
                self.require(part)
            return
        if test.builtin is fn.ALL_TRUE and test.args[0].builtin is fn.EACH:
            try:
                for _ in self._turns(test.args[0]):
                    self.require(test.args[0].args[2])
            except NotModelledError as error:
                self.path.doubts[str(error)] = None
            return
        if test.builtin is fn.EXACT:
            with suppress(NotModelledError):
                self.path.require(self(test.args[0]) is not None)
        else:
            self.path.require(self(test))
        if test.builtin in (fn.PRESENT, fn.EXACT, fn.EQ, fn.LE, fn.LT):
            for size in test.args:
                if size.builtin in (fn.DIM, fn.ELEMENTS) and self._has(size):
                    self.builtins.types.mark_static(*map(self, size.args))

    def _has(self, term: Term) -> bool:
        try:
            return self(term) is not None
        except NotModelledError:
            return False

    def __call__(self, term: Term) -> Any:
        if term.constant:
            return term.value
        if term in self.known or term.builtin is None:
            return self.known.get(term)
        try:
            value = self._evaluate(term)
        except NotModelledError as error:
            if term.sort is not BOOL:
                raise
            self.path.doubts[str(error)] = None
            value = self.path.new("truth")
        if not term.free_variables:
            self.known[term] = value
        return value

    def _evaluate(self, term: Term) -> Any:
        builtin, args = term.builtin, term.args
        assert builtin is not None
        match builtin:
            case fn.AND:
                return self._junction(every, args, decisive=False)
            case fn.OR:
                return self._junction(some, args, decisive=True)
            case fn.NOT:
                return neg(self(args[0]))
            case fn.IF:
                return self(args[1] if self.path.decide(self(args[0])) else args[2])
            case fn.PRESENT:
                return self(args[0]) is not None
            case fn.OR_ELSE:
                return self(args[1]) if (value := self(args[0])) is None else value
            case fn.EACH:
                return self._each(term)
            case fn.SAME if (named := name_test(term)) and named[0].builtin is fn.DEFINER:
                value = self(named[0].args[0])
                if (is_one := self._sketch.is_constant(value, named[1])) is not None:
                    return is_one
        if term.calls_python:
            raise NotModelledError(f"{builtin} is not modelled, since it runs in Python")
        values = list(map(self, args))
        if any(value is None for value in values) or (
            builtin.calling is Calling.STRICT and is_known(values)
        ):
            value = strictly(builtin, term.sort, values)
        else:
            value = self.builtins.call(builtin, values)
        if type(value) is Unproved:
            raise NotModelledError(f"{builtin} has no value here")
        return False if value is None and term.sort is BOOL else value

    def _junction(
        self, join: Callable[[list[Truth]], Truth], parts: Sequence[Term], decisive: bool
    ) -> Truth:
        truths = []
        for part in parts:
            truths.append(self(part))
            if truths[-1] is decisive:
                break
        return join(truths)

    def _turns(self, comprehension: Term) -> Iterator[None]:
        variable, source, _, condition = comprehension.args
        items = self(source)
        if items is None:
            raise NotModelledError("a list that it goes through is absent")
        if len(items) > limits.VERIFIED_STEPS:
            raise NotModelledError(f"its loops take more than {limits.VERIFIED_STEPS} steps")
        for item in items:
            self.known[variable] = item
            if self.path.decide(self(condition)):
                yield

    def _each(self, comprehension: Term) -> tuple[Any, ...] | None:
        if self(comprehension.args[1]) is None:
            return None
        items = tuple(self(comprehension.args[2]) for _ in self._turns(comprehension))
        return None if any(item is None for item in items) else items
